//! The gate: requirements alone decide whether a preset may run.

use std::{collections::BTreeMap, path::Path, thread};

use goalpost_agents::Agent;
use goalpost_model::{
    Locale, Phrase, Problem, ProblemKind, phrase,
    requirement::{AGENT, CLI, Gate, Requirement, RequirementRow, SKILL},
    share,
};

use crate::{Engine, Result, package::Package, process::Program, text};

/// Whether a check may run the programs that a package names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probing {
    DiskOnly,
    RunPrograms,
}

#[derive(Clone)]
enum Finding {
    Holds,
    NotProbed,
    Unmet { why: Phrase, output: Option<String> },
}

fn holds_if(condition: bool, why: Phrase) -> Finding {
    if condition {
        Finding::Holds
    } else {
        Finding::Unmet { why, output: None }
    }
}

struct Subject<'a> {
    agent: Option<&'a Agent>,
    project: Option<&'a Path>,
    probing: Probing,
}

impl Engine {
    /// Without an agent, judges for the first installed one that the preset admits.
    pub fn check_gate(
        &self,
        preset: &str,
        agent: Option<&str>,
        project: Option<&str>,
        probing: Probing,
        locale: Locale,
    ) -> Result<Gate> {
        let package = self.package(preset)?;
        package.ensure_valid()?;
        let agent = self.choose_agent(&package, agent)?;
        let project = project
            .filter(|project| !project.is_empty())
            .map(|project| self.existing_folder(project))
            .transpose()?;
        let findings = self.judge(
            &package,
            &Subject {
                agent: agent.as_ref(),
                project: project.as_deref(),
                probing,
            },
        );

        let (commands, back) = (
            package.form("").commands,
            format!("/presets/{}", share::segment(&package.id)),
        );
        let project = project.as_deref().map(text::path_text).unwrap_or_default();
        let row = |(requirement, finding): (&Requirement, Finding)| {
            let Requirement {
                key,
                kind,
                cache_key,
                name,
                source,
                ..
            } = requirement.clone();
            let (satisfied, detail, output) = match finding {
                Finding::Holds => (Some(true), None, None),
                Finding::NotProbed => (None, None, None),
                Finding::Unmet { why, output } => (Some(false), Some(why.text(locale)), output),
            };
            let link = || {
                share::install_link(
                    &[&name],
                    agent.as_ref().map(|agent| agent.name.as_str()),
                    &back,
                    &project,
                )
            };
            let install_url = (kind == SKILL && satisfied == Some(false)).then(link);
            RequirementRow {
                key,
                kind,
                cache_key,
                name,
                satisfied,
                commands: requirement.bound_by(&commands),
                install_url,
                source,
                detail,
                output,
            }
        };
        let requirements: Vec<_> = findings.into_iter().map(row).collect();
        Ok(Gate {
            ok: requirements.iter().all(|row| row.satisfied == Some(true)),
            requirements,
        })
    }

    pub(crate) fn choose_agent(
        &self,
        package: &Package,
        name: Option<&str>,
    ) -> Result<Option<Agent>> {
        let is_admitted = |agent: &Agent| {
            package
                .requirements
                .iter()
                .all(|requirement| requirement.admits(agent.family_name()))
        };
        match name.filter(|name| !name.is_empty()) {
            Some(name) => self.agent(name).map(Some),
            None => Ok(self.found_agents()?.into_iter().find(is_admitted)),
        }
    }

    pub(crate) fn pass_gate(&self, package: &Package, agent: &Agent, project: &Path) -> Result<()> {
        let mut unmet = BTreeMap::new();
        let mut hint = phrase!(
            "`goalpost doctor %{preset}` shows every requirement.",
            preset = package.id
        );
        for (requirement, finding) in self.judge(
            package,
            &Subject {
                agent: Some(agent),
                project: Some(project),
                probing: Probing::RunPrograms,
            },
        ) {
            if let Finding::Unmet { why, .. } = finding {
                unmet.insert(requirement.cache_key.clone(), why);
                if requirement.kind == SKILL {
                    let source = requirement.source.as_deref().unwrap_or("SOURCE");
                    let words = [
                        "goalpost",
                        "skill",
                        "add",
                        source,
                        "--skill",
                        &requirement.name,
                        "--agent",
                        &agent.name,
                    ];
                    hint = phrase!(
                        "Click Install on the form, or run `%{command}`.",
                        command = share::join_words(&words.map(str::to_owned))
                    );
                }
            }
        }
        let message = match unmet.values().collect::<Vec<_>>()[..] {
            [] => return Ok(()),
            [only] => only.clone(),
            _ => phrase!("%{count} requirements are not met.", count = unmet.len()),
        };
        Err(Problem {
            fields: unmet,
            ..Problem::new(ProblemKind::RequirementUnmet, "requirement-unmet", message).hint(hint)
        })
    }

