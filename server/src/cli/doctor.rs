//! `goalpost doctor`: this machine's agents, or one preset's requirements.

use std::{path::PathBuf, thread};

use clap::Args;
use goalpost_engine::{Engine, Probing, Result};
use goalpost_model::{
    agent::{Agent, AgentProbe, Host},
    requirement::{Gate, RequirementRow},
    share::join_words,
};
use serde::Serialize;

use super::{
    Common, Exit, LOCALE, full_path,
    terminal::{BAD, BOLD, DIM, GOOD, PLAIN, WARNING, styled},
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

#[derive(Serialize)]
struct Machine {
    #[serde(flatten)]
    host: Host,
    agents: Vec<Examined>,
}

#[derive(Serialize)]
struct Examined {
    #[serde(flatten)]
    agent: Agent,
    #[serde(flatten)]
    probe: AgentProbe,
}

impl Doctor {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let Some(preset) = self.preset else {
            common.terminal().answer(
                &examine(&*common.engine()?, self.agent.as_deref())?,
                describe_machine,
            );
            return Ok(Exit::Success);
        };
        let (engine, preset) = common.engine_for(&preset)?;
        let gate = engine.check_gate(
            &preset,
            self.agent.as_deref(),
            Some(&full_path(&self.project)?),
            Probing::RunPrograms,
            LOCALE,
        )?;
        common.terminal().answer(&gate, describe_gate);
        Ok(if gate.ok {
            Exit::Success
        } else {
            Exit::RequirementUnmet
        })
    }
}

fn examine(engine: &Engine, only: Option<&str>) -> Result<Machine> {
    let mut agents = engine.agents()?;
    if let Some(name) = only {
        agents.retain(|agent| agent.name == name);
        agents
            .is_empty()
            .then(|| engine.probe_agent(name))
            .transpose()?;
    }
    let agents = thread::scope(|scope| {
        let probe = |agent: Agent| {
            scope.spawn(|| Examined {
                probe: engine.probe_agent(&agent.name).unwrap_or_default(),
                agent,
            })
        };
        agents
            .into_iter()
            .map(probe)
            .collect::<Vec<_>>()
            .into_iter()
            .filter_map(|probe| probe.join().ok())
            .collect()
    });
    Ok(Machine {
        host: engine.host(LOCALE),
        agents,
    })
}

fn describe_machine(machine: &Machine) -> String {
    let describe = |Examined { agent, probe }: &Examined| {
        let name = styled(BOLD, &format!("{:<11}", agent.name));
        let Some(path) = &agent.path else {
            let how = agent
                .install_hint
                .as_ref()
                .map(|command| format!("; install with `{command}`"))
                .unwrap_or_default();
            return format!(
                "{} {name} {}",
                styled(DIM, "-"),
                styled(DIM, &format!("not found{how}"))
            );
        };
        let sign_in = probe.signed_in.map(|is| {
            if is {
                "signed in".to_owned()
            } else {
                format!(
                    "not signed in; run `{}`",
                    agent.sign_in_hint.as_deref().unwrap_or_default()
                )
            }
        });
        let goal = if agent.native_goal {
            "native goal"
        } else {
            "hosted goal"
        };
        let facts = [
            probe.version.clone(),
            sign_in,
            Some(goal.to_owned()),
            (!agent.tested && agent.family.is_some()).then(|| "untested".to_owned()),
        ];
        let places = format!(
            "{path}\n              skills: {}",
            agent.skill_folders.join(", ")
        );
        format!(
            "{} {name} {}\n              {}",
            styled(GOOD, "✓"),
            styled(
                PLAIN,
                &facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
            ),
            styled(DIM, &places)
        )
    };
    let boundary = match &machine.host.detail {
        Some(why) => format!(
            "{} The boundary is only advisory: {}",
            styled(WARNING, "!"),
            styled(PLAIN, why)
        ),
        None => format!("{} The boundary is enforced.", styled(GOOD, "✓")),
    };
    format!(
        "{}\n\n{boundary}",
        machine
            .agents
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join("\n")
    )
}

fn describe_gate(gate: &Gate) -> String {
    let describe = |row: &RequirementRow| {
        let mark = if row.satisfied == Some(true) {
            styled(GOOD, "✓")
        } else {
            styled(BAD, "✗")
        };
        let commands = if row.commands.is_empty() {
            String::new()
        } else {
            format!("  used by {}", row.commands.join(", "))
        };
        let install = row.install_url.as_ref().map(|_| {
            let words = [
                "goalpost",
                "skill",
                "add",
                row.source.as_deref().unwrap_or("SOURCE"),
                "--skill",
                &row.name,
            ];
            format!("hint: {}", join_words(&words.map(str::to_owned)))
        });
        let notes = [&row.detail, &row.output, &install]
            .into_iter()
            .flatten()
            .flat_map(|note| note.lines());
        let notes: String = notes.flat_map(|line| ["\n    ", line]).collect();
        format!(
            "{mark} {}{}{}\n",
            styled(BOLD, &row.cache_key),
            styled(DIM, &commands),
            styled(PLAIN, &notes)
        )
    };
    gate.requirements.iter().map(describe).collect::<String>()
        + if gate.ok {
            "Ready to run."
        } else {
            "Not ready to run."
        }
}
