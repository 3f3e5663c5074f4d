//! Works on a run in this process, and shows its progress in the terminal.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, TrySendError},
    },
    thread,
};

use clap::Args;
use goalpost_engine::{
    Engine,
    bell::Topic,
    history::{History, Window},
    scheduler::{Endings, Parting, Role},
    submit::Accepted,
};
use goalpost_model::{
    Problem,
    event::EventBody,
    evidence::LookKind,
    inbox::Shelf,
    run::{Run, Status},
};
use goalpost_support::{Result, RunId};

use super::{
    common::{Exit, LOCALE},
    evidence, signals,
    summary::{next_time, summary},
    terminal::{self, BAD, BOLD, DIM, GOOD, PLAIN, Terminal, WARNING, styled},
};

const EVENTS_PER_PAGE: usize = 200;
const LINE_CHARACTERS: usize = 160;
const FAILURE_LINES: usize = 12;

/// A reason to look at the runs again.
pub enum News {
    MayHaveEvents,
    /// All have ended.
    Ended(Result<Vec<Run>>),
}

#[derive(Args, Clone, Copy)]
pub struct Attendance {
    /// Return at once, and leave the work to a Goalpost in the background
    #[arg(long)]
    pub detach: bool,
}

impl Attendance {
    /// Prints the run that `submit` starts: at once, or at its end.
    pub fn see_through(
        self,
        engine: &Arc<Engine>,
        terminal: Terminal,
        submit: impl FnOnce() -> Result<Accepted>,
    ) -> Result<Exit> {
        if !self.detach {
            let run = follow(engine, submit)?;
            if !run.status.is_final() {
                return Ok(leave(engine, terminal, &run));
            }
            let exit = conclude(engine, terminal, &run);
            see_notices_off(engine);
            return Ok(exit);
        }
        let run = with_tasks(engine, submit()?.run(LOCALE));
        engine.scheduler.detach()?;
        Ok(leave(engine, terminal, &run))
    }
}

fn leave(engine: &Engine, terminal: Terminal, run: &Run) -> Exit {
    terminal.answer(run, |run| {
        let advice = format!(
            "You can close this terminal. `goalpost runs wait {}` follows the run.",
            run.id
        );
        format!("{}\n{advice}", summary(&engine.history, run))
    });
    Exit::Success
}

/// Owns the run that `submit` starts, until its end. Ctrl-C interrupts it. A plan that was under way
/// already is left to the Goalpost that has it.
pub fn follow(engine: &Arc<Engine>, submit: impl FnOnce() -> Result<Accepted>) -> Result<Run> {
    let endings = start_working(engine)?;
    let accepted = submit()?;
    let id = accepted.id();
    if accepted.was_under_way {
        return engine.history.run(id, LOCALE);
    }
    terminal::tell(&styled(DIM, &format!("Run {id}")));
    if let Some(notice) = later_start(&accepted.run(LOCALE)) {
        terminal::tell(&styled(DIM, &notice));
    }

    let inbox = listen_for_news(engine, endings, vec![id.clone()]);
    let mut last_shown = show_events_after(&engine.history, id, accepted.earlier_events);
    let mut runs = loop {
        let news = inbox.recv().map_err(Problem::internal)?;
        last_shown = show_events_after(&engine.history, id, last_shown);
        if let News::Ended(ending) = news {
            break ending?;
        }
    };
    Ok(with_tasks(engine, runs.remove(0)))
}

fn with_tasks(engine: &Engine, run: Run) -> Run {
    let stored = run
        .task_counts
        .and_then(|_| engine.history.run(&run.id.as_str().into(), LOCALE).ok());
    Run {
        tasks: stored.map(|stored| stored.tasks).unwrap_or_default(),
        ..run
    }
}

/// From now on this process works on the runs that it submits.
pub fn start_working(engine: &Arc<Engine>) -> Result<Endings> {
    shut_down_on_signal(Arc::clone(engine))?;
    engine.scheduler.start(Role::Command)?;
    Ok(engine.scheduler.endings())
}

pub fn see_notices_off(engine: &Engine) {
    if let Err(problem) = engine.scheduler.see_notices_off() {
        tracing::info!(%problem, "the notifications wait for the next Goalpost");
    }
}

fn later_start(run: &Run) -> Option<String> {
    let reason = run
        .reason
        .as_ref()
        .filter(|_| run.shelf == Shelf::Scheduled)?;
    let time = next_time(run).unwrap_or_default();
    Some(format!(
        "{reason} {time}\nKeep this terminal open, or start the run with --detach."
    ))
}

/// Waits for the end of a run that another process owns. Ctrl-C leaves it working.
pub fn watch(engine: &Engine, terminal: Terminal, id: &RunId) -> Result<Exit> {
    // It hears the other processes, and notices if the owner dies.
    engine.scheduler.start(Role::Command)?;
    Ok(conclude(engine, terminal, &show_until_end(engine, id)?))
}

