//! `goalpost backlog`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::Args;
use goalpost_engine::{Engine, submit::Accepted};
use goalpost_library::backlog;
use goalpost_model::{
    Problem,
    backlog::{Backlog as List, BacklogOrder, BacklogRuns},
    phrase,
    run::{Run, dollars},
};
use goalpost_support::{Result, RunId, text};

use super::{
    answers::ANSWER_FILE_BYTES,
    board::Board,
    common::{Common, Exit, LOCALE},
    goal::{GoalOptions, read_stdin},
    progress::{self, News},
    summary::{agents, next_time, standing},
    terminal::{self, BOLD, DIM, PLAIN, styled},
};

#[derive(Args)]
pub struct Backlog {
    /// A Markdown list with a goal per item; ticked ones are left out; `-` reads it from stdin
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
        let list = backlog::read(&read_list(&self.file)?)?;
        if self.dry_run {
            terminal.answer(&list, describe_list);
            return Ok(Exit::Success);
        }
        terminal::tell(&describe_list(&list));
        let engine = common.engine()?;
        let detach = self.options.start.attendance.detach;
        let order = BacklogOrder {
            goals: list.goals,
            submission: self.options.into_submission(&engine)?,
        };
        if !self.yes && !terminal.json && terminal::ask("Start a run for each?") == Some(false) {
            return Err(Problem::conflict(
                "not-confirmed",
                phrase!("Nothing was started."),
            ));
        }

        let runs = if detach {
            let accepted = engine.submitter.submit_backlog(&order, None)?;
            engine.scheduler.detach()?;
            accepted.iter().map(|run| run.run(LOCALE)).collect()
        } else {
            work_through(&engine, &order)?
        };
        let has_succeeded = detach || runs.iter().all(Run::has_succeeded);
        terminal.answer(&BacklogRuns { runs }, |all| describe_runs(&all.runs));
        if !detach {
            progress::see_notices_off(&engine);
        }
        Ok(Exit::success_if(has_succeeded))
    }
}

fn read_list(file: &Path) -> Result<String> {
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

fn describe_list(list: &List) -> String {
    let mut lines = Vec::new();
    for (number, goal) in (1..).zip(&list.goals) {
        let (title, more) = goal.split_once('\n').unwrap_or((goal, ""));
        lines.push(styled(PLAIN, &format!("{number:>3}. {title}")));
        lines.extend(
            more.lines()
                .map(|line| styled(DIM, &format!("     {line}"))),
        );
    }
    if list.ticked > 0 {
        lines.push(styled(
            DIM,
            &format!("Left out, since they are ticked: {}", list.ticked),
        ));
    }
    lines.join("\n")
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
