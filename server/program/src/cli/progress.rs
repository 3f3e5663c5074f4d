//! Works on a run in this process, and shows its progress in the terminal.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, TrySendError},
    },
    thread,
};

use goalpost_engine::{
    Engine,
    bell::Topic,
    history::{History, Window},
    scheduler::{Endings, Role},
    submit::Accepted,
};
use goalpost_model::{
    Problem,
    event::EventBody,
    evidence::LookKind,
    run::{Run, Status},
};
use goalpost_support::{Result, RunId};

use super::{
    common::{Exit, LOCALE},
    evidence, signals,
    summary::summary,
    terminal::{self, BAD, BOLD, DIM, GOOD, PLAIN, Terminal, WARNING, styled},
};

const EVENTS_PER_PAGE: usize = 200;
const LINE_CHARACTERS: usize = 160;
const FAILURE_LINES: usize = 12;

/// A reason to look at the run again.
enum News {
    MayHaveEvents,
    Ended(Box<Result<Run>>),
}

/// Owns the run that `submit` starts, until its end. Ctrl-C interrupts it.
pub fn follow(
    engine: &Arc<Engine>,
    terminal: Terminal,
    submit: impl FnOnce() -> Result<Accepted>,
) -> Result<Exit> {
    shut_down_on_signal(Arc::clone(engine))?;
    engine.scheduler.start(Role::Command)?;
    let endings = engine.scheduler.endings();
    let accepted = submit()?;
    let id = accepted.id();
    terminal::tell(&styled(DIM, &format!("Run {id}")));

    let inbox = listen_for_news(engine, endings, id.clone());
    let mut last_shown = show_events_after(&engine.history, id, accepted.earlier_events);
    let run = loop {
        let news = inbox.recv().map_err(Problem::internal)?;
        last_shown = show_events_after(&engine.history, id, last_shown);
        if let News::Ended(ending) = news {
            break (*ending)?;
        }
    };
    Ok(conclude(engine, terminal, &run))
}

/// Waits for the end of a run that another process owns. Ctrl-C leaves it working.
pub fn watch(engine: &Engine, terminal: Terminal, id: &RunId) -> Result<Exit> {
    let (sender, rings) = mpsc::sync_channel(1);
    engine.bell.wake_on(Topic::ALL, sender);
    // It hears the other processes, and notices if the owner dies.
    engine.scheduler.start(Role::Command)?;
    let mut last_shown = last_event(&engine.history, id)?;
    loop {
        let run = engine.history.run(id, LOCALE)?;
        last_shown = show_events_after(&engine.history, id, last_shown);
        if run.status.is_final() {
            return Ok(conclude(engine, terminal, &run));
        }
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

fn last_event(history: &History, id: &RunId) -> Result<u64> {
    let (transcript, _) = history.events(id, Window::After(0), 0, LOCALE)?;
    Ok(transcript.last)
}

fn conclude(engine: &Engine, terminal: Terminal, run: &Run) -> Exit {
    terminal.answer(run, |run| format!("\n{}", summary(&engine.history, run)));
    Exit::success_if(run.status.is_success())
}

fn shut_down_on_signal(engine: Arc<Engine>) -> Result<()> {
    signals::when_asked_to_stop(move || {
        engine.scheduler.shut_down();
        engine.library.discard_staged();
    })
}

fn listen_for_news(engine: &Engine, endings: Endings, id: RunId) -> Receiver<News> {
    // One unread ring is as good as many.
    let (sender, inbox) = mpsc::sync_channel(1);
    let ring_sender = sender.clone();
    engine.bell.listen(move |_| {
        let sent = ring_sender.try_send(News::MayHaveEvents);
        !matches!(sent, Err(TrySendError::Disconnected(_)))
    });
    thread::spawn(move || {
        let ending = endings.wait_for(&id, LOCALE);
        let _ = sender.send(News::Ended(Box::new(ending)));
    });
    inbox
}

/// Returns the number of the last event shown. Events that cannot be read do not stop the run.
fn show_events_after(history: &History, id: &RunId, mut last_shown: u64) -> u64 {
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
