//! The box that carries an ended run on.

use goalpost_model::{
    limits::RequestedLimits,
    run::{FollowUp, Run},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    browser,
    form::Limit,
    widgets::{self, Button, Text, all, status},
};

pub fn follow_up(run: &Run) -> AnyView {
    if !run.status.is_final() || status::is_damaged(run) || run.is_decided() {
        return ().into_any();
    }
    let (id, task) = (StoredValue::new(run.id.clone()), Task::new());
    let (message, limits) = (
        RwSignal::new(String::new()),
        RwSignal::new(RequestedLimits::default()),
    );
    let send = move || {
        task.run(
            api::continue_run(
                &id.read_value(),
                &FollowUp {
                    message: Some(message.get_untracked()),
                    limits: limits.get_untracked(),
                    ..FollowUp::default()
                },
            ),
            drop,
        );
    };
    let field = |limit: Limit| {
        let error = widgets::text_of(move || {
            task.error
                .read()
                .as_ref()
                .and_then(|error| error.fields.get(limit.name()).cloned())
                .unwrap_or_default()
        });
        limit.field(
            limits.into(),
            Callback::new(move |next| limits.set(next)),
            run.limits,
            error,
        )
    };
    let hit_a_limit = run
        .reason_code
        .as_deref()
        .is_some_and(|code| code.ends_with("-limit"));
    let text = Text::bound("follow-up", message)
        .multiline()
        .placeholder(t!("What should the agent do next? This is optional."));
    let keys = move |event| {
        if browser::is_submit_key(&event) {
            send();
        }
    };
    let content = view! {
        <div class="follow-up" on:keydown=keys>
            {text.named(t!("Message"))}
            <details class="fold" open=hit_a_limit>
                <summary>{t!("Limits")}</summary>
                <div class="fold-content">
                    {widgets::note(&t!("Limits count over the whole run. One that is used up and left empty is granted once more."))}
                    <div class="limits">{all(Limit::ALL.map(field))}</div>
                </div>
            </details>
            {task.error_view()}
            {Button::new(lu::LuPlay, t!("Continue")).busy_with(task).on_click(send)}
        </div>
    };
    widgets::section(t!("Follow up"), content.into_any())
}
