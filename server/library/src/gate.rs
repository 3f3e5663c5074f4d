//! The gate: requirements alone decide whether a preset may run.

use std::{collections::BTreeMap, io, panic::resume_unwind, path::Path, thread};

use goalpost_agents::{Agent, Roster};
use goalpost_model::{
    Locale, Phrase, Problem, ProblemKind,
    form::Command,
    phrase,
    requirement::{AGENT, CLI, Gate, Requirement, RequirementRow, SKILL},
    share,
};
use goalpost_sandbox::Output;
use goalpost_support::{Result, text};

use crate::{package::Package, skills};

const MOST_PROBES_AT_ONCE: usize = 8;

/// Runs a program for a preset, given by its id, in a project.
pub type Prober<'a> = &'a (dyn Fn(&str, &[String], Option<&Path>) -> io::Result<Output> + Sync);

/// Whether the gate may run the programs that a package names.
#[derive(Clone, Copy)]
pub enum Probing<'a> {
    DiskOnly,
    RunPrograms(Prober<'a>),
}

/// Would the preset run with this agent, in this project?
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// None asks about the first installed agent that the preset admits.
    pub agent: Option<&'a str>,
    pub project: Option<&'a str>,
    pub probing: Probing<'a>,
}

/// The agent of this name, else the first installed one that the package admits.
pub fn choose_agent(
    package: &Package,
    roster: &Roster,
    name: Option<&str>,
) -> Result<Option<Agent>> {
    if let Some(name) = name
        && !name.is_empty()
    {
        return roster.agent(name).map(Some);
    }
    let is_admitted = |agent: &Agent| {
        let family = agent.family_name();
        package
            .requirements
            .iter()
            .all(|requirement| requirement.admits(family))
    };
    Ok(roster.installed().into_iter().find(is_admitted))
}

/// Fails unless every requirement holds.
pub fn pass(
    package: &Package,
    roster: &Roster,
    agent: &Agent,
    project: &Path,
    prober: Prober,
) -> Result<()> {
    let subject = Subject {
        preset: &package.id,
        roster,
        agent: Some(agent),
        project: Some(project),
        probing: Probing::RunPrograms(prober),
    };
    let mut unmet = BTreeMap::new();
    let mut names = Vec::new();
    let mut hint = phrase!(
        "`goalpost doctor %{preset}` shows every requirement.",
        preset = package.id
    );
    for Verdict {
        requirement,
        finding,
    } in judge(&package.requirements, &subject)
    {
        let Finding::Unmet { why, .. } = finding else {
            continue;
        };
        tracing::info!(requirement = %requirement.cache_key, %why, "a requirement is not met");
        names.push(requirement.name.clone());
        unmet.insert(requirement.cache_key.clone(), why);
        if requirement.kind == SKILL {
            hint = install_hint(requirement, agent);
        }
    }

    let Some(first) = unmet.values().next() else {
        return Ok(());
    };
    let message = match unmet.len() {
        1 => first.clone(),
        _ => phrase!(
            "These requirements are not met: %{names}",
            names = names.join(", ")
        ),
    };
    let mut problem =
        Problem::new(ProblemKind::RequirementUnmet, "requirement-unmet", message).hint(hint);
    problem.fields = unmet;
    Err(problem)
}

/// Says of each requirement whether it holds.
pub fn report(
    package: &Package,
    roster: &Roster,
    question: &Question,
    locale: Locale,
) -> Result<Gate> {
    package.ensure_valid()?;
    let agent = choose_agent(package, roster, question.agent)?;
    let project = roster.environment().optional_folder(question.project)?;
    let subject = Subject {
        preset: &package.id,
        roster,
        agent: agent.as_ref(),
        project: project.as_deref(),
        probing: question.probing,
    };

    let commands = package.form(locale.tag()).commands;
    let mut requirements = Vec::new();
    for verdict in judge(&package.requirements, &subject) {
        let mut row = verdict.into_row(&commands, locale);
        if row.kind == SKILL && row.satisfied == Some(false) {
            row.install_url = Some(install_link(&row.name, package, &subject));
        }
        requirements.push(row);
    }
    Ok(Gate {
        ok: requirements.iter().all(|row| row.satisfied == Some(true)),
        requirements,
    })
}

/// What requirements are held against.
struct Subject<'a> {
    preset: &'a str,
    roster: &'a Roster,
    agent: Option<&'a Agent>,
    project: Option<&'a Path>,
    probing: Probing<'a>,
}

#[derive(Clone, PartialEq)]
enum Finding {
    Holds,
    NotProbed,
    Unmet { why: Phrase, output: Option<String> },
}

impl Finding {
    fn unmet(why: Phrase) -> Self {
        Self::Unmet { why, output: None }
    }
}

struct Verdict<'a> {
    requirement: &'a Requirement,
    finding: Finding,
}

