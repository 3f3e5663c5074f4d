//! `goalpost.toml`, at a project's root. It is read at submission.

use std::{ops::Range, path::Path};

use goalpost_model::{
    Phrase, Problem, allowance::Allowance, copy::Workspace, evidence::Proof,
    folder::ProjectDefaults, limits::RequestedLimits, phrase,
};
use goalpost_sandbox::network::Reach;
use goalpost_support::{Result, text};
use serde::{Deserialize, Deserializer, de::Error};
use toml_edit::{Document, TableLike};

use super::allowed::{Allowed, PathPattern, VariableName};

pub const NAME: &str = "goalpost.toml";
const KEYS: [&str; 16] = [
    "done_when",
    "protect",
    "setup",
    "preview",
    "services",
    "readable",
    "writable",
    "variables",
    "reachable",
    "agent",
    "fallbacks",
    "reviewer",
    "workspace",
    "proof",
    "allow_old_failures",
    "limits",
];
const LIMIT_KEYS: [&str; 5] = [
    "max_rounds",
    "timeout_seconds",
    "max_cost_usd",
    "silence_seconds",
    "check_seconds",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProjectFile {
    done_when: Option<OneOrMore>,
    protect: Option<OneOrMore>,
    setup: Option<String>,
    preview: Option<String>,
    agent: Option<String>,
    fallbacks: Option<OneOrMore>,
    reviewer: Option<String>,
    workspace: Option<Workspace>,
    proof: Option<Proof>,
    allow_old_failures: bool,
    limits: Limits,
    services: Option<OneOrMore>,
    readable: Vec<PathPattern>,
    writable: Vec<PathPattern>,
    variables: Vec<VariableName>,
    reachable: Vec<Reach>,
}

/// The part of the file that concerns the boundary.
#[derive(Default)]
pub struct ProjectNeeds {
    pub services: Vec<String>,
    /// They count only once the user has allowed them.
    pub asks: Vec<Allowance>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits {
    #[serde(deserialize_with = "count")]
    max_rounds: Option<u32>,
    #[serde(deserialize_with = "count")]
    timeout_seconds: Option<u64>,
    #[serde(deserialize_with = "dollars")]
    max_cost_usd: Option<f64>,
    #[serde(deserialize_with = "count")]
    silence_seconds: Option<u64>,
    #[serde(deserialize_with = "count")]
    check_seconds: Option<u64>,
}

fn count<'de, D: Deserializer<'de>, N: From<u32>>(
    deserializer: D,
) -> std::result::Result<Option<N>, D::Error> {
    match u32::deserialize(deserializer) {
        Ok(count) if count > 0 => Ok(Some(count.into())),
        _ => Err(Error::custom(
            "expected a whole number above zero, without quotes",
        )),
    }
}

pub fn dollars<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Option<f64>, D::Error> {
    let dollars = f64::deserialize(deserializer)?;
    if !dollars.is_finite() || dollars <= 0.0 {
        return Err(Error::custom("expected more than zero"));
    }
    Ok(Some(dollars))
}

fn list(given: Option<OneOrMore>) -> Vec<String> {
    match given {
        Some(OneOrMore::One(text)) => vec![text],
        Some(OneOrMore::More(texts)) => texts,
        None => Vec::new(),
    }
}

/// A project without the file has no defaults.
pub fn read(project: &Path) -> Result<ProjectDefaults> {
    Ok(read_whole(project)?.0)
}

pub fn read_needs(project: &Path) -> Result<ProjectNeeds> {
    Ok(read_whole(project)?.1)
}

fn read_whole(project: &Path) -> Result<(ProjectDefaults, ProjectNeeds)> {
    let file = project.join(NAME);
    if !file.exists() {
        return Ok(Default::default());
    }
    let text = text::read(&file)?;
    parse(&text).map_err(|fault| {
        let line = text[..fault.place.unwrap_or_default().start]
            .split('\n')
            .count();
        let message = phrase!(
            "%{name}, line %{line}: %{fault}",
            name = file.display(),
            line
        );
        Problem::bad_input("project-file-invalid", message.with("fault", fault.words))
            .hint(phrase!("Correct the file and try again."))
    })
}

struct Fault {
    words: Phrase,
    place: Option<Range<usize>>,
}

fn parse(text: &str) -> std::result::Result<(ProjectDefaults, ProjectNeeds), Fault> {
    let fault = |message: &str, place| Fault {
        words: Phrase::verbatim(message.trim_end()),
        place,
    };
    let document = Document::parse(text).map_err(|error| fault(error.message(), error.span()))?;
    ensure_known(document.as_table(), &KEYS)?;
    if let Some(limits) = document.get("limits").and_then(|item| item.as_table_like()) {
        ensure_known(limits, &LIMIT_KEYS)?;
    }
    let file: ProjectFile =
        toml_edit::de::from_str(text).map_err(|error| fault(error.message(), error.span()))?;
    let asked = Allowed {
        readable: file.readable,
        writable: file.writable,
        variables: file.variables,
        reachable: file.reachable,
        ..Allowed::default()
    };
    let services = list(file.services)
        .into_iter()
        .map(|command| command.replace("\r\n", "\n"));
    let needs = ProjectNeeds {
        services: services
            .filter(|command| !command.trim().is_empty())
            .collect(),
        asks: asked.entries(),
    };
    let defaults = ProjectDefaults {
        done_when: list(file.done_when),
        protect: list(file.protect),
        setup: file.setup,
        preview: file.preview.filter(|command| !command.trim().is_empty()),
        agent: file.agent,
        fallbacks: list(file.fallbacks),
        reviewer: file.reviewer,
        workspace: file.workspace,
        proof: file.proof,
        allow_old_failures: file.allow_old_failures,
        limits: RequestedLimits {
            max_rounds: file.limits.max_rounds,
            timeout_seconds: file.limits.timeout_seconds,
            max_cost_usd: file.limits.max_cost_usd,
            silence_seconds: file.limits.silence_seconds,
            check_seconds: file.limits.check_seconds,
        },
    };
    Ok((defaults, needs))
}

fn ensure_known(table: &dyn TableLike, known: &[&str]) -> std::result::Result<(), Fault> {
    let Some((key, _)) = table.iter().find(|(key, _)| !known.contains(key)) else {
        return Ok(());
    };
    let likeness = |other: &&&str| strsim::jaro_winkler(&key.to_lowercase(), other);
    let nearest = known
        .iter()
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    let words = if KEYS.contains(&key) {
        phrase!("`%{key}` belongs above the first table.", key)
    } else if LIMIT_KEYS.contains(&key) {
        phrase!("`%{key}` belongs under [limits].", key)
    } else {
        let nearest = nearest.unwrap_or(&"");
        phrase!(
            "There is no key `%{key}`. The nearest is `%{nearest}`.",
            key,
            nearest
        )
    };
    let place = table.key(key).and_then(toml_edit::Key::span);
    Err(Fault { words, place })
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    fn read_text(text: &str) -> Result<ProjectDefaults> {
        let project = Folder::temporary();
        project.write(NAME, text);
        read(project.path())
    }

    #[test]
    fn a_file_saved_on_windows_is_ordinary() {
        let text = "\u{feff}done_when = 'make'\r\n[limits]\r\nmax_cost_usd = 2\r\n";
        let defaults = read_text(text).unwrap();
        assert_eq!(defaults.done_when, ["make"]);
        assert_eq!(defaults.limits.max_cost_usd, Some(2.0));
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        let cases = [
            (
                "doneWhen = 'make'",
                "line 2: There is no key `doneWhen`. The nearest is `done_when`.",
            ),
            (
                "[limits]\nmax_round = 3",
                "line 3: There is no key `max_round`. The nearest is `max_rounds`.",
            ),
            (
                "[limits]\nagent = 'codex'",
                "line 3: `agent` belongs above the first table.",
            ),
            ("hidden = ['/']", "line 2: There is no key `hidden`."),
            ("reachable = ['no host']", "line 2: expected a host"),
            (
                "[agents.mine]\ncommand = ['x']",
                "line 2: There is no key `agents`.",
            ),
            ("proof = 'strikt'", "line 2: unknown variant `strikt`"),
            (
                "[limits]\nmax_rounds = '2'",
                "line 3: expected a whole number",
            ),
            ("done_when = 3", "line 2: expected a text in quotes"),
            ("done_when = npm test", "line 2: "),
        ];
        for (text, expected) in cases {
            let message = read_text(&format!("# 茶\n{text}\n"))
                .unwrap_err()
                .to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
