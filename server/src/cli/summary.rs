//! A run in a few lines: how it stands, what it cost and what it changed.

use clap::builder::styling::Style;
use goalpost_engine::{clock::local_text, history::History};
use goalpost_model::{
    copy::{KeepAs, Review, short_size},
    evidence::Level,
    run::{FileDiff, Run, Status, dollars, path_in_project, short_duration},
    share::join_words,
};
use goalpost_support::RunId;

use super::{
    attempts, evidence, metric, tasks,
    terminal::{BAD, BOLD, DIM, PLAIN, WARNING, styled},
};

const MOST_FILES_SHOWN: usize = 30;

pub fn summary(history: &History, run: &Run) -> String {
    let mut lines = Vec::new();
    // A blocked run has its answer as the detail.
    let is_in_detail = |answer: &&String| {
        run.detail
            .as_ref()
            .is_some_and(|detail| detail.contains(*answer))
    };
    if let Some(answer) = run
        .answer
        .as_ref()
        .filter(|answer| run.status.is_final() && !is_in_detail(answer))
    {
        lines.push(styled(PLAIN, answer) + "\n");
    }
    lines.push(headline(run));
    lines.extend(next_time(run));
    if let Some(detail) = &run.detail {
        lines.push(styled(DIM, detail));
    }
    lines.extend(evidence::lines(run));
    lines.extend(run.metric.iter().flat_map(metric::lines));
    for warning in &run.warnings {
        lines.push(styled(WARNING, &format!("! {warning}")));
    }
    lines.extend(
        run.note_on_cost()
            .map(|note| styled(DIM, &note.to_string())),
    );
    lines.extend(
        run.pull_request_url
            .iter()
            .filter(|_| run.has_pull_request)
            .map(|url| styled(PLAIN, &format!("Pull request: {url}"))),
    );
    if let Some(following) = &run.following {
        let trouble = following.trouble.as_deref().unwrap_or_default();
        lines.push(styled(
            PLAIN,
            format!(
                "It is followed. Answers: {} of {}. {trouble}",
                following.answers, following.max_answers
            )
            .trim_end(),
        ));
    }
    lines.extend(
        run.pictures
            .iter()
            .map(|picture| styled(DIM, &format!("Picture {}: {}", picture.name, picture.path))),
    );
    lines.extend(denials(run));
    lines.extend(tasks::lines(run));
    lines.extend(attempts::lines(history, run));
    if let Some(hint) = &run.hint {
        lines.push(format!("{} {}", styled(BOLD, "hint:"), styled(PLAIN, hint)));
    }
    if run.reason_code.as_deref() == Some("old-failures") {
        let command = format!("  goalpost runs recheck {} --allow-old-failures", run.id);
        lines.push(styled(DIM, &command));
    }
    lines.push(styled(
        DIM,
        &format!("{}  {}\n{}", run.id, run.title, facts(run)),
    ));

    let changes_title = if run.is_taken_back() {
        "Changed, then undone:"
    } else {
        "Changed:"
    };
    lines.extend(file_list(changes_title, &changed_files(history, run)));
    let trespasses = run
        .trespasses
        .iter()
        .map(|file| path_in_project(&file.repository, &file.path));
    lines.extend(file_list(
        "Changed in read-only repositories:",
        &trespasses.collect::<Vec<_>>(),
    ));
    if !run.siblings.is_empty() && run.attempt_of.is_none() {
        lines.push(format!(
            "The same goal on other agents: {}",
            run.siblings.join(" ")
        ));
    }
    if let Some(id) = run
        .after
        .as_ref()
        .filter(|_| run.review == Some(Review::Pending))
    {
        lines.push(format!(
            "It started on the result of {id}. Keeping it brings both."
        ));
    }
    lines.extend(about_copy(run));
    lines.join("\n")
}

/// Each with the command that allows it.
fn denials(run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    for denial in &run.denied {
        lines.push(styled(WARNING, &format!("! {}", denial.text)));
        if denial.can_allow {
            let words = [
                "goalpost",
                "allow",
                denial.kind.name(),
                &denial.what,
                "--project",
                &run.project,
            ];
            lines.push(styled(
                DIM,
                &format!("  {}", join_words(&words.map(str::to_owned))),
            ));
        }
    }
    lines
}

