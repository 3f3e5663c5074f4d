//! `goalpost goal`: the goal preset, with the defaults of the browser.

use std::io::{self, Read};

use clap::Args;
use goalpost_engine::Engine;
use goalpost_model::{Problem, copy::Workspace, phrase, submission::Submission};
use goalpost_support::{Result, text};

use super::{
    answers::{ANSWER_FILE_BYTES, Setting},
    common::{Common, Exit},
    run::{Splitting, Start, Work, start},
};

const PRESET: &str = "goal";
const FIELD: &str = "goalDescription";

#[derive(Args)]
pub struct Goal {
    /// What should be true when the run ends; `-` reads it from stdin
    #[arg(required_unless_present = "issue")]
    text: Option<String>,

    #[command(flatten)]
    splitting: Splitting,
    #[command(flatten)]
    options: GoalOptions,
}

/// All but the goal.
#[derive(Args)]
pub struct GoalOptions {
    #[command(flatten)]
    setting: Setting,
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    pub start: Start,
}

impl GoalOptions {
    pub fn into_submission(self, engine: &Engine, goal: String) -> Result<Submission> {
        let mut submission = self
            .work
            .added_to(self.setting.into_submission(PRESET.to_owned())?)?;
        if submission.workspace.is_none() && !engine.projects.sets_workspace(&submission.project) {
            submission.workspace = Some(Workspace::Copy);
        }
        submission.push_value(FIELD, goal);
        self.start.added_to(engine, submission)
    }
}

impl Goal {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let attendance = self.options.start.attendance;
        let engine = common.engine()?;
        let submission = self.into_submission(&engine)?;
        start(&engine, common.terminal(), attendance, submission)
    }

    pub fn into_submission(self, engine: &Engine) -> Result<Submission> {
        let goal = self.text.map(goal_in).transpose()?.unwrap_or_default();
        self.splitting
            .added_to(engine, self.options.into_submission(engine, goal)?)
    }
}

pub fn goal_in(typed: String) -> Result<String> {
    let goal = if typed == "-" { read_stdin()? } else { typed };
    if goal.trim().is_empty() {
        return Err(
            Problem::bad_input("goal-missing", phrase!("The goal is empty."))
                .hint(phrase!("Say what should be true when the run ends.")),
        );
    }
    Ok(goal)
}

pub fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin()
        .take(ANSWER_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > ANSWER_FILE_BYTES {
        return Err(Problem::too_large(phrase!(
            "The goal is over the limit of 1 MiB."
        )));
    }
    text::decode(&bytes).ok_or_else(|| {
        Problem::bad_input("file-unreadable", phrase!("The goal is not UTF-8 text."))
    })
}