    /// One finding per type and key. Each cache key is probed once, and programs run side by side.
    fn judge<'a>(
        &self,
        package: &'a Package,
        subject: &Subject,
    ) -> Vec<(&'a Requirement, Finding)> {
        let mut by_cache_key = BTreeMap::new();
        for requirement in &package.requirements {
            by_cache_key
                .entry(requirement.cache_key.as_str())
                .or_insert(requirement);
        }
        let mut findings = BTreeMap::new();
        for batch in by_cache_key.into_iter().collect::<Vec<_>>().chunks(8) {
            thread::scope(|scope| {
                let probes: Vec<_> = batch
                    .iter()
                    .map(|&(key, requirement)| {
                        scope.spawn(move || (key, self.probe(requirement, subject)))
                    })
                    .collect();
                findings.extend(probes.into_iter().filter_map(|probe| probe.join().ok()));
            });
        }
        let mut rows: Vec<(&Requirement, Finding)> = Vec::new();
        for requirement in &package.requirements {
            let finding = findings
                .get(requirement.cache_key.as_str())
                .cloned()
                .unwrap_or(Finding::NotProbed);
            match rows
                .iter_mut()
                .find(|(row, _)| row.kind == requirement.kind && row.key == requirement.key)
            {
                Some(row)
                    if matches!(row.1, Finding::Holds) && !matches!(finding, Finding::Holds) =>
                {
                    *row = (requirement, finding);
                }
                Some(_) => {}
                None => rows.push((requirement, finding)),
            }
        }
        rows
    }

    fn probe(&self, requirement: &Requirement, subject: &Subject) -> Finding {
        let name = &requirement.name;
        match (requirement.kind.as_str(), subject.agent) {
            (SKILL, Some(agent)) => holds_if(
                self.find_skill(agent, subject.project, name).is_some(),
                phrase!(
                    "The skill “%{name}” is not installed for %{agent}.",
                    name,
                    agent = agent.label()
                ),
            ),
            (SKILL | AGENT, None) => holds_if(
                false,
                phrase!("No agent that this preset can use is installed."),
            ),
            (AGENT, Some(agent)) if !requirement.admits(agent.family_name()) => {
                holds_if(false, phrase!("This preset runs only on: %{name}.", name))
            }
            (AGENT, Some(agent)) => self.installed_program(agent).map_or_else(
                |problem| holds_if(false, problem.message),
                |_| Finding::Holds,
            ),
            (CLI, _) if requirement.probe.is_empty() => holds_if(
                which::which(name).is_ok(),
                phrase!("`%{name}` is not on PATH.", name),
            ),
            (CLI, _) if subject.probing == Probing::DiskOnly => Finding::NotProbed,
            (CLI, _) => run_probe(&requirement.probe, subject.project),
            (kind, _) => holds_if(
                false,
                phrase!(
                    "Goalpost does not support requirements of the type “%{kind}”.",
                    kind
                ),
            ),
        }
    }
}

fn run_probe(words: &[String], project: Option<&Path>) -> Finding {
    let command = share::join_words(words);
    let (why, output) = match Program::new(words)
        .folder(project.unwrap_or(&std::env::temp_dir()))
        .probe()
    {
        Ok(output) if output.success => return Finding::Holds,
        Ok(output) if output.timed_out => (
            phrase!("`%{command}` did not end within 10 s.", command),
            output.stderr,
        ),
        Ok(output) => (
            phrase!("`%{command}` failed.", command),
            format!("{}\n{}", output.text(), output.stderr),
        ),
        Err(error) => (
            phrase!("`%{command}` could not be started.", command),
            error.to_string(),
        ),
    };
    Finding::Unmet {
        why,
        output: Some(text::printable(&format!("$ {command}\n{}", output.trim()))),
    }
}
