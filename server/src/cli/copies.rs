//! `goalpost runs keep`, `discard` and `shell`.

use std::env;

use clap::Args;
use goalpost_engine::Engine;
use goalpost_model::{
    ApiError, Problem,
    copy::{KeepAs, KeepRequest},
    phrase,
    run::Run,
};
use goalpost_support::{Result, RunId};
use serde::Serialize;

use super::{
    common::{Exit, LOCALE},
    named_run::{NamedRun, ProjectOfLast},
    progress,
    terminal::{self, BAD, DIM, GOOD, PLAIN, Terminal, WARNING, styled},
};

/// A shell reports a signal as this plus its number.
const SIGNAL_BASE: i32 = 128;

#[derive(Args)]
pub struct Keep {
    /// Runs, which are kept one on top of the other; the start of an id or `last` will do
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// In your working tree, as commits on a branch of yours, on a new branch, or as a pull request
    /// [default: as it was kept before; else files, or branch with --branch]
    #[arg(long = "as", value_name = "files|commit|branch|pr", value_parser = way_to_keep)]
    way: Option<KeepAs>,
    /// The branch [default: for commits the one that is checked out, else one named after the goal]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Do not run the done-when command on what is kept
    #[arg(long)]
    unchecked: bool,
    #[command(flatten)]
    project: ProjectOfLast,
}

pub fn way_to_keep(name: &str) -> Result<KeepAs, &'static str> {
    KeepAs::parse(name).ok_or("it is files, commit, branch or pr")
}

#[derive(Args)]
pub struct Shell {
    #[command(flatten)]
    run: NamedRun,
    /// A command to run there [default: your shell]
    #[arg(last = true)]
    command: Vec<String>,
}

/// The result of keeping several runs.
#[derive(Default, Serialize)]
struct Several {
    /// All of them, kept or not.
    runs: Vec<Run>,
    refusals: Vec<Refusal>,
}

#[derive(Serialize)]
struct Refusal {
    id: String,
    #[serde(flatten)]
    error: ApiError,
}

impl Keep {
    pub fn carry_out(self, engine: &Engine, terminal: Terminal) -> Result<Exit> {
        let way = self.way.or(self.branch.as_ref().map(|_| KeepAs::Branch));
        let request = KeepRequest {
            way,
            branch: self.branch,
            unchecked: self.unchecked,
        };
        let keep = |id: &RunId| {
            let way = way.unwrap_or(engine.history.run(id, LOCALE)?.next_keep);
            let run =
                progress::show_during(engine, id, || engine.decisions.keep(id, &request, LOCALE))?;
            Ok::<_, Problem>((run, way))
        };
        if let [typed] = self.ids.as_slice() {
            let (run, way) = keep(&self.project.find(engine, typed)?)?;
            terminal.answer(&run, |run| describe_kept(run, way));
            return Ok(Exit::Success);
        }
        if request.branch.is_some() && way != Some(KeepAs::Commit) {
            let message = phrase!("Each run needs a branch of its own.");
            return Err(Problem::bad_input("request-invalid", message)
                .hint(phrase!("Leave --branch out, or add --as commit.")));
        }

        let mut several = Several::default();
        for typed in self.ids {
            let found = self.project.find(engine, &typed);
            let kept = found.clone().and_then(|id| keep(&id));
            match kept {
                Ok((run, way)) => {
                    terminal::tell(&describe_kept(&run, way));
                    several.runs.push(run);
                }
                Err(problem) => several.add_refusal(engine, found.ok(), typed, &problem),
            }
        }
        terminal.answer(&several, Several::describe);
        Ok(Exit::success_if(several.refusals.is_empty()))
    }
}

impl Several {
    fn add_refusal(
        &mut self,
        engine: &Engine,
        found: Option<RunId>,
        typed: String,
        problem: &Problem,
    ) {
        let run = found.and_then(|id| engine.history.run(&id, LOCALE).ok());
        let id = run.as_ref().map_or(typed, |run| run.id.clone());
        let title = run.as_ref().map_or("", |run| &run.title);
        terminal::tell(&format!(
            "{} {}",
            styled(BAD, "✗"),
            styled(PLAIN, &format!("{id}  {title}"))
        ));
        Terminal { json: false }.refuse(problem);
        self.runs.extend(run);
        let error = problem.localize(LOCALE);
        self.refusals.push(Refusal { id, error });
    }

    fn describe(&self) -> String {
        if self.refusals.is_empty() {
            return format!("All {} were kept.", self.runs.len());
        }
        let ids: Vec<&str> = self
            .refusals
            .iter()
            .map(|refusal| refusal.id.as_str())
            .collect();
        styled(PLAIN, &format!("Not kept: {}", ids.join(" ")))
    }
}

fn describe_kept(run: &Run, way: KeepAs) -> String {
    let branch = run.branch.as_deref().unwrap_or_default();
    let result = match (way, &run.pull_request_url) {
        (KeepAs::Files, _) if run.can_undo => {
            format!(
                "Kept in your working tree. `goalpost runs undo {}` takes it out again.",
                run.id
            )
        }
        (KeepAs::Files, _) => "Your working tree already had these changes.".to_owned(),
        (KeepAs::Pr, Some(url)) if !run.warnings.concat().contains(url) => {
            format!("Kept on the branch {branch}: {url}")
        }
        (KeepAs::Commit, _) if branch.is_empty() => {
            "Committed with the run that builds on it.".to_owned()
        }
        (KeepAs::Commit, _) => format!("Committed on {branch}."),
        (KeepAs::Branch | KeepAs::Pr, _) => format!("Kept on the branch {branch}."),
    };
    let mut lines = vec![
        format!(
            "{} {}",
            styled(GOOD, "✓"),
            styled(PLAIN, &format!("{}  {}", run.id, run.title))
        ),
        styled(PLAIN, &result),
    ];
    for warning in &run.warnings {
        lines.push(styled(WARNING, &format!("! {warning}")));
    }
    lines.join("\n")
}

pub fn discard(engine: &Engine, terminal: Terminal, id: &RunId) -> Result<Exit> {
    let run = engine.decisions.discard(id, LOCALE)?;
    terminal.answer(&run, |_| {
        format!("Discarded. `goalpost runs diff {id}` still shows its changes.")
    });
    Ok(Exit::Success)
}

impl Shell {
    /// The exit code is the command's own.
    pub fn carry_out(self, engine: &Engine) -> Result<Exit> {
        let id = self.run.find(engine)?;
        let mut words = self.command;
        let is_interactive = words.is_empty();
        if is_interactive {
            words.push(env::var("SHELL").unwrap_or_else(|_| "/bin/sh".to_owned()));
            terminal::tell(&styled(
                DIM,
                &format!("This is the workspace of run {id}. `exit` leaves it."),
            ));
        }
        let ending = engine.decisions.shell(&id, &words)?;
        if is_interactive {
            terminal::tell(&styled(
                DIM,
                &format!("You have left the workspace of run {id}."),
            ));
        }
        if ending.has_changed_copy {
            let news = format!(
                "! What you changed is now part of the run. `goalpost runs diff {id}` shows it."
            );
            terminal::tell(&styled(WARNING, &news));
        }
        let code = match ending.exit {
            goalpost_sandbox::Exit::Code(code) => code,
            goalpost_sandbox::Exit::Signal(signal) => SIGNAL_BASE + signal,
            goalpost_sandbox::Exit::Unknown => return Ok(Exit::Failure),
        };
        Ok(u8::try_from(code).map_or(Exit::Failure, Exit::OfProgram))
    }
}
