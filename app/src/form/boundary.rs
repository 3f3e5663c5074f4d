//! What the run will be able to read and reach, and what it asks for beyond that.

use goalpost_model::{
    allowance::{Consent, Outlook},
    scope::Boundary,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::state::State;
use crate::{
    api::{self, Task},
    widgets::{Binding, Button, Callout, Checkbox, Icon, Prose, TaskError, Tone},
};

#[component]
pub fn BoundaryLine(state: State) -> impl IntoView {
    let preset = move || state.preset.read_value().summary.id.clone();
    let loaded = api::load_later(move || {
        Some(api::outlook(
            &preset(),
            &state.agent_name.get(),
            &state.project_path.get(),
        ))
    });
    let outlook = Memo::new(move |_| loaded.get());
    let task = Task::new();
    let is_advisory = Binding::new(
        move || state.answers.read().boundary == Some(Boundary::Advisory),
        move |is_on: bool| {
            state.edit(|answers| answers.boundary = is_on.then_some(Boundary::Advisory));
        },
    );
    let consent_to = move |asks: String| {
        let consent = Consent {
            project: state.project_path.get_untracked(),
            asks: asks.clone(),
        };
        let allow = move || task.run(api::give_consent(&preset(), &consent), drop);
        view! {
            <Callout tone=Tone::Accent text=asks>
                <Button icon=lu::LuShieldCheck label=t!("Allow") is_busy=task.busy on_click=allow />
            </Callout>
        }
    };
    let draw = move |outlook: Outlook| {
        // Where there is a boundary its limits are always the same, and a warning would only nag.
        let (symbol, note, warning) = if outlook.has_boundary {
            (lu::LuShieldCheck, outlook.caveat, None)
        } else {
            (lu::LuShieldAlert, None, outlook.caveat)
        };
        let warn = move |text| {
            view! {
                <Callout tone=Tone::Warning text>
                    <Checkbox checked=is_advisory>{t!("Run without a boundary")}</Checkbox>
                </Callout>
            }
        };
        let text = format!("{} {}", outlook.summary, note.unwrap_or_default());
        view! {
            <p class="note boundary-line">
                <Icon symbol />
                <span>
                    <Prose text />
                </span>
            </p>
            {warning.map(warn)}
            {outlook.asks.map(consent_to)}
        }
    };
    view! {
        {move || outlook.get().map(draw)}
        <TaskError task />
    }
}
