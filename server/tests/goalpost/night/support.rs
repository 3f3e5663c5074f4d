//! A project, and a clock that the test puts forward.

use std::{cell::Cell, fs, time::UNIX_EPOCH};

use goalpost_model::{ApiError, run::Run};
use serde_json::{Value, json};

use crate::harness::{
    AcpAction, AcpAgent, Folder, Outcome, World, assert_contains, cli, goal_submission, wait_until,
};

pub const MET: AcpAction = AcpAction::Say("GOAL_STATUS: met");
pub const OVERLOADED: AcpAction = AcpAction::Error(529, "Overloaded");
pub const LIMITED: AcpAction = AcpAction::Error(429, "Rate limit exceeded. Try again in 5 hours.");
pub const NO_CREDIT: AcpAction = AcpAction::Error(402, "Payment required");
pub const HOUR: i64 = 3_600_000;

pub struct Night {
    pub project: Folder,
    pub world: World,
    lead: Cell<i64>,
}

impl Night {
    pub fn new() -> Self {
        let world = World::new();
        let lead_file = world.root.at("lead");
        world.set_variable("GOALPOST_CLOCK_LEAD", lead_file.to_str().unwrap());
        world.set_variable("TZ", "UTC");
        Self {
            project: world.repository("shop"),
            world,
            lead: Cell::new(0),
        }
    }

    pub fn now(&self) -> i64 {
        i64::try_from(UNIX_EPOCH.elapsed().unwrap().as_millis()).unwrap() + self.lead.get()
    }

    pub fn skip_to(&self, time: i64) {
        self.move_clock((time - self.now()).max(0));
    }

    pub fn move_clock(&self, milliseconds: i64) {
        self.lead.set(self.lead.get() + milliseconds);
        let root = &self.world.root;
        root.write("next-lead", self.lead.get().to_string());
        fs::rename(root.at("next-lead"), root.at("lead")).unwrap();
        self.ring();
    }

    /// Has every Goalpost look at the clock and the settings now, and not within a minute.
    pub fn ring(&self) {
        for bell in ["bell/state", "bell/lists"] {
            self.world.goalpost_home.write(bell, "\n");
        }
    }

    /// An agent that fails in these ways, one for each prompt, and then claims the goal.
    pub fn agent_after(&self, failures: &[AcpAction]) -> AcpAgent {
        let mut turns: Vec<&[AcpAction]> = failures.chunks(1).collect();
        turns.push(&[MET]);
        self.world.acp_agent(&turns)
    }

    pub fn submission(&self, agent: &str) -> Value {
        goal_submission(agent, &self.project)
    }

    /// `goalpost ARGS… --project … --json`.
    #[track_caller]
    pub fn exec(&self, args: &[&str]) -> Outcome {
        cli::exec_json(
            &self.world,
            &[args, &["--project", self.project.path_text()]].concat(),
        )
    }

    #[track_caller]
    pub fn goal(&self, agent: &str, flags: &[&str]) -> Outcome {
        self.exec(&[&["goal", "Write the greeting", "--agent", agent], flags].concat())
    }

    #[track_caller]
    pub fn detach(&self, agent: &str, flags: &[&str]) -> Run {
        self.goal(agent, &[flags, &["--detach"]].concat())
            .assert_code(0)
            .json()
    }

    #[track_caller]
    pub fn act(&self, args: &[&str]) -> Run {
        self.exec(&[&["runs"], args].concat()).json()
    }

    #[track_caller]
    pub fn shows(&self, id: &str, holds: impl Fn(&Run) -> bool) -> Run {
        let mut latest = None;
        wait_until("the run is as expected", || {
            let run = latest.insert(self.act(&["show", id]));
            holds(run) || run.status.is_final()
        });
        let run = latest.unwrap();
        assert!(holds(&run), "{run:#?}");
        run
    }
}

#[track_caller]
pub fn assert_refused(outcome: &Outcome, code: &str, cause: &str) {
    let error: ApiError = outcome.json();
    assert_eq!(error.code, code, "{error:#?}");
    assert_ne!(outcome.code, Some(0));
    assert_contains(&error.message, cause);
}

/// A line with which an ACP agent tells its cost.
pub fn charge(dollars: f64) -> String {
    let update = json!({ "sessionUpdate": "usage_update", "cost": { "amount": dollars, "currency": "USD" } });
    json!({ "jsonrpc": "2.0", "method": "session/update", "params": { "update": update } })
        .to_string()
}
