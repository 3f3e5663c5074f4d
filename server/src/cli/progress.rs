//! Shows a run's progress in the terminal, and how it ended.

use std::{
    sync::{Arc, mpsc},
    thread,
};

use goalpost_engine::{
    Engine, Result,
    runs::{Accepted, Window},
};
use goalpost_model::{
    Problem,
    event::EventBody,
    run::{Run, Status, dollars, path_in_project, short_duration},
};

use super::{
    Exit, LOCALE, serve,
    terminal::{self, BAD, BOLD, DIM, GOOD, PLAIN, Terminal, WARNING, styled},
};

const MOST_FILES_SHOWN: usize = 30;
const LINE_CHARACTERS: usize = 160;

/// Owns the run that `accept` starts, until its end. Ctrl-C interrupts it.
pub fn follow(
    engine: &Arc<Engine>,
    terminal: Terminal,
    accept: impl FnOnce() -> Result<Accepted>,
) -> Result<Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let (closing, asked_to_close) = (
        Arc::clone(engine),
        runtime.block_on(async { serve::asked_to_close() })?,
    );
    thread::spawn(move || {
        runtime.block_on(asked_to_close);
        closing.shut_down();
    });
    engine.supervise(false)?;
    let accepted = accept()?;
    let (id, mut seen) = (accepted.run(LOCALE).id, accepted.earlier_events);
    terminal::tell(&styled(DIM, &format!("Run {id}")));

    // True once the run has ended. One unread ring is as good as many.
    let (sender, rings) = mpsc::sync_channel(1);
    let ended = sender.clone();
    engine.bell.listen(move |_| {
        !matches!(
            sender.try_send(false),
            Err(mpsc::TrySendError::Disconnected(_))
        )
    });
    let waiter = thread::spawn(move || (accepted.wait(LOCALE), ended.send(true)).0);
    for has_ended in rings {
        while let Ok((page, _)) = engine.events(&id, Window::After(seen), 200, LOCALE)
            && let Some(last) = page.events.last()
        {
            seen = last.seq;
            page.events
                .iter()
                .filter_map(|event| line(&event.body))
                .for_each(|line| terminal::tell(&line));
        }
        if has_ended {
            break;
        }
    }
    let run = waiter
        .join()
        .map_err(|_| Problem::internal("the run's thread panicked"))?;
    terminal.answer(&run, |run| format!("\n{}", summary(run)));
    Ok(if run.status.is_success() {
        Exit::Success
    } else {
        Exit::Failure
    })
}

fn first_line(text: &str) -> String {
    text.lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(LINE_CHARACTERS)
        .collect()
}

fn line(body: &EventBody) -> Option<String> {
    Some(match body {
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
        EventBody::Check { passed: true, .. } => styled(GOOD, "✓ The check passed."),
        EventBody::Check { output, .. } => {
            format!(
                "{}\n{}",
                styled(BAD, "✗ The check failed."),
                styled(DIM, goalpost_engine::text::tail(output, 800))
            )
        }
        _ => return None,
    })
}

pub fn summary(run: &Run) -> String {
    let style = match run.status {
        Status::Verified => GOOD,
        Status::Failed => BAD,
        Status::Stopped | Status::Interrupted | Status::Waiting => WARNING,
        _ => BOLD,
    };
    let mut facts = vec![
        run.agent.clone(),
        format!(
            "{} round{}",
            run.rounds,
            if run.rounds == 1 { "" } else { "s" }
        ),
        short_duration(run.elapsed_ms).to_string(),
    ];
    facts.extend((run.usage.input_tokens > 0).then(|| {
        format!(
            "{} tokens in, {} out",
            run.usage.input_tokens, run.usage.output_tokens
        )
    }));
    facts.extend(run.usage.cost_usd.map(dollars));
    let mut lines = vec![format!(
        "{} {}",
        styled(style, run.status.name()),
        styled(PLAIN, run.reason.as_deref().unwrap_or_default())
    )];
    lines.extend(run.detail.iter().map(|detail| styled(DIM, detail)));
    lines.extend(
        run.warnings
            .iter()
            .map(|warning| styled(WARNING, &format!("! {warning}"))),
    );
    lines.extend(
        run.hint
            .iter()
            .map(|hint| format!("{} {}", styled(BOLD, "hint:"), styled(PLAIN, hint))),
    );
    lines.push(styled(
        DIM,
        &format!("{}  {}\n{}", run.id, run.title, facts.join(" · ")),
    ));
    for (title, files) in [
        (
            if run.undone {
                "Changed, then undone:"
            } else {
                "Changed:"
            },
            &run.changed_files,
        ),
        ("Changed in read-only repositories:", &run.trespasses),
    ] {
        lines.extend((!files.is_empty()).then(|| styled(BOLD, title)));
        lines.extend(files.iter().take(MOST_FILES_SHOWN).map(|file| {
            styled(
                PLAIN,
                &format!("  {}", path_in_project(&file.repository, &file.path)),
            )
        }));
        lines.extend(
            (files.len() > MOST_FILES_SHOWN)
                .then(|| format!("  and {} more", files.len() - MOST_FILES_SHOWN)),
        );
    }
    lines.join("\n")
}
