//! `goalpost backlog`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;
use goalpost_engine::{Engine, submit::Accepted};
use goalpost_library::task_list;
use goalpost_model::{
    Problem,
    backlog::{BacklogOrder, BacklogRuns},
    phrase,
    plan::Split,
    run::{Run, dollars},
};
use goalpost_support::{Result, RunId, text};

use super::{
    answers::ANSWER_FILE_BYTES,
    board::Board,
    common::{Common, Exit, LOCALE},
    goal::{GoalOptions, read_stdin},
    progress::{self, Attendance, News},
    summary::{agents, next_time, standing},
    tasks::describe_list,
    terminal::{self, BOLD, PLAIN, Terminal, styled},
};

#[derive(Args)]
pub struct Backlog {
    /// A list with a goal per item, in any form that `plan` reads; ticked ones are left out; `-` reads it from stdin
    file: PathBuf,
    /// Do not ask before starting
    #[arg(long, short)]
    yes: bool,
    /// Only show the goals
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    options: GoalOptions,
}

impl Backlog {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let terminal = common.terminal();
        let text = read_list(&self.file)?;
        let list = task_list::read_unless_one_goal(&text, Split::Runs, LOCALE)?;
        if self.dry_run {
            terminal.answer(&task_list::backlog_of(&list), |_| describe_list(&list));
            return Ok(Exit::Success);
        }
        terminal::tell(&describe_list(&list));

        let engine = common.engine()?;
        let attendance = self.options.start.attendance;
        let submission = self.options.into_submission(&engine, text)?;
        confirm(self.yes, terminal, "Start a run for each?")?;
        let goals = (list.split == Split::One).then(|| task_list::backlog_of(&list).goals);
        start_each(
            &engine,
            terminal,
            attendance,
            &BacklogOrder { goals, submission },
        )
    }
}

pub fn confirm(is_given: bool, terminal: Terminal, question: &str) -> Result<()> {
    if !is_given && !terminal.json && terminal::ask(question) == Some(false) {
        return Err(Problem::conflict(
            "not-confirmed",
            phrase!("Nothing was started."),
        ));
    }
    Ok(())
}

pub fn start_each(
    engine: &Arc<Engine>,
    terminal: Terminal,
    attendance: Attendance,
    order: &BacklogOrder,
) -> Result<Exit> {
    let detach = attendance.detach;
    let runs = if detach {
        let accepted = engine.submitter.submit_backlog(order, None)?;
        engine.scheduler.detach()?;
        accepted.iter().map(|run| run.run(LOCALE)).collect()
    } else {
        work_through(engine, order)?
    };

    let has_succeeded = detach || runs.iter().all(Run::has_succeeded);
    terminal.answer(&BacklogRuns { runs }, |all| describe_runs(&all.runs));
    if !detach {
        progress::see_notices_off(engine);
    }
    Ok(Exit::success_if(has_succeeded))
}

pub fn read_list(file: &Path) -> Result<String> {
    if file == Path::new("-") {
        return read_stdin();
    }
    text::read_within(file, ANSWER_FILE_BYTES, |path| {
        phrase!("%{path} is over the limit of 4 MiB.", path)
    })
}

/// Gives the runs once all have ended. Ctrl-C interrupts them.
fn work_through(engine: &Arc<Engine>, order: &BacklogOrder) -> Result<Vec<Run>> {
    let endings = progress::start_working(engine)?;
    let position = engine.history.present_position()?;
    let accepted = engine.submitter.submit_backlog(order, None)?;
    let ids: Vec<RunId> = accepted.iter().map(Accepted::id).cloned().collect();
    let mut board = Board::new(
        &engine.history,
        position,
        accepted.iter().map(|run| run.run(LOCALE)),
    );
    let inbox = progress::listen_for_news(engine, endings, ids);
    loop {
        board.catch_up();
        if let News::Ended(runs) = inbox.recv().map_err(Problem::internal)? {
            board.catch_up();
            return runs;
        }
    }
}

fn describe_runs(runs: &[Run]) -> String {
    let heading = ["ID", "STATUS", "AGENT", "FILES", "COST", "GOAL"];
    let row = |run: &Run| {
        [
            run.id.clone(),
            standing(run),
            agents(run),
            run.changed_count.to_string(),
            run.usage.cost_usd.map(dollars).unwrap_or_default(),
            run.title.clone(),
        ]
    };
    let mut lines = vec![
        String::new(),
        terminal::table(heading, runs.iter().map(row)),
        String::new(),
    ];
    for run in runs
        .iter()
        .filter(|run| run.status.is_final() && !run.has_succeeded())
    {
        let reason = run.reason.as_deref().unwrap_or_default();
        lines.push(format!(
            "{}  {}",
            styled(BOLD, &run.id),
            styled(PLAIN, reason)
        ));
    }
    let proven = runs.iter().filter(|run| run.is_proven_and_pending());
    let proven: Vec<&str> = proven.map(|run| run.id.as_str()).collect();
    if !proven.is_empty() {
        lines.push(format!(
            "To keep the proven ones: goalpost runs keep {}",
            proven.join(" ")
        ));
    }
    if let Some(unfinished) = runs.iter().find(|run| !run.status.is_final()) {
        lines.extend(next_time(unfinished));
        lines.push(
            "You can close this terminal. `goalpost runs list` shows how they stand.".to_owned(),
        );
    }
    lines.join("\n")
}