impl Verdict<'_> {
    fn into_row(self, commands: &[Command], locale: Locale) -> RequirementRow {
        let requirement = self.requirement;
        let mut row = RequirementRow {
            key: requirement.key.clone(),
            kind: requirement.kind.clone(),
            cache_key: requirement.cache_key.clone(),
            name: requirement.name.clone(),
            satisfied: None,
            commands: requirement.bound_by(commands),
            install_url: None,
            source: requirement.source.clone(),
            detail: None,
            output: None,
        };
        match self.finding {
            Finding::Holds => row.satisfied = Some(true),
            Finding::NotProbed => {}
            Finding::Unmet { why, output } => {
                row.satisfied = Some(false);
                row.detail = Some(why.text(locale));
                row.output = output;
            }
        }
        row
    }
}

/// One verdict per type and key. Where several requirements share those, the first that does not
/// hold stands for all.
fn judge<'a>(requirements: &'a [Requirement], subject: &Subject) -> Vec<Verdict<'a>> {
    let findings = probe_all(requirements, subject);
    let mut verdicts: Vec<Verdict> = Vec::new();
    for requirement in requirements {
        let verdict = Verdict {
            requirement,
            finding: findings[requirement.cache_key.as_str()].clone(),
        };
        let earlier = verdicts.iter_mut().find(|earlier| {
            earlier.requirement.kind == requirement.kind
                && earlier.requirement.key == requirement.key
        });
        let Some(earlier) = earlier else {
            verdicts.push(verdict);
            continue;
        };
        if earlier.finding == Finding::Holds && verdict.finding != Finding::Holds {
            *earlier = verdict;
        }
    }
    verdicts
}

/// Probes each cache key once. Programs run side by side, since each may take ten seconds.
fn probe_all<'a>(requirements: &'a [Requirement], subject: &Subject) -> BTreeMap<&'a str, Finding> {
    let mut distinct: Vec<&Requirement> = Vec::new();
    for requirement in requirements {
        if distinct
            .iter()
            .all(|other| other.cache_key != requirement.cache_key)
        {
            distinct.push(requirement);
        }
    }
    let mut findings = BTreeMap::new();
    for batch in distinct.chunks(MOST_PROBES_AT_ONCE) {
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for &requirement in batch {
                threads.push((
                    requirement,
                    scope.spawn(move || probe(requirement, subject)),
                ));
            }
            for (requirement, thread) in threads {
                let finding = thread.join().unwrap_or_else(|panic| resume_unwind(panic));
                findings.insert(requirement.cache_key.as_str(), finding);
            }
        });
    }
    findings
}

fn probe(requirement: &Requirement, subject: &Subject) -> Finding {
    match (requirement.kind.as_str(), subject.agent) {
        (SKILL, Some(agent)) => probe_skill(&requirement.name, agent, subject),
        (AGENT, Some(agent)) => probe_agent(requirement, agent, subject.roster),
        (SKILL | AGENT, None) => {
            Finding::unmet(phrase!("No agent that this preset can use is installed."))
        }
        (CLI, _) => probe_program(requirement, subject),
        (kind, _) => Finding::unmet(phrase!(
            "Goalpost does not support requirements of the type “%{kind}”.",
            kind
        )),
    }
}

fn probe_skill(name: &str, agent: &Agent, subject: &Subject) -> Finding {
    let environment = subject.roster.environment();
    if skills::find(agent, environment, subject.project, name).is_some() {
        return Finding::Holds;
    }
    Finding::unmet(phrase!(
        "The skill “%{name}” is not installed for %{agent}.",
        name,
        agent = agent.label()
    ))
}

fn probe_agent(requirement: &Requirement, agent: &Agent, roster: &Roster) -> Finding {
    if !requirement.admits(agent.family_name()) {
        return Finding::unmet(phrase!(
            "This preset runs only on: %{name}.",
            name = requirement.name
        ));
    }
    match roster.installed_program(agent) {
        Ok(_) => Finding::Holds,
        Err(problem) => Finding::unmet(problem.message),
    }
}

fn probe_program(requirement: &Requirement, subject: &Subject) -> Finding {
    let name = &requirement.name;
    if requirement.probe.is_empty() {
        return match which::which(name) {
            Ok(_) => Finding::Holds,
            Err(_) => Finding::unmet(phrase!("`%{name}` is not on PATH.", name)),
        };
    }
    match subject.probing {
        Probing::DiskOnly => Finding::NotProbed,
        Probing::RunPrograms(prober) => {
            let words = &requirement.probe;
            finding_of(words, prober(subject.preset, words, subject.project))
        }
    }
}

fn finding_of(words: &[String], outcome: io::Result<Output>) -> Finding {
    let command = share::join_words(words);
    let failure = |why: Phrase, output: &str| Finding::Unmet {
        why,
        output: Some(text::printable(&format!("$ {command}\n{}", output.trim()))),
    };
    match outcome {
        Ok(output) if output.success => Finding::Holds,
        Ok(output) if output.timed_out => failure(
            phrase!("`%{command}` did not end within 10 s.", command),
            &output.stderr,
        ),
        Ok(output) => failure(
            phrase!("`%{command}` failed.", command),
            &format!("{}\n{}", output.text(), output.stderr),
        ),
        Err(error) => failure(
            phrase!("`%{command}` could not be started.", command),
            &error.to_string(),
        ),
    }
}

