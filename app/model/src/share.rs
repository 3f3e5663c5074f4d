//! A filled form as a link or a command, and back.

use crate::{
    attempts::Contender,
    copy::{KeepAs, Workspace},
    evidence::Proof,
    metric::Target,
    plan::Split,
    scope::{Access, Boundary, Mark, tidy_path},
    submission::{StartTime, Submission},
};

const OLD_FAILURES: &str = "allowOldFailures";

/// In a link, keeps the name of a value apart from a setting of the same name.
const VALUE_PREFIX: &str = "set.";

/// Longer answers go after the `#`, which a browser sends to no server.
const LONGEST_QUERY: usize = 8000;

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
    let filled = pairs.iter().copied().filter(|(_, value)| !value.is_empty());
    address(path, filled)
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

/// The command line that installs a skill.
pub fn install_command(skill: &str, source: Option<&str>, agent: Option<&str>) -> String {
    let source = source.unwrap_or("SOURCE");
    let mut words = vec!["goalpost", "skill", "add", source, "--skill", skill];
    words.extend(agent.into_iter().flat_map(|agent| ["--agent", agent]));
    join_words(&words.into_iter().map(str::to_owned).collect::<Vec<_>>())
}

pub fn install_link(skills: &[String], agent: Option<&str>, back: &str, project: &str) -> String {
    let mut pairs = Vec::new();
    for skill in skills {
        pairs.push(("skill", skill.as_str()));
    }
    for (key, value) in [
        ("agent", agent.unwrap_or_default()),
        ("return", back),
        ("project", project),
    ] {
        if !value.is_empty() {
            pairs.push((key, value));
        }
    }
    address("/skills/install", pairs)
}

/// A setting by its name in a link and on the command line.
struct Setting {
    key: &'static str,
    flag: &'static str,
    value: String,
}

/// Empty for a limit that is not set.
fn limit_text(limit: Option<impl ToString>) -> String {
    limit.map(|limit| limit.to_string()).unwrap_or_default()
}

impl Submission {
    /// All that is set, but for the preset, the locale and the values.
    fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        let mut add = |key: &'static str, flag: &'static str, value: String| {
            if !value.is_empty() {
                settings.push(Setting { key, flag, value });
            }
        };
        add("agent", "--agent", self.agent.clone().unwrap_or_default());
        add(
            "agentModel",
            "--model",
            self.model.clone().unwrap_or_default(),
        );
        add(
            "agentEffort",
            "--effort",
            self.effort.clone().unwrap_or_default(),
        );
        add("attemptCount", "--attempts", limit_text(self.attempts));
        add("project", "--project", self.project.clone());
        for command in &self.commands {
            add("command", "--command", command.clone());
        }
        for mark in &self.repositories {
            match mark.access {
                Access::Write => add("write", "--write", mark.path.clone()),
                Access::Read => add("read", "--read", mark.path.clone()),
            }
        }
        let done_when = self.done_when.clone().unwrap_or_default();
        add("doneWhen", "--done-when", done_when);
        for check in &self.checks {
            add("doneWhen", "--done-when", check.clone());
        }
        add(
            "minimizeNumber",
            "--minimize",
            self.minimize.clone().unwrap_or_default(),
        );
        add(
            "maximizeNumber",
            "--maximize",
            self.maximize.clone().unwrap_or_default(),
        );
        add(
            "targetNumber",
            "--target",
            self.target.as_ref().map(Target::text).unwrap_or_default(),
        );
        let proof = self.proof.map(Proof::name).unwrap_or_default();
        add("proof", "--proof", proof.to_owned());
        let allows = self.allow_old_failures.map(|allows| allows.to_string());
        add(
            OLD_FAILURES,
            "--allow-old-failures",
            allows.unwrap_or_default(),
        );
        for glob in self.protect.iter().flatten() {
            add("protectGlob", "--protect", glob.clone());
        }
        let reviewer = self.reviewer.clone().unwrap_or_default();
        add("reviewerAgent", "--reviewer", reviewer);
        for fallback in self.fallbacks.iter().flatten() {
            add("fallbackAgent", "--fallback", fallback.clone());
        }
        add(
            "runStartsAt",
            "--at",
            self.typed_start().unwrap_or_default(),
        );
        let after = self.after.clone().unwrap_or_default();
        add("afterRun", "--after", after);
        let workspace = self.workspace.map(Workspace::name).unwrap_or_default();
        add("workspace", "--workspace", workspace.to_owned());
        let split = self.split.map(Split::name).unwrap_or_default();
        add("splitInto", "--split", split.to_owned());

