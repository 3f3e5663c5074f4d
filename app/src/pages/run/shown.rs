//! The run that a page shows, as its tabs get it.

use goalpost_model::{copy::Review, inbox::Shelf, run::Run};
use leptos::prelude::*;

use super::reply_draft::ReplyDraft;
use crate::{names::Names, widgets::removable};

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
        removable(Box::new(|| draw(run.get()).into_any()))
    };
    content.into_any()
}

/// Differs when a run has other buttons. A new warning alone leaves a refused Keep's message in place.
pub fn choices_of(run: &Run) -> String {
    let flags = [
        run.status.is_final(),
        run.undone,
        run.can_undo,
        run.copy_bytes.is_some(),
    ];
    let review = run.review.map(Review::name);
    let places = (&run.branch, &run.pull_request_url, run.next_keep.name());
    format!("{review:?} {flags:?} {places:?}")
}

/// Differs between any two states that a run is in.
pub fn state_of(run: &Run) -> String {
    let stage = run.task.as_ref().map(|task| task.stage);
    // Opening a run may move it to an earlier shelf, which must not close a dialog.
    let needs_user = run.shelf == Shelf::NeedsYou;
    let state = (run.status.name(), needs_user, &run.reason, stage);
    let times = (run.ended_at, run.waiting_until);
    let lists = (&run.warnings, &run.waits_for, &run.winner);
    format!("{state:?} {times:?} {lists:?} {}", choices_of(run))
}