/// With the lines added and removed, once the run has ended and if its diff can be read.
fn changed_files(history: &History, run: &Run) -> Vec<String> {
    if run.status.is_final()
        && let Ok(diff) = history.diff(&RunId::from(run.id.as_str()))
    {
        return diff.files.iter().map(diffstat).collect();
    }
    let files = run.changed_files.iter();
    files
        .map(|file| path_in_project(&file.repository, &file.path))
        .collect()
}

fn diffstat(file: &FileDiff) -> String {
    let path = path_in_project(&file.repository, &file.path);
    let mut counts = [0, 0];
    let mut is_in_hunk = false;
    for line in file.patch.lines() {
        match line.chars().next() {
            Some('@') => is_in_hunk = true,
            Some('d') => is_in_hunk = false,
            Some('+') if is_in_hunk => counts[0] += 1,
            Some('-') if is_in_hunk => counts[1] += 1,
            _ => {}
        }
    }
    match counts {
        [0, 0] => path,
        [added, removed] => format!("{path}  +{added} -{removed}"),
    }
}

/// What has become of the run's copy, or what can be done with it.
fn about_copy(run: &Run) -> Option<String> {
    let id = &run.id;
    let size = run
        .copy_bytes
        .map(|bytes| format!(" ({})", short_size(bytes)))
        .unwrap_or_default();
    let keep = match run.next_keep {
        KeepAs::Files => "merge them into your files; or add --as commit, branch or pr",
        KeepAs::Commit => "commit them",
        KeepAs::Branch => "add them to its branch",
        KeepAs::Pr => "push them to its pull request",
    };
    let text = match (run.review, &run.branch) {
        _ if !run.status.is_final() || run.task.is_some() => return None,
        (Some(Review::Pending), _) => format!(
            "\nThe changes are in a private copy{size}. Your files are as you left them.\n  \
             goalpost runs keep {id}      {keep}\n  \
             goalpost runs diff {id}      read them\n  \
             goalpost runs open {id}      edit them; or try them with `preview` or `shell`\n  \
             goalpost runs discard {id}   free the copy"
        ),
        (Some(Review::Kept), Some(branch)) => {
            format!(
                "Kept on the branch {branch} {}",
                run.pull_request_url.as_deref().unwrap_or_default()
            )
        }
        (Some(Review::Kept), None) => "Kept as files.".to_owned(),
        (Some(Review::Discarded), _) => "Discarded.".to_owned(),
        (None, _) if run.copy_bytes.is_some() => {
            format!("Its copy{size} has nothing to keep. `goalpost runs discard {id}` frees it.")
        }
        (None, _) => return None,
    };
    Some(styled(PLAIN, text.trim_end()))
}

/// For a run that waits for a time.
pub fn next_time(run: &Run) -> Option<String> {
    let time = local_text(run.waiting_until?);
    Some(match run.status {
        Status::Queued => format!("Starts: {time}"),
        _ => format!("Next try: {time}"),
    })
}

/// The state, with the level of its proof.
pub fn standing(run: &Run) -> String {
    let word = run.shown_name();
    match run.shown_level().map(Level::name) {
        Some(level) if level != word => format!("{word} ({level})"),
        _ => word.to_owned(),
    }
}

pub fn style_of(run: &Run) -> Style {
    match (run.status, run.shown_level()) {
        (_, Some(level)) => evidence::style_of(level),
        (Status::Failed, _) => BAD,
        (Status::Stopped | Status::Interrupted | Status::Waiting, _) => WARNING,
        _ => BOLD,
    }
}

fn headline(run: &Run) -> String {
    let status = styled(style_of(run), run.shown_name());
    match &run.reason {
        Some(reason) => format!("{status}: {}", styled(PLAIN, reason)),
        None => status,
    }
}

pub fn agents(run: &Run) -> String {
    run.agents_in_order().join(run.between_agents())
}

fn facts(run: &Run) -> String {
    let rounds = match run.rounds {
        1 => "1 round".to_owned(),
        count => format!("{count} rounds"),
    };
    let duration = short_duration(run.elapsed_ms).to_string();
    let mut facts = vec![agents(run), rounds, duration];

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
fn file_list(title: &str, files: &[String]) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![styled(BOLD, title)];
    for file in files.iter().take(MOST_FILES_SHOWN) {
        lines.push(styled(PLAIN, &format!("  {file}")));
    }
    if files.len() > MOST_FILES_SHOWN {
        lines.push(format!("  and {} more", files.len() - MOST_FILES_SHOWN));
    }
    lines
}
