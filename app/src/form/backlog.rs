//! Shows the goals in a list that was typed or pasted, so that each can get a run of its own.

use goalpost_model::{ApiError, backlog::Backlog};
use leptos::prelude::*;

use super::state::State;
use crate::{
    api, browser,
    widgets::{Binding, Checkbox, FieldError, Note},
};

#[component]
pub fn BacklogPreview(state: State, text: Binding<String>) -> impl IntoView {
    let starting = state.starting;
    let settled = browser::settled(move || text.get());
    // With the text that it was read from.
    let latest = RwSignal::new(None::<(String, Result<Backlog, ApiError>)>);
    Effect::new(move || {
        let asked = settled.get();
        api::read_backlog(asked.clone()).then(move |answer| {
            if settled.try_get_untracked().as_ref() == Some(&asked) {
                latest.try_set(Some((asked, answer)));
            }
        });
    });
    let list = Memo::new(move |_| {
        let list = latest.get().and_then(|(_, answer)| answer.ok());
        list.filter(|list| list.goals.len() + list.ticked > 1)
            .unwrap_or_default()
    });
    // After words of its own, a list is more likely the details of one goal.
    let starts_with_words = move || text.get().trim_start().starts_with(char::is_alphabetic);
    let fault = Memo::new(move |_| match latest.get() {
        Some((_, Err(error))) if error.code != "backlog-empty" && !starts_with_words() => {
            error.message
        }
        _ => String::new(),
    });
    let choice = RwSignal::new(None);
    let is_split = move || choice.get().unwrap_or(!starts_with_words());
    let shown = StoredValue::new(Vec::new());
    Effect::new(move || {
        if latest
            .read()
            .as_ref()
            .is_none_or(|(read, _)| *read != text.get())
        {
            return;
        }
        let goals = if is_split() {
            list.get().goals
        } else {
            Vec::new()
        };
        let is_unseen = !goals.is_empty() && goals != shown.get_value();
        if is_unseen || !fault.get().is_empty() {
            // Nothing starts before the user has seen what it would be.
            starting.uploads.is_awaited.set(false);
        }
        shown.set_value(goals.clone());
        if starting.goals.get().as_ref() != Some(&goals) {
            starting.goals.set(Some(goals));
        }
    });
    let label = Memo::new(move |_| {
        t!(
            "A run for each of these goals: %{count}",
            count = list.read().goals.len()
        )
    });
    let checked = Binding::new(is_split, move |is_on| choice.set(Some(is_on)));
    view! {
        <FieldError error=fault />
        <Show when=move || !list.read().goals.is_empty()>
            <div class="composer-panel backlog">
                <Checkbox checked>{label}</Checkbox>
                {move || is_split().then(|| view! { <Goals list=list.get() /> })}
            </div>
        </Show>
    }
}

#[component]
fn Goals(list: Backlog) -> impl IntoView {
    let draw = |goal: &String| {
        let (title, details) = goal.split_once('\n').unwrap_or((goal, ""));
        view! { <li>{title.to_owned()} " " <span class="note">{details.to_owned()}</span></li> }
    };
    let ticked = (list.ticked > 0).then(|| {
        view! { <Note text=t!("Left out, since they are ticked: %{count}", count = list.ticked) /> }
    });
    view! {
        <ol aria-label=t!("Goals") tabindex="0">
            {list.goals.iter().map(draw).collect_view()}
        </ol>
        {ticked}
    }
}