fn install_hint(skill: &Requirement, agent: &Agent) -> Phrase {
    let command = share::install_command(&skill.name, skill.source.as_deref(), Some(&agent.name));
    phrase!("Click Install on the form, or run `%{command}`.", command)
}

fn install_link(skill: &str, package: &Package, subject: &Subject) -> String {
    let agent = subject.agent.map(|agent| agent.name.as_str());
    let back = format!("/presets/{}", share::segment(&package.id));
    let project = subject.project.map(text::path_text).unwrap_or_default();
    share::install_link(&[skill.to_owned()], agent, &back, &project)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{Machine, skill_file};

    fn run(_preset: &str, words: &[String], project: Option<&Path>) -> io::Result<Output> {
        goalpost_sandbox::Program::new(words)
            .folder(project.unwrap())
            .probe()
    }

    fn package(machine: &Machine, requirements: &Value) -> Package {
        let folder = machine.home.folder("package");
        folder.write("manifest.json", r#"{"taskPresetId": "tea"}"#);
        folder.write(
            "task-preset.json",
            json!({ "requirements": requirements }).to_string(),
        );
        Package::from_folder(folder.path())
    }

    fn ask(machine: &Machine, package: &Package, probing: Probing) -> Gate {
        let question = Question {
            agent: Some("claude"),
            project: Some(machine.home.path_text()),
            probing,
        };
        report(package, &machine.roster, &question, Locale::English).unwrap()
    }

    fn pass_as_claude(machine: &Machine, package: &Package) -> Result<()> {
        let claude = machine.roster.agent("claude").unwrap();
        pass(package, &machine.roster, &claude, machine.home.path(), &run)
    }

    #[test]
    fn a_skill_counts_only_where_the_agent_finds_it() {
        let machine = Machine::new();
        let package = package(&machine, &json!([{"key": "brew", "source": "o/r"}]));
        machine
            .home
            .write(".codex/skills/brew/SKILL.md", skill_file("brew", "Boil."));

        let gate = ask(&machine, &package, Probing::DiskOnly);
        let link = gate.requirements[0].install_url.as_deref().unwrap();
        assert!(!gate.ok && link.starts_with("/skills/install?skill=brew&agent=claude"));
        let hint = pass_as_claude(&machine, &package)
            .unwrap_err()
            .hint
            .unwrap();
        assert!(
            hint.to_string()
                .contains("skill add o/r --skill brew --agent claude")
        );

        machine
            .home
            .write(".claude/skills/brew/SKILL.md", skill_file("brew", "Boil."));
        assert!(ask(&machine, &package, Probing::DiskOnly).ok);
        pass_as_claude(&machine, &package).unwrap();
    }

    #[test]
    fn a_probe_runs_only_when_asked_and_once_per_cache_key() {
        let machine = Machine::new();
        let args = ["-c", "echo ran >> log; echo cold; exit 1"];
        let probe = |key: &str| json!({"type": "cli", "key": key, "name": "kettle", "command": "sh", "args": args});
        let package = package(&machine, &json!([probe("a"), probe("b")]));

        let unprobed = ask(&machine, &package, Probing::DiskOnly);
        assert!(!unprobed.ok && !machine.home.has("log"));
        assert_eq!(unprobed.requirements[0].satisfied, None);

        let probed = ask(&machine, &package, Probing::RunPrograms(&run));
        assert_eq!(probed.unmet().count(), 2);
        assert!(
            probed.requirements[1]
                .output
                .as_ref()
                .unwrap()
                .ends_with("\ncold")
        );
        assert_eq!(machine.home.read("log"), "ran\n");
    }

    #[test]
    fn a_requirement_that_holds_does_not_hide_one_of_the_same_key() {
        let machine = Machine::new();
        let probe = |program: &str| json!({"type": "cli", "key": "tool", "name": program, "command": program});
        let package = package(&machine, &json!([probe("true"), probe("false")]));

        let problem = pass_as_claude(&machine, &package).unwrap_err();

        assert_eq!(problem.to_string(), "`false` failed.");
    }

    #[test]
    fn every_unmet_requirement_is_named() {
        let machine = Machine::new();
        let package = package(
            &machine,
            &json!([{"type": "agent", "name": "codex"}, {"type": "weather", "name": "sun"}]),
        );

        let problem = pass_as_claude(&machine, &package).unwrap_err();

        assert_eq!(
            problem.to_string(),
            "These requirements are not met: codex, sun"
        );
        assert_eq!(
            problem.fields["agent:codex"].to_string(),
            "This preset runs only on: codex."
        );
    }
}
