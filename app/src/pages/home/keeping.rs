//! Keeps runs one after another, and reports on each.

use goalpost_model::{copy::KeepRequest, run::Run};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api,
    live::Live,
    route::run_address,
    widgets::{Badge, Button, ButtonStyle, Note, Tone},
};

#[derive(Clone)]
struct Keep {
    id: String,
    title: String,
    request: KeepRequest,
    /// None while it waits or is being kept.
    result: Option<Result<(), String>>,
}

#[derive(Clone, Copy)]
pub struct Keeping {
    keeps: RwSignal<Vec<Keep>>,
    pub is_busy: RwSignal<bool>,
    live: Live,
}

impl Keeping {
    pub fn new() -> Self {
        Self {
            keeps: RwSignal::new(Vec::new()),
            is_busy: RwSignal::new(false),
            live: Live::get(),
        }
    }

    /// Runs of one goal on several agents are rivals, and the user picks among them.
    pub fn keep_all_but_rivals(self, runs: Vec<Run>, request: &KeepRequest) {
        let (alone, rivals): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|run| run.siblings.is_empty());
        self.keeps.update(|keeps| {
            for Run { id, title, .. } in rivals {
                keeps.retain(|earlier| earlier.id != id);
                let why = t!("Another agent had the same goal. Compare the runs, and keep one.");
                keeps.push(Keep {
                    id,
                    title,
                    request: request.clone(),
                    result: Some(Err(why)),
                });
            }
        });
        self.keep(alone, request);
    }

    /// They join those that are waiting already.
    pub fn keep(self, runs: Vec<Run>, request: &KeepRequest) {
        self.keeps.update(|keeps| {
            for Run { id, title, .. } in runs {
                keeps.retain(|earlier| earlier.id != id || earlier.result.is_none());
                if !keeps.iter().any(|waiting| waiting.id == id) {
                    keeps.push(Keep {
                        id,
                        title,
                        request: request.clone(),
                        result: None,
                    });
                }
            }
        });
        if !self.is_busy.get_untracked() {
            self.keep_next(Vec::new());
        }
    }

    /// `rest` is what was waiting at the last look. It goes on when the user has left the page.
    fn keep_next(self, mut rest: Vec<Keep>) {
        if let Some(keeps) = self.keeps.try_get_untracked() {
            rest = keeps
                .into_iter()
                .filter(|keep| keep.result.is_none())
                .collect();
            self.is_busy.set(!rest.is_empty());
        }
        if rest.is_empty() {
            return;
        }
        let Keep { id, request, .. } = rest.remove(0);
        api::keep_run(&id, &request).then(move |result| {
            self.keeps.try_update(|keeps| {
                if let Some(keep) = keeps.iter_mut().find(|keep| keep.id == id) {
                    keep.result = Some(result.map(drop).map_err(|error| error.message));
                }
            });
            self.live.refresh();
            self.keep_next(rest);
        });
    }
}

#[component]
pub fn KeepingReport(keeping: Keeping) -> impl IntoView {
    let keeps = keeping.keeps;
    let lines = move || {
        keeps
            .get()
            .into_iter()
            .map(|keep| view! { <KeepLine keep /> })
            .collect_view()
    };
    view! {
        <Show when=move || !keeps.read().is_empty()>
            <section class="keeping" aria-label=t!("What was kept")>
                <ul aria-live="polite">{lines}</ul>
                <Show when=move || !keeping.is_busy.get()>
                    <Button
                        icon=lu::LuX
                        label=t!("Close")
                        is_icon_only=true
                        kind=ButtonStyle::Quiet
                        on_click=move || keeps.set(Vec::new())
                    />
                </Show>
            </section>
        </Show>
    }
}

#[component]
fn KeepLine(keep: Keep) -> impl IntoView {
    let (tone, icon, text, why) = match keep.result {
        None => (Tone::Neutral, lu::LuEllipsis, t!("Keeping"), String::new()),
        Some(Ok(())) => (Tone::Good, lu::LuCheck, t!("Kept"), String::new()),
        Some(Err(why)) => (Tone::Bad, lu::LuX, t!("Not kept"), why),
    };
    view! {
        <li>
            <Badge tone icon text />
            <a href=run_address(&keep.id)>{keep.title}</a>
            <Note text=why />
        </li>
    }
}
