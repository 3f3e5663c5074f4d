//! A skill's file as an update would change it.

use goalpost_model::{review::Change, run::FileDiff};
use leptos::prelude::*;

use crate::widgets::{Badge, Code, Note, Tone};

const MOST_LINES: usize = 3000;

#[component]
pub fn Patch(file: FileDiff) -> impl IntoView {
    let (tone, text) = match file.change {
        Change::Added => (Tone::Good, t!("Added")),
        Change::Modified => (Tone::Neutral, t!("Modified")),
        Change::Deleted => (Tone::Bad, t!("Deleted")),
    };
    let lines: Vec<&str> = file
        .patch
        .lines()
        .skip_while(|line| !line.starts_with("@@"))
        .collect();
    let remark = match lines.len() {
        0 => t!("No lines to show: the file is binary or empty, or only its mode changed."),
        1..=MOST_LINES => String::new(),
        _ => t!("The rest is too long to show here."),
    };
    let draw = |line: &&str| {
        let change = match line.chars().next() {
            Some('+') => "added",
            Some('-') => "removed",
            Some('@') => "hunk",
            _ => "same",
        };
        view! {
            <div class="line" data-change=change>
                <Code text=format!("{line}\n") />
            </div>
        }
    };
    let lines = lines.iter().take(MOST_LINES).map(draw).collect_view();
    view! {
        <div class="file-diff">
            <div class="file-heading">
                <Code text=file.path />
                <Badge tone text />
            </div>
            <div class="lines">{lines}</div>
            <Note text=remark />
        </div>
    }
}
