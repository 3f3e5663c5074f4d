//! A run in a few lines: how it stands, what it cost and what it changed.

use goalpost_model::run::{ChangedFile, Run, Status, dollars, path_in_project, short_duration};

use super::terminal::{BAD, BOLD, DIM, GOOD, PLAIN, WARNING, styled};

const MOST_FILES_SHOWN: usize = 30;

pub fn summary(run: &Run) -> String {
    let mut lines = vec![headline(run)];
    if let Some(detail) = &run.detail {
        lines.push(styled(DIM, detail));
    }
    for warning in &run.warnings {
        lines.push(styled(WARNING, &format!("! {warning}")));
    }
    if let Some(hint) = &run.hint {
        lines.push(format!("{} {}", styled(BOLD, "hint:"), styled(PLAIN, hint)));
    }
    lines.push(styled(
        DIM,
        &format!("{}  {}\n{}", run.id, run.title, facts(run)),
    ));

    let changes_title = if run.undone {
        "Changed, then undone:"
    } else {
        "Changed:"
    };
    lines.extend(file_list(changes_title, &run.changed_files));
    lines.extend(file_list(
        "Changed in read-only repositories:",
        &run.trespasses,
    ));
    lines.join("\n")
}

fn headline(run: &Run) -> String {
    let style = match run.status {
        Status::Verified => GOOD,
        Status::Failed => BAD,
        Status::Stopped | Status::Interrupted | Status::Waiting => WARNING,
        _ => BOLD,
    };
    let status = styled(style, run.status.name());
    let reason = styled(PLAIN, run.reason.as_deref().unwrap_or_default());
    format!("{status} {reason}")
}

fn facts(run: &Run) -> String {
    let rounds = match run.rounds {
        1 => "1 round".to_owned(),
        count => format!("{count} rounds"),
    };
    let duration = short_duration(run.elapsed_ms).to_string();
    let mut facts = vec![run.agent.clone(), rounds, duration];

    let usage = &run.usage;
    if usage.input_tokens > 0 {
        facts.push(format!(
            "{} tokens in, {} out",
            usage.input_tokens, usage.output_tokens
        ));
    }
    if let Some(cost) = usage.cost_usd {
        facts.push(dollars(cost));
    }
    facts.join(" · ")
}

/// No lines if there are no files.
fn file_list(title: &str, files: &[ChangedFile]) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![styled(BOLD, title)];
    for file in files.iter().take(MOST_FILES_SHOWN) {
        let path = path_in_project(&file.repository, &file.path);
        lines.push(styled(PLAIN, &format!("  {path}")));
    }
    if files.len() > MOST_FILES_SHOWN {
        lines.push(format!("  and {} more", files.len() - MOST_FILES_SHOWN));
    }
    lines
}
