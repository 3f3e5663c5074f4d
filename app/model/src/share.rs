//! A filled form as a link or a command, and back.

use crate::{
    scope::{Access, Mark},
    submission::Submission,
};

/// A local address with a query.
pub fn address<'a>(path: &str, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs)
        .finish();
    if query.is_empty() {
        path.to_owned()
    } else {
        format!("{path}?{query}")
    }
}

/// The same without the pairs whose value is empty.
pub fn filled_address(path: &str, pairs: &[(&str, &str)]) -> String {
    address(
        path,
        pairs.iter().copied().filter(|(_, value)| !value.is_empty()),
    )
}

/// Text as one segment of an address.
pub fn segment(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes())
        .collect::<String>()
        .replace('+', "%20")
}

/// Whether following `target` stays on this site.
pub fn is_local_path(target: &str) -> bool {
    // Browsers read `\` as `/` and drop tabs and line breaks, and `/.//host` comes to `//host`.
    let path = target.split(['?', '#']).next().unwrap_or_default();
    path.starts_with('/')
        && !path.contains("//")
        && !path.contains('\\')
        && !target.contains(char::is_control)
}

pub fn install_link(skills: &[&str], agent: Option<&str>, back: &str, project: &str) -> String {
    let skills = skills.iter().map(|skill| ("skill", *skill));
    let rest = [
        ("agent", agent.unwrap_or_default()),
        ("return", back),
        ("project", project),
    ];
    address(
        "/skills/install",
        skills.chain(rest.into_iter().filter(|(_, value)| !value.is_empty())),
    )
}

/// A setting by its name in a link and on the command line.
struct Setting {
    key: &'static str,
    flag: &'static str,
    value: String,
}

impl Submission {
    fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        let mut add = |key, flag, value: Option<String>| {
            settings.extend(
                value
                    .filter(|value| !value.is_empty())
                    .map(|value| Setting { key, flag, value }),
            );
        };
        add("agent", "--agent", self.agent.clone());
        add("project", "--project", Some(self.project.clone()));
        for command in &self.commands {
            add("command", "--command", Some(command.clone()));
        }
        for mark in &self.repositories {
            let (key, flag) = if mark.access == Access::Write {
                ("write", "--write")
            } else {
                ("read", "--read")
            };
            add(key, flag, Some(mark.path.clone()));
        }
        let limits = self.limits;
        add("doneWhen", "--done-when", self.done_when.clone());
        add(
            "maxRounds",
            "--max-rounds",
            limits.max_rounds.map(|rounds| rounds.to_string()),
        );
        add(
            "timeoutSeconds",
            "--timeout",
            limits.timeout_seconds.map(|seconds| seconds.to_string()),
        );
        add(
            "maxCostUsd",
            "--max-cost",
            limits.max_cost_usd.map(|cost| cost.to_string()),
        );
        add(
            "silenceSeconds",
            "--silence",
            limits.silence_seconds.map(|seconds| seconds.to_string()),
        );
        add(
            "checkSeconds",
            "--check-timeout",
            limits.check_seconds.map(|seconds| seconds.to_string()),
        );
        settings
    }

    fn value_pairs(&self) -> impl Iterator<Item = (&str, String)> {
        self.values.iter().flat_map(|(name, value)| {
            value
                .items()
                .into_iter()
                .map(move |item| (name.as_str(), item))
        })
    }

    /// The address of the form, filled in.
    pub fn link(&self) -> String {
        let mut pairs: Vec<(String, String)> = self
            .settings()
            .into_iter()
            .map(|s| (s.key.into(), s.value))
            .collect();
        for (name, item) in self.value_pairs() {
            let is_reserved = Self::default().set(name, "");
            pairs.push((
                if is_reserved {
                    format!("set.{name}")
                } else {
                    name.to_owned()
                },
                item,
            ));
        }
        let pairs = pairs
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()));
        address(&format!("/presets/{}", segment(&self.preset)), pairs)
    }

    /// Reads what [`Self::link`] wrote.
    pub fn from_query(preset: &str, query: &str) -> Self {
        let mut submission = Self {
            preset: preset.to_owned(),
            ..Self::default()
        };
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            if !submission.set(&key, &value) {
                submission.push_value(key.strip_prefix("set.").unwrap_or(&key), value.into_owned());
            }
        }
        submission
    }

    /// Applies a setting, or returns false if `key` names none.
    fn set(&mut self, key: &str, value: &str) -> bool {
        match key {
            "agent" => self.agent = Some(value.into()),
            "project" => self.project = value.into(),
            "command" => self.commands.push(value.into()),
            "write" => self.repositories.push(Mark {
                path: value.into(),
                access: Access::Write,
            }),
            "read" => self.repositories.push(Mark {
                path: value.into(),
                access: Access::Read,
            }),
            "doneWhen" => self.done_when = Some(value.into()),
            "maxRounds" => self.limits.max_rounds = value.parse().ok(),
            "timeoutSeconds" => self.limits.timeout_seconds = value.parse().ok(),
            "maxCostUsd" => self.limits.max_cost_usd = value.parse().ok(),
            "silenceSeconds" => self.limits.silence_seconds = value.parse().ok(),
            "checkSeconds" => self.limits.check_seconds = value.parse().ok(),
            _ => return false,
        }
        true
    }

    /// The `goalpost run` line that submits the same, quoted for a POSIX shell.
    pub fn command_line(&self) -> String {
        let mut words = vec!["goalpost".to_owned(), "run".to_owned(), self.preset.clone()];
        let mut option = |flag: &str, value: String| {
            words.extend(if value.starts_with('-') {
                vec![format!("{flag}={value}")]
            } else {
                vec![flag.into(), value]
            });
        };
        self.settings()
            .into_iter()
            .for_each(|setting| option(setting.flag, setting.value));
        self.locale
            .iter()
            .for_each(|locale| option("--locale", locale.clone()));
        self.value_pairs()
            .for_each(|(name, item)| option("--set", format!("{name}={item}")));
        join_words(&words)
    }
}

/// Words as one would type them in a shell.
pub fn join_words(words: &[String]) -> String {
    // A pasted control character would be obeyed by the terminal, inside quotes too.
    let pasteable =
        |word: &String| word.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
    let words: Vec<String> = words.iter().map(pasteable).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// The reverse of [`join_words`]. None if a quote is left open.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}
