//! A run: its answer and outcome at the top, then its evidence, its transcript and its changes.

mod changes;
mod evidence;
mod follow_up;
mod outcome;
mod review;
mod second_opinion;

use goalpost_model::{copy::Review, run::Run};
use leptos::prelude::*;

use crate::{
    api, live,
    status_word::status_word,
    transcript::transcript,
    widgets::{self, all},
};

/// A longer goal is folded away.
const SHORT_GOAL_BYTES: usize = 600;

pub fn run(id: &str) -> AnyView {
    let (id, changed) = (StoredValue::new(id.to_owned()), Trigger::new());
    live::on_news_of(id.get_value(), move || changed.notify());
    let loaded = api::load(move || {
        changed.track();
        Some(api::run(&id.read_value()))
    });
    let run = Memo::new(move |_| loaded.get());
    // Only its parts are drawn again while the run goes on, so that the reader keeps their place.
    let exists = widgets::flag(move || run.read().is_some());
    let otherwise = loaded.or_not_found();
    widgets::dynamic(move || {
        if exists.get() {
            untrack(|| page(&id.read_value(), run))
        } else {
            otherwise.view(|_| ().into_any())
        }
    })
}

/// Draws a part from the run, anew whenever `key` changes.
fn part(run: Memo<Option<Run>>, key: fn(&Run) -> String, draw: fn(&Run) -> AnyView) -> AnyView {
    let key = widgets::text_of(move || run.read().as_ref().map(key).unwrap_or_default());
    widgets::dynamic(move || key.with(|_| untrack(|| run.read().as_ref().map(draw).into_any())))
}

/// Differs between any two states that a run is in.
fn state_of(run: &Run) -> String {
    let ending = run.ended_at.unwrap_or_default();
    format!(
        "{} {ending} {} {} {} {} {} {}",
        run.status.name(),
        run.undone,
        run.changed_count,
        run.review.map(Review::name).unwrap_or_default(),
        run.copy_bytes.is_some(),
        run.warnings.len(),
        run.reason.as_deref().unwrap_or_default()
    )
}

fn page(id: &str, run: Memo<Option<Run>>) -> AnyView {
    let title = widgets::text_of(move || {
        run.read()
            .as_ref()
            .map(|run| format!("{}: {}", status_word(run.status), run.title))
            .unwrap_or_default()
    });
    let is_running = widgets::flag(move || {
        run.read()
            .as_ref()
            .is_some_and(|run| run.running_since.is_some())
    });
    let request = api::load({
        let id = id.to_owned();
        move || Some(api::run_request(&id))
    });
    let goal = widgets::dynamic(move || {
        let goal = request
            .get()
            .and_then(|request| request.goal)
            .filter(|goal| {
                run.read_untracked()
                    .as_ref()
                    .is_some_and(|run| run.title != *goal)
            });
        let show = |goal: String| {
            let is_short = goal.len() < SHORT_GOAL_BYTES;
            view! { <details class="fold goal" open=is_short><summary>{t!("Goal")}</summary><p class="fold-content">{goal}</p></details> }
        };
        goal.map(show).into_any()
    });
    all([
        widgets::tab_title(title),
        part(run, state_of, outcome::header),
        part(run, state_of, review::review),
        part(run, evidence::state_of, evidence::evidence),
        widgets::dynamic(move || run.read().as_ref().map(outcome::facts).into_any()),
        goal,
        widgets::section(t!("Transcript"), transcript(id, is_running)),
        part(run, state_of, changes::changes),
        part(
            run,
            |run| format!("{} {}", run.ended_at.unwrap_or_default(), run.is_decided()),
            follow_up::follow_up,
        ),
        part(
            run,
            |run| run.siblings.join(" "),
            second_opinion::second_opinion,
        ),
    ])
}
