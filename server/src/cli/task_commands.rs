//! `goalpost runs skip`, `accept` and `edit`.

use std::sync::Arc;

use clap::{Args, Subcommand};
use goalpost_engine::Engine;
use goalpost_model::plan::TaskEdit;
use goalpost_support::Result;

use super::{
    common::Exit, goal::goal_in, named_run::NamedRun, progress::Attendance, terminal::Terminal,
};

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Let a plan go on without one of its tasks
    Skip(Task),
    /// Let a plan go on with a task that is doubtful or has changed tests
    Accept(Task),
    /// Give a plan's task another goal or other checks, and let the plan go on
    Edit {
        #[command(flatten)]
        task: Task,
        /// The new goal; `-` reads it from stdin
        #[arg(required_unless_present = "done_when")]
        goal: Option<String>,
        /// Replace the task's own checks; repeatable
        #[arg(long, value_name = "CMD")]
        done_when: Option<Vec<String>>,
    },
}

#[derive(Args)]
pub struct Task {
    #[command(flatten)]
    run: NamedRun,
    #[command(flatten)]
    attendance: Attendance,
}

impl TaskCommand {
    pub fn carry_out(self, engine: &Arc<Engine>, terminal: Terminal) -> Result<Exit> {
        let (Self::Skip(task) | Self::Accept(task) | Self::Edit { task, .. }) = &self;
        let (id, attendance, desk) = (task.run.find(engine)?, task.attendance, &engine.task_desk);
        attendance.see_through(engine, terminal, || match self {
            Self::Skip(_) => desk.skip(&id),
            Self::Accept(_) => desk.accept(&id),
            Self::Edit {
                goal, done_when, ..
            } => {
                let goal = goal.map(goal_in).transpose()?;
                desk.edit(
                    &id,
                    &TaskEdit {
                        goal,
                        checks: done_when,
                    },
                )
            }
        })
    }
}
