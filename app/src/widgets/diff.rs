//! One file's changes.

use goalpost_model::run::{Change, FileDiff};
use leptos::prelude::*;

use super::{
    layout::{all, note, when},
    messages::{Tone, badge},
};

const MOST_LINES: usize = 3000;

/// Its lines are drawn only once it is opened.
pub fn file_diff(name: String, file: FileDiff, open: bool) -> AnyView {
    let (tone, change) = match file.change {
        Change::Added => (Tone::Good, t!("Added")),
        Change::Modified => (Tone::Neutral, t!("Modified")),
        Change::Deleted => (Tone::Bad, t!("Deleted")),
    };
    let count = |sign| {
        hunks(&file.patch)
            .filter(|line| line.starts_with(sign))
            .count()
    };
    let (added, removed, was_opened) = (
        format!("+{}", count('+')),
        format!("−{}", count('-')),
        RwSignal::new(open),
    );
    view! {
        <details class="file-diff" open=open on:toggle=move |_| was_opened.set(true)>
            <summary><code>{name}</code>{badge(tone, None, change)}<span class="added">{added}</span><span class="removed">{removed}</span></summary>
            {when(move || was_opened.get(), move || lines(&file.patch))}
        </details>
    }
    .into_any()
}

fn hunks(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().skip_while(|line| !line.starts_with("@@"))
}

fn lines(patch: &str) -> AnyView {
    let line = |line: &str| {
        let class = match line.chars().next() {
            Some('+') => "added",
            Some('-') => "removed",
            Some('@') => "hunk",
            _ => "context",
        };
        view! { <span class=class>{format!("{line}\n")}</span> }.into_any()
    };
    let rest = hunks(patch)
        .nth(MOST_LINES)
        .map(|_| note(&t!("The rest is too long to show here.")));
    match hunks(patch).next() {
        Some(_) => view! { <pre class="patch" tabindex="0">{all(hunks(patch).take(MOST_LINES).map(line))}</pre>{rest} }
            .into_any(),
        None => note(&t!("No lines to show: the file is binary or empty, or only its mode changed.")),
    }
}
