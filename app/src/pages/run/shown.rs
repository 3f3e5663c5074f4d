//! The run that a page shows, as its tabs get it.

use goalpost_model::{copy::Review, run::Run};
use leptos::prelude::*;

use super::reply_draft::ReplyDraft;
use crate::names::Names;

#[derive(Clone, Copy)]
pub struct ShownRun {
    pub run: Memo<Run>,
    pub names: Names,
    pub draft: ReplyDraft,
    pub is_running: Memo<bool>,
    /// Whether its agent can still be told something.
    pub can_go_on: Memo<bool>,
}

impl ShownRun {
    pub fn get() -> Self {
        expect_context()
    }
}

/// Draws a part from the run, and again only when its `key` changes, so that the reader keeps their place.
pub fn redraw_on<V: IntoAny>(
    run: Memo<Run>,
    key: fn(&Run) -> String,
    draw: impl Fn(Run) -> V + Send + Sync + 'static,
) -> AnyView {
    let key = Memo::new(move |_| key(&run.read()));
    let content = move || {
        key.with(|_| ());
        untrack(|| draw(run.get())).into_any()
    };
    content.into_any()
}

/// Differs between any two states that a run is in.
pub fn state_of(run: &Run) -> String {
    let numbers = [
        run.ended_at.unwrap_or_default(),
        run.waiting_until.unwrap_or_default(),
        run.undone.into(),
        run.can_undo.into(),
        run.copy_bytes.is_some().into(),
    ];
    let review = run.review.map(Review::name).unwrap_or_default();
    let reason = run.reason.as_deref().unwrap_or_default();
    let lists = [&run.warnings[..], &run.waits_for].concat().join(" ");
    format!(
        "{} {} {review} {numbers:?} {reason} {lists}",
        run.status.name(),
        run.shelf.name()
    )
}
