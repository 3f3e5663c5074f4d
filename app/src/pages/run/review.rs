//! What becomes of a run's private copy: Keep, Ask for changes or Discard.

use goalpost_model::{
    copy::{KeepAs, KeepRequest, Review, short_size},
    run::{FollowUp, Run},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    browser,
    widgets::{self, Button, Text, Tone, all},
};

/// The choices of one page, and the request that they have led to.
#[derive(Clone, Copy)]
struct Decision {
    id: StoredValue<String>,
    task: Task,
    way: RwSignal<KeepAs>,
    branch: RwSignal<String>,
}

pub fn review(run: &Run) -> AnyView {
    if !run.status.is_final() {
        return ().into_any();
    }
    let decision = Decision {
        id: StoredValue::new(run.id.clone()),
        task: Task::new(),
        way: RwSignal::new(KeepAs::Files),
        branch: RwSignal::new(String::new()),
    };
    let size = run.copy_bytes.map(short_size);
    let (text, buttons) = match (run.review, size) {
        (Some(Review::Kept), _) if run.undone => (
            t!("You took the kept changes out again."),
            decision.keep_buttons(),
        ),
        (Some(Review::Kept), _) => return kept(run),
        (Some(Review::Discarded), _) => {
            return widgets::callout(Tone::Neutral, &t!("The run's copy was discarded."));
        }
        (Some(Review::Pending), _) => (
            t!("The changes are in a private copy. Your files are as you left them."),
            all([
                decision.keep_buttons(),
                ask_button(),
                decision.discard_button(),
            ]),
        ),
        (None, Some(size)) => (
            t!(
                "The private copy has nothing to keep, and takes %{size}.",
                size
            ),
            decision.discard_button(),
        ),
        (None, None) => return ().into_any(),
    };
    let progress = widgets::when(
        move || decision.task.busy.get(),
        || {
            widgets::note(&t!(
                "If your project has moved on, the done-when command runs on the result first."
            ))
        },
    );
    view! {
        <section class="review" aria-label=t!("Private copy")>
            <p>{text}</p>
            {widgets::actions(buttons)}
            <div role="status">{progress}</div>
            {decision.task.error_view()}
            {widgets::dynamic(move || decision.way_out())}
        </section>
    }
    .into_any()
}

fn kept(run: &Run) -> AnyView {
    let text = match &run.branch {
        Some(name) => t!(
            "The run's changes were kept on the branch %{name}.",
            name = format!("`{name}`")
        ),
        None => t!("The run's changes were kept as files."),
    };
    let link = run.pull_request_url.clone().map(|url| {
        view! { <a class="button" href=url target="_blank" rel="noreferrer">{widgets::icon(lu::LuGitPullRequest)}{t!("Pull request")}</a> }
    });
    view! { <div class="toolbar kept">{widgets::callout(Tone::Good, &text)}{link}</div> }.into_any()
}

fn ask_button() -> AnyView {
    let button = Button::new(lu::LuMessageSquare, t!("Ask for changes"));
    button.on_click(|| browser::focus_soon("#follow-up"))
}

impl Decision {
    fn keep_buttons(self) -> AnyView {
        let button = |button: Button, way| {
            let is_busy = RwSignal::new(false);
            Effect::new(move || is_busy.set(self.task.busy.get() && self.way.get() == way));
            button
                .busy_with(is_busy)
                .on_click(move || self.keep(way, false))
        };
        all([
            button(
                Button::new(lu::LuCheck, t!("Keep")).primary(),
                KeepAs::Files,
            ),
            button(
                Button::new(lu::LuGitBranch, t!("As a branch")),
                KeepAs::Branch,
            ),
            button(
                Button::new(lu::LuGitPullRequest, t!("As a pull request")),
                KeepAs::Pr,
            ),
        ])
    }

    fn discard_button(self) -> AnyView {
        let button = Button::new(lu::LuX, t!("Discard"))
            .quiet()
            .asking(t!("Really discard?"));
        button.on_click(move || self.task.run(api::discard_run(&self.id.read_value()), drop))
    }

    fn keep(self, way: KeepAs, unchecked: bool) {
        if self.task.busy.get_untracked() {
            return;
        }
        self.way.set(way);
        let branch = self.branch.get_untracked();
        let request = KeepRequest {
            way,
            branch: Some(branch).filter(|name| way != KeepAs::Files && !name.is_empty()),
            unchecked,
        };
        self.task
            .run(api::keep_run(&self.id.read_value(), &request), drop);
    }

    /// What can be done about a refusal.
    fn way_out(self) -> AnyView {
        let Some(error) = self.task.error.get() else {
            return ().into_any();
        };
        let way = self.way.get_untracked();
        if error.fields.contains_key("branch") {
            return Text::bound("branch", self.branch)
                .monospace()
                .labelled(t!("Branch name"), None);
        }
        let has_failed_check = error.code == "keep-check-failed";
        let mut buttons = Vec::new();
        if way == KeepAs::Files && (has_failed_check || error.code == "keep-conflict") {
            let sync = FollowUp {
                sync: true,
                ..FollowUp::default()
            };
            let button = Button::new(lu::LuRefreshCw, t!("Bring the run up to date"));
            buttons.push(button.on_click(move || {
                self.task
                    .run(api::continue_run(&self.id.read_value(), &sync), drop);
            }));
        }
        if has_failed_check || error.code == "keep-protected" {
            let button = Button::new(lu::LuTriangleAlert, t!("Keep it anyway"));
            buttons.push(button.on_click(move || self.keep(way, true)));
        }
        let output = error.fields.get("doneWhen");
        all([
            output
                .map(|output| widgets::preformatted(output))
                .into_any(),
            widgets::actions(all(buttons)),
        ])
    }
}
