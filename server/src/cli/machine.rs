//! What `goalpost doctor` reports of this machine: its agents, the boundary, the copies and the log.

use std::{panic::resume_unwind, thread};

use goalpost_engine::{Engine, agent_probe, describe_copying, describe_host};
use goalpost_model::{
    agent::{Agent, AgentProbe, Host},
    copy::{CopyUsage, short_size},
};
use goalpost_support::{Result, text::path_text};
use serde::Serialize;

use super::{
    common::LOCALE,
    terminal::{BOLD, DIM, GOOD, PLAIN, WARNING, styled},
};

const NAME_WIDTH: usize = 11;
/// As wide as an agent's mark and name.
const INDENT: &str = "              ";

#[derive(Serialize)]
pub struct Machine {
    #[serde(flatten)]
    host: Host,
    agents: Vec<ExaminedAgent>,
    copies: CopyUsage,
    /// How a private copy is made here, if not in the best way.
    #[serde(rename = "copyDetail")]
    copy_detail: Option<String>,
    log: String,
}

#[derive(Serialize)]
struct ExaminedAgent {
    #[serde(flatten)]
    agent: Agent,
    #[serde(flatten)]
    probe: AgentProbe,
}

impl Machine {
    pub fn examine(engine: &Engine, only_agent: Option<&str>) -> Result<Self> {
        Ok(Self {
            agents: examine_agents(engine, only_agent)?,
            host: describe_host(&engine.environment, LOCALE),
            copies: engine.decisions.copy_usage(),
            copy_detail: describe_copying(&engine.home).map(|detail| detail.text(LOCALE)),
            log: path_text(&engine.home.log()),
        })
    }

    pub fn describe(&self) -> String {
        let has_any = self.agents.iter().any(|one| one.agent.path.is_some());
        // A profile is the user's own, and so is a fault in it.
        let is_folded = |one: &&ExaminedAgent| {
            has_any
                && one.agent.path.is_none()
                && one.agent.profile.is_none()
                && one.agent.problem.is_none()
        };
        let (folded, shown): (Vec<_>, Vec<_>) = self.agents.iter().partition(is_folded);
        let mut lines: Vec<String> = shown.into_iter().map(ExaminedAgent::describe).collect();
        if !folded.is_empty() {
            let names: Vec<&str> = folded.iter().map(|one| one.agent.name.as_str()).collect();
            let text = format!(
                "Not installed: {}. `goalpost doctor --agent NAME` says how to get one.",
                names.join(", ")
            );
            lines.push(styled(DIM, &text));
        }
        lines.push(String::new());
        lines.push(describe_boundary(&self.host));
        if let Some(detail) = &self.copy_detail {
            lines.push(format!(
                "{} {}",
                styled(WARNING, "!"),
                styled(PLAIN, detail)
            ));
        }
        let CopyUsage { count, bytes } = self.copies;
        if count > 0 {
            let size = short_size(bytes);
            lines.push(format!(
                "Private copies: {count}, taking {size}. Keep or discard a run to free its copy."
            ));
        }
        lines.push(styled(DIM, &format!("The log is {}", self.log)));
        lines.join("\n")
    }
}

/// A probe can take seconds, so all are made at once.
fn examine_agents(engine: &Engine, only_agent: Option<&str>) -> Result<Vec<ExaminedAgent>> {
    let roster = &engine.settings.roster()?;
    let agents = match only_agent {
        Some(name) => vec![roster.agent(name)?],
        None => roster.all(),
    };
    let mut examined = Vec::new();
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for agent in &agents {
            threads.push(scope.spawn(move || ExaminedAgent {
                agent: roster.describe(agent),
                probe: agent_probe::probe(roster, &agent.name).unwrap_or_default(),
            }));
        }
        for thread in threads {
            examined.push(thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
    });
    if only_agent.is_none() {
        for agent in roster.describe_broken(LOCALE) {
            let probe = AgentProbe::default();
            examined.push(ExaminedAgent { agent, probe });
        }
    }
    Ok(examined)
}

fn describe_boundary(host: &Host) -> String {
    let backend = host.backend.as_deref().unwrap_or_default();
    match &host.detail {
        None => format!(
            "{} The boundary is enforced, by {backend}.",
            styled(GOOD, "✓")
        ),
        Some(caveat) => format!("{} {}", styled(WARNING, "!"), styled(PLAIN, caveat)),
    }
}

impl ExaminedAgent {
    fn describe(&self) -> String {
        let name = styled(BOLD, &format!("{:<NAME_WIDTH$}", self.agent.name));
        if let Some(problem) = &self.agent.problem {
            return format!("{} {name} {}", styled(WARNING, "!"), styled(PLAIN, problem));
        }
        let Some(path) = &self.agent.path else {
            let advice = match &self.agent.install_hint {
                Some(command) => format!("not found; install with `{command}`"),
                None => "not found".to_owned(),
            };
            return format!("{} {name} {}", styled(DIM, "-"), styled(DIM, &advice));
        };
        let facts = styled(PLAIN, &self.facts().join(" · "));
        let skill_folders = self.agent.skill_folders.join(", ");
        let places = styled(DIM, &format!("{path}\n{INDENT}skills: {skill_folders}"));
        format!("{} {name} {facts}\n{INDENT}{places}", styled(GOOD, "✓"))
    }

    fn facts(&self) -> Vec<String> {
        let mut facts = Vec::new();
        facts.extend(self.probe.version.clone());
        match self.probe.signed_in {
            Some(true) => facts.push("signed in".to_owned()),
            Some(false) => {
                let command = self.agent.sign_in_hint.as_deref().unwrap_or_default();
                facts.push(format!("not signed in; run `{command}`"));
            }
            None => {}
        }
        let goal = if self.agent.native_goal {
            "native goal"
        } else {
            "hosted goal"
        };
        facts.push(goal.to_owned());
        if self.agent.family.is_some() && !self.agent.tested {
            facts.push("untested".to_owned());
        }
        facts
    }
}
