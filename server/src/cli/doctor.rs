//! `goalpost doctor`: this machine's agents, or one preset's requirements.

use std::path::PathBuf;

use clap::Args;
use goalpost_library::gate::{self, Probing, Question};
use goalpost_model::{
    requirement::{Gate, RequirementRow},
    share::install_command,
};
use goalpost_support::Result;

use super::{
    common::{Common, Exit, LOCALE, full_path},
    machine::Machine,
    terminal::{BAD, BOLD, DIM, GOOD, PLAIN, styled},
};

#[derive(Args)]
pub struct Doctor {
    /// A preset's id, or the path of a package folder
    preset: Option<String>,
    /// The agent to judge for [default: the first installed one that the preset admits]
    #[arg(long)]
    agent: Option<String>,
    /// The project whose skills count too
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl Doctor {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        match &self.preset {
            Some(preset) => self.examine_preset(common, preset),
            None => self.examine_machine(common),
        }
    }

    fn examine_machine(&self, common: &Common) -> Result<Exit> {
        let engine = common.engine()?;
        let machine = Machine::examine(&engine, self.agent.as_deref())?;
        common.terminal().answer(&machine, Machine::describe);
        Ok(Exit::Success)
    }

    fn examine_preset(&self, common: &Common, preset: &str) -> Result<Exit> {
        let (engine, id) = common.engine_for(preset)?;
        let id = super::preset::id_in(&engine, &self.project, &id)?;
        let project = full_path(&self.project)?;
        let package = engine.library.presets.package(&id)?;
        let question = Question {
            agent: self.agent.as_deref(),
            project: Some(&project),
            probing: Probing::RunPrograms(&|preset, words, project| {
                engine.boundaries.probe(preset, words, project)
            }),
        };
        let gate = gate::report(&package, &engine.settings.roster()?, &question, LOCALE)?;
        common.terminal().answer(&gate, describe_gate);
        if !gate.ok {
            return Ok(Exit::RequirementUnmet);
        }
        Ok(Exit::Success)
    }
}

fn describe_gate(gate: &Gate) -> String {
    let mut lines = Vec::new();
    for requirement in &gate.requirements {
        lines.push(headline(requirement));
        for note in notes(requirement) {
            for line in note.lines() {
                lines.push(styled(PLAIN, &format!("    {line}")));
            }
        }
    }
    let verdict = if gate.ok {
        "Ready to run."
    } else {
        "Not ready to run."
    };
    lines.push(verdict.to_owned());
    lines.join("\n")
}

fn headline(requirement: &RequirementRow) -> String {
    let mark = if requirement.satisfied == Some(true) {
        styled(GOOD, "✓")
    } else {
        styled(BAD, "✗")
    };
    let mut line = format!("{mark} {}", styled(BOLD, &requirement.cache_key));
    if !requirement.commands.is_empty() {
        let users = format!("  used by {}", requirement.commands.join(", "));
        line.push_str(&styled(DIM, &users));
    }
    line
}

fn notes(requirement: &RequirementRow) -> Vec<String> {
    let mut notes = Vec::new();
    notes.extend(requirement.detail.clone());
    notes.extend(requirement.output.clone());
    if requirement.install_url.is_some() {
        let command = install_command(&requirement.name, requirement.source.as_deref(), None);
        notes.push(format!("hint: {command}"));
    }
    notes
}
