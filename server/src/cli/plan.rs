//! `goalpost plan`.

use std::path::{Path, PathBuf};

use clap::Args;
use goalpost_library::task_list;
use goalpost_model::{Problem, phrase, plan::Split, submission::Submission};
use goalpost_support::{Result, text::path_text};

use super::{
    backlog::{confirm, read_list},
    common::{Common, Exit, LOCALE},
    goal::{GoalOptions, goal_in},
    progress,
    summary::summary,
    tasks::describe_list,
    terminal,
};

#[derive(Args)]
pub struct Plan {
    /// The tasks: Markdown, prd.json or tasks.json; `-` reads them from stdin
    #[arg(required_unless_present = "draft")]
    file: Option<PathBuf>,
    /// Have an agent study the project, and print a plan for this goal
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["file", "dry_run", "keep"])]
    draft: Option<String>,
    /// Do not ask before starting
    #[arg(long, short)]
    yes: bool,
    /// Only show the tasks, their order and their checks
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    options: GoalOptions,
}

impl Plan {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let Some(file) = &self.file else {
            return self.draft(common);
        };
        let (terminal, engine) = (common.terminal(), common.engine()?);
        let attendance = self.options.start.attendance;
        let text = read_list(file)?;
        let mut list = task_list::read_unless_one_goal(&text, Split::Plan, LOCALE)?;
        let submission = Submission {
            split: Some(list.split),
            plan_file: (file != Path::new("-"))
                .then(|| std::path::absolute(file))
                .transpose()?
                .as_deref()
                .map(path_text),
            ..self.options.into_submission(&engine, text)?
        };
        engine.planner.add_commands(
            &mut list,
            submission.agent.as_deref(),
            Some(&submission.project),
            LOCALE,
        )?;

        if self.dry_run {
            terminal.answer(&list, describe_list);
            return Ok(Exit::Success);
        }
        terminal::tell(&describe_list(&list));
        confirm(self.yes, terminal, "Start the plan?")?;
        attendance.see_through(&engine, terminal, || {
            engine.submitter.submit(&submission, None)
        })
    }

    /// Only the plan goes to stdout, so that it can be saved.
    fn draft(self, common: &Common) -> Result<Exit> {
        let (terminal, engine) = (common.terminal(), common.engine()?);
        let attendance = self.options.start.attendance;
        let submission = self
            .options
            .into_submission(&engine, goal_in(self.draft.unwrap_or_default())?)?;
        let submit = || engine.submitter.draft_plan(&submission, None);
        if attendance.detach || terminal.json {
            return attendance.see_through(&engine, terminal, submit);
        }

        let run = progress::follow(&engine, submit)?;
        progress::see_notices_off(&engine);
        let Some(draft) = run.answer.as_deref().filter(|_| run.has_succeeded()) else {
            terminal::tell(&summary(&engine.history, &run));
            return Ok(Exit::Failure);
        };
        terminal::print(&format!("{draft}\n"));
        task_list::read(draft, Some(Split::Plan), LOCALE).map_err(|problem| {
            let message = phrase!("The draft cannot be started as it is. %{fault}")
                .with("fault", problem.message);
            Problem::conflict("draft-invalid", message)
                .hint(phrase!("Correct it, or ask for another."))
        })?;
        Ok(Exit::Success)
    }
}
