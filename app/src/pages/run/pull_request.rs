//! A run's pull request: answering its review once, or until it closes.

use goalpost_model::run::Run;
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    widgets::{Button, Callout, Icon, Note, TaskError, Tone},
};

#[component]
pub fn PullRequest(run: Memo<Run>) -> impl IntoView {
    let id = StoredValue::new(run.read_untracked().id.clone());
    let url = Memo::new(move |_| run.get().pull_request_url);
    let following = Memo::new(move |_| run.get().following);
    let is_followed = move || following.read().is_some();
    let can_answer = move || run.read().has_pull_request && run.read().status.is_final();
    let (addressing, switching) = (Task::new(), Task::new());
    let switch = move || switching.run(api::follow(&id.read_value(), !is_followed()), drop);
    let label = move || {
        if is_followed() {
            t!("Stop following")
        } else {
            t!("Follow it")
        }
    };
    let state = move || {
        let following = following.get()?;
        let text = t!(
            "Reviews and failed checks are answered unattended, and work that passes is pushed. Answers: %{count} of %{most}.",
            count = following.answers,
            most = following.max_answers
        );
        Some(view! { <Note text /> })
    };
    let trouble =
        move || Some(view! { <Callout tone=Tone::Warning text=following.get()?.trouble? /> });
    view! {
        <Show when=move || url.read().is_some()>
            <section class="decision" aria-label=t!("Pull request")>
                <div class="actions" data-commands="">
                    <a class="button" href=move || url.get() target="_blank" rel="noreferrer">
                        <Icon symbol=lu::LuGitPullRequest />
                        {t!("Pull request")}
                    </a>
                    <Show when=can_answer>
                        <Button
                            icon=lu::LuMessagesSquare
                            label=t!("Address the review")
                            is_busy=addressing.busy
                            on_click=move || {
                                addressing.run(api::address_review(&id.read_value()), drop);
                            }
                        />
                    </Show>
                    <Show when=move || run.read().has_pull_request>
                        <Button icon=lu::LuEye label is_busy=switching.busy on_click=switch />
                    </Show>
                    {state}
                </div>
                {trouble}
                <TaskError task=addressing />
                <TaskError task=switching />
            </section>
        </Show>
    }
}