/// Shows what a run's transcript gains from now on. The scheduler has been started.
pub fn show_until_end(engine: &Engine, id: &RunId) -> Result<Run> {
    let (sender, rings) = mpsc::sync_channel(1);
    engine.bell.wake_on(Topic::ALL, sender);
    let mut last_shown = last_event(&engine.history, id)?;
    loop {
        let run = engine.history.run(id, LOCALE)?;
        last_shown = show_events_after(&engine.history, id, last_shown);
        if run.status.is_final() {
            return Ok(run);
        }
        engine.scheduler.revive(id)?;
        rings.recv().map_err(Problem::internal)?;
    }
}

/// Shows what a run's transcript gains while `work` is done, such as the check before a keep.
pub fn show_during<T: Send>(
    engine: &Engine,
    id: &RunId,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let mut last_shown = last_event(&engine.history, id)?;
    let (sender, rings) = mpsc::sync_channel(1);
    engine.bell.wake_on(&[Topic::Output], sender.clone());
    let (finish, finished) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            let _ = finish.send(catch_unwind(AssertUnwindSafe(work)));
            let _ = sender.try_send(());
        });
        loop {
            let _ = rings.recv();
            let outcome = finished.try_recv();
            last_shown = show_events_after(&engine.history, id, last_shown);
            if let Ok(outcome) = outcome {
                return outcome.unwrap_or_else(|panic| resume_unwind(panic));
            }
        }
    })
}

pub fn last_event(history: &History, id: &RunId) -> Result<u64> {
    let (transcript, _) = history.events(id, Window::After(0), 0, LOCALE)?;
    Ok(transcript.last)
}

pub fn conclude(engine: &Engine, terminal: Terminal, run: &Run) -> Exit {
    terminal.answer(run, |run| format!("\n{}", summary(&engine.history, run)));
    Exit::success_if(run.has_succeeded())
}

fn shut_down_on_signal(engine: Arc<Engine>) -> Result<()> {
    signals::when_asked_to_stop(move |_| {
        engine.scheduler.shut_down(Parting::Interrupt);
        engine.library.discard_staged();
    })
}

pub fn listen_for_news(engine: &Engine, endings: Endings, ids: Vec<RunId>) -> Receiver<News> {
    // One unread ring is as good as many.
    let (sender, inbox) = mpsc::sync_channel(1);
    let ring_sender = sender.clone();
    engine.bell.listen(move |_| {
        let sent = ring_sender.try_send(News::MayHaveEvents);
        !matches!(sent, Err(TrySendError::Disconnected(_)))
    });
    thread::spawn(move || {
        let ending = endings.wait_for(&ids, LOCALE);
        let _ = sender.send(News::Ended(ending));
    });
    inbox
}

/// Returns the number of the last event shown. Events that cannot be read do not stop the run.
pub fn show_events_after(history: &History, id: &RunId, mut last_shown: u64) -> u64 {
    while let Ok(page) = history.transcript(id, Window::After(last_shown), EVENTS_PER_PAGE, LOCALE)
        && !page.events.is_empty()
    {
        for event in &page.events {
            if let Some(text) = describe(&event.body) {
                terminal::tell(&text);
            }
            last_shown = event.seq;
        }
    }
    last_shown
}

/// None for an event that the terminal leaves out.
fn describe(event: &EventBody) -> Option<String> {
    let text = match event {
        EventBody::Status {
            status: Status::Waiting,
            text,
        }
        | EventBody::Notice {
            text,
            warning: true,
        } => styled(WARNING, &format!("! {text}")),
        EventBody::Notice { text, .. } => styled(DIM, text),
        EventBody::Step { number, of, text } => {
            styled(BOLD, &format!("\nStep {number} of {of}: {text}"))
        }
        EventBody::Round { number } => styled(BOLD, &format!("\nRound {number}")),
        EventBody::User {
            text,
            arrival: Some(_),
            ..
        } => styled(BOLD, &format!("> {text}")),
        EventBody::Message { text } => styled(PLAIN, text),
        EventBody::ToolCall { name, text, .. } => {
            styled(DIM, &format!("→ {name}  {}", first_line(text)))
        }
        EventBody::ToolResult {
            output,
            failed: true,
            ..
        } => styled(DIM, &format!("  failed: {}", first_line(output))),
        EventBody::Output { text } => styled(DIM, &first_line(text)),
        EventBody::Check {
            look,
            passed,
            output,
            ..
        } => {
            let mut lines = vec![match look {
                Some(look) => evidence::result_line(*look, *passed),
                None if *passed => styled(GOOD, "✓ The check passed."),
                None => styled(BAD, "✗ The check failed."),
            }];
            if !passed && !look.is_some_and(LookKind::is_meant_to_fail) {
                lines.extend(evidence::last_lines(output, FAILURE_LINES));
            }
            lines.join("\n")
        }
        _ => return None,
    };
    Some(text)
}

fn first_line(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    line.chars().take(LINE_CHARACTERS).collect()
}