        let rounds = limit_text(self.limits.max_rounds);
        add("maxRounds", "--max-rounds", rounds);
        let timeout = limit_text(self.limits.timeout_seconds);
        add("timeoutSeconds", "--timeout", timeout);
        let cost = limit_text(self.limits.max_cost_usd);
        add("maxCostUsd", "--max-cost", cost);
        let silence = limit_text(self.limits.silence_seconds);
        add("silenceSeconds", "--silence", silence);
        let check_timeout = limit_text(self.limits.check_seconds);
        add("checkSeconds", "--check-timeout", check_timeout);
        settings.extend(self.further_attempts());
        settings.extend(self.turned_off());
        settings
    }

    /// On the command line the n-th model goes with the n-th agent, so an empty one holds its place.
    fn further_attempts(&self) -> Vec<Setting> {
        let setting = |key, flag, value: Option<&String>| Setting {
            key,
            flag,
            value: value.cloned().unwrap_or_default(),
        };
        let has_models = !self.contenders.is_empty()
            && self
                .contenders
                .iter()
                .map(|one| &one.model)
                .chain([&self.model])
                .flatten()
                .any(|model| !model.is_empty());
        let mut settings = Vec::new();
        if has_models && self.model.as_ref().is_none_or(String::is_empty) {
            settings.push(setting("agentModel", "--model", None));
        }
        for contender in &self.contenders {
            settings.push(setting("attemptAgent", "--agent", Some(&contender.agent)));
            settings.extend(
                has_models.then(|| setting("attemptModel", "--model", contender.model.as_ref())),
            );
        }
        settings
    }

    /// Without these, `goalpost.toml` or the last run would fill in what the user has emptied.
    fn turned_off(&self) -> impl Iterator<Item = Setting> {
        let is_emptied = |list: &Option<Vec<String>>| {
            list.as_ref()
                .is_some_and(|list| list.iter().all(String::is_empty))
        };
        let has_no_check =
            self.done_when.as_deref() == Some("") && self.checks.iter().all(String::is_empty);
        let all = [
            ("doneWhen", "--done-when", has_no_check),
            (
                "reviewerAgent",
                "--reviewer",
                self.reviewer.as_deref() == Some(""),
            ),
            ("fallbackAgent", "--fallback", is_emptied(&self.fallbacks)),
            ("protectGlob", "--protect", is_emptied(&self.protect)),
        ];
        all.into_iter()
            .filter(|(.., is_off)| *is_off)
            .map(|(key, flag, _)| Setting {
                key,
                flag,
                value: String::new(),
            })
    }

    /// Whether it has what no link carries, since anybody can send one.
    pub fn has_more_than_link(&self) -> bool {
        !self.attachments.is_empty()
            || self.keep.is_some()
            || !self.reach.is_empty()
            || self.boundary == Some(Boundary::Advisory)
    }

    /// The address of the form, filled in.
    pub fn link(&self) -> String {
        let mut pairs: Vec<(String, String)> = Vec::new();
        for setting in self.settings() {
            pairs.push((setting.key.to_owned(), setting.value));
        }
        if self.project.is_empty() {
            pairs.push(("project".to_owned(), String::new()));
        }
        for (name, value) in &self.values {
            let names_a_setting = Self::default().apply_setting(name, "");
            let prefix = if names_a_setting { VALUE_PREFIX } else { "" };
            for item in value.items() {
                pairs.push((format!("{prefix}{name}"), item));
            }
        }
        let query = pairs
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()));
        let link = address(&format!("/presets/{}", segment(&self.preset)), query);
        if link.len() > LONGEST_QUERY {
            return link.replacen('?', "#", 1);
        }
        link
    }

    /// Reads what [`Self::link`] wrote.
    pub fn from_query(preset: &str, query: &str) -> Self {
        let mut submission = Self {
            preset: preset.to_owned(),
            ..Self::default()
        };
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            let was_a_setting = submission.apply_setting(&key, &value);
            if !was_a_setting {
                let name = key.strip_prefix(VALUE_PREFIX).unwrap_or(&key);
                submission.push_value(name, value.into_owned());
            }
        }
        submission
    }

    /// Applies a setting, or returns false if `key` names none.
    fn apply_setting(&mut self, key: &str, value: &str) -> bool {
        let filled = (!value.is_empty()).then(|| value.to_owned());
        match key {
            "agent" => self.agent = Some(value.into()),
            "agentModel" => self.model = Some(value.into()),
            "agentEffort" => self.effort = Some(value.into()),
            "attemptAgent" => self.contenders.push(Contender {
                agent: value.into(),
                model: None,
            }),
            "attemptModel" => {
                if let Some(contender) = self.contenders.last_mut() {
                    contender.model = filled;
                }
            }
            "attemptCount" => self.attempts = value.parse().ok(),
            "minimizeNumber" => self.minimize = filled,
            "maximizeNumber" => self.maximize = filled,
            "targetNumber" => self.target = filled.map(Target::Typed),
            "fallbackAgent" => self.fallbacks.get_or_insert_default().extend(filled),
            "runStartsAt" => self.start_at = Some(StartTime::Typed(value.into())),
            "splitInto" => self.split = Split::parse(value),
            "afterRun" => self.after = Some(value.into()),
            "project" => self.project = value.into(),
            "command" => self.commands.push(value.into()),
            "write" => self.repositories.push(Mark {
                path: tidy_path(value),
                access: Access::Write,
            }),
            "read" => self.repositories.push(Mark {
                path: tidy_path(value),
                access: Access::Read,
            }),
            "doneWhen" if self.done_when.is_some() => self.checks.push(value.into()),
            "doneWhen" => self.done_when = Some(value.into()),
            OLD_FAILURES => self.allow_old_failures = value.parse().ok(),
            "protectGlob" => self.protect.get_or_insert_default().extend(filled),
            "reviewerAgent" => self.reviewer = Some(value.into()),
            // A preset may have fields of these names, which older links fill in.
            "proof" if value.is_empty() || Proof::parse(value).is_some() => {
                self.proof = Proof::parse(value);
            }
            "workspace" if value.is_empty() || Workspace::parse(value).is_some() => {
                self.workspace = Workspace::parse(value);
            }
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
        for setting in self.settings() {
            match (setting.key, setting.value.as_str()) {
                (OLD_FAILURES, "true") => words.push(setting.flag.to_owned()),
                (OLD_FAILURES, value) => words.push(format!("{}={value}", setting.flag)),
                _ => push_option(&mut words, setting.flag, setting.value),
            }
        }
        for path in &self.attachments {
            push_option(&mut words, "--attach", path.clone());
        }
        for issue in &self.issues {
            push_option(&mut words, "--issue", issue.url.clone());
        }
        // These three are not in a link, since anybody can send one.
        if let Some(way) = self.keep.map(KeepAs::name) {
            push_option(&mut words, "--keep", way.to_owned());
        }
        for target in &self.reach {
            push_option(&mut words, "--reach", target.clone());
        }
        if self.boundary == Some(Boundary::Advisory) {
            push_option(&mut words, "--boundary", "advisory".to_owned());
        }
        if let Some(locale) = &self.locale {
            push_option(&mut words, "--locale", locale.clone());
        }
        for (name, value) in &self.values {
            for item in value.items() {
                push_option(&mut words, "--set", format!("{name}={item}"));
            }
        }
        join_words(&words)
    }
}

fn push_option(words: &mut Vec<String>, flag: &str, value: String) {
    // As a word of its own, such a value would be taken for a flag.
    if value.starts_with('-') {
        words.push(format!("{flag}={value}"));
    } else {
        words.push(flag.to_owned());
        words.push(value);
    }
}

/// Words as one would type them in a shell.
pub fn join_words(words: &[String]) -> String {
    let pasteable: Vec<String> = words
        .iter()
        .map(|word| word.replace(is_unsafe_to_paste, ""))
        .collect();
    shlex::try_join(pasteable.iter().map(String::as_str)).unwrap_or_default()
}

/// A terminal obeys a pasted control character, inside quotes too.
fn is_unsafe_to_paste(character: char) -> bool {
    character.is_control() && character != '\n' && character != '\t'
}

/// The reverse of [`join_words`]. None if a quote is left open.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}
