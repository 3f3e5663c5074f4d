//! Asks an agent's own program about itself, which can take seconds.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    sync::Mutex,
    time::SystemTime,
};

use goalpost_agents::{Agent, Roster};
use goalpost_model::agent::AgentProbe;
use goalpost_sandbox::{Output, Program};
use goalpost_support::{Result, lock, text};

pub fn probe(roster: &Roster, name: &str) -> Result<AgentProbe> {
    let agent = roster.agent(name)?;
    let program = roster.installed_program(&agent)?;
    let mut probe = AgentProbe::default();
    // A program of no known family might take the question for a task.
    if agent.family_name().is_some() {
        probe.version = ask_for_version(&agent, &program);
    }
    if !agent.family.sign_in_probe.is_empty() {
        let output = ask(&agent, &program, agent.family.sign_in_probe);
        probe.signed_in = output.map(|output| output.success);
    }
    Ok(probe)
}

/// Asks only where the version decides how the program is started, and only once for each file.
pub(crate) fn as_installed(agent: &Agent, program: &Path) -> Agent {
    type Installed = (PathBuf, Vec<String>, Option<SystemTime>);
    static VERSIONS: Mutex<BTreeMap<Installed, String>> = Mutex::new(BTreeMap::new());

    if agent.family.successor.is_none() || agent.protocol != agent.family.protocol {
        return agent.clone();
    }
    let real = program.canonicalize().unwrap_or_default();
    // A package manager may give every file the same date of modification.
    let changed = real
        .metadata()
        .ok()
        .and_then(|file| file.created().or(file.modified()).ok());
    let installed = (real, agent.program(), changed);
    let known = lock(&VERSIONS).get(&installed).cloned();
    let Some(version) = known.or_else(|| ask_for_version(agent, program)) else {
        return agent.clone();
    };
    lock(&VERSIONS).insert(installed, version.clone());
    agent.in_version(&version)
}

fn ask_for_version(agent: &Agent, program: &Path) -> Option<String> {
    let output = ask(agent, program, &["--version"]).filter(|output| output.success)?;
    version_in(&text::printable(&output.text()))
}

/// None if it gave no answer.
fn ask(agent: &Agent, program: &Path, arguments: &[&str]) -> Option<Output> {
    let question = Program::new([program])
        .args(&agent.program()[1..])
        .args(arguments)
        .envs(&agent.variables)
        .folder(&env::temp_dir());
    question.probe().ok().filter(|output| !output.timed_out)
}

fn version_in(answer: &str) -> Option<String> {
    let is_version = |word: &&str| {
        let number = word.trim_start_matches('v');
        number.contains('.') && number.starts_with(|first: char| first.is_ascii_digit())
    };
    let word = answer.split_whitespace().find(is_version)?;
    Some(word.trim_end_matches(['.', ',']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_the_first_dotted_number() {
        assert_eq!(version_in("Some CLI 1.0.102.\nRun 2.0").unwrap(), "1.0.102");
        assert_eq!(version_in("unknown option."), None);
    }
}
