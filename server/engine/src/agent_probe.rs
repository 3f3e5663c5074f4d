//! Asks an agent's own program about itself, which can take seconds.

use std::{env, path::Path};

use goalpost_agents::{Agent, Roster};
use goalpost_model::agent::AgentProbe;
use goalpost_sandbox::{Output, Program};
use goalpost_support::{Result, text};

pub fn probe(roster: &Roster, name: &str) -> Result<AgentProbe> {
    let agent = roster.agent(name)?;
    let program = roster.installed_program(&agent)?;
    let mut probe = AgentProbe::default();
    // A program of no known family might take the question for a task.
    if agent.family_name().is_some()
        && let Some(output) = ask(&agent, &program, &["--version"])
        && output.success
    {
        probe.version = version_in(&text::printable(&output.text()));
    }
    if !agent.family.sign_in_probe.is_empty() {
        let output = ask(&agent, &program, agent.family.sign_in_probe);
        probe.signed_in = output.map(|output| output.success);
    }
    Ok(probe)
}

/// None if it gave no answer.
fn ask(agent: &Agent, program: &Path, arguments: &[&str]) -> Option<Output> {
    let question = Program::new([program])
        .args(&agent.program()[1..])
        .args(arguments)
        .envs(&agent.profile.env)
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
