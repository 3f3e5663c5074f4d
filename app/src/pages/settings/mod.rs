//! The settings in `config.toml` that most users need.

mod allowed;
mod notifications;

use goalpost_model::settings::{Settings, SettingsChange};
use icondata_lu as lu;
use leptos::prelude::*;

use self::{allowed::Allowed, notifications::Notifications};
use crate::{
    api::{self, Loaded, Task},
    widgets::{
        AfterLoading, Button, Field, InlineForm, Note, PageHeader, Refusal, Section, TextInput,
    },
};

#[component]
pub fn SettingsPage() -> impl IntoView {
    let settings = api::load(|| Some(api::settings()));
    let fault = move || {
        settings
            .error()
            .or(settings.get()?.fault)
            .map(|error| view! { <Refusal error /> })
    };
    let file = move || {
        settings.get().map(|own| view! {
            <Note text=t!(
                "All of this is in `%{file}`, with your comments. `goalpost config` changes any key.", file = own.path
            ) />
        })
    };
    view! {
        <AfterLoading until=vec![settings.pending()]>
            <div class="settings">
                <PageHeader
                    title=t!("Settings")
                    lead=t!("They hold for every run from now on, also on the command line.")
                />
                {fault}
                <Section title=t!("Work")>
                    <div class="fields" data-layout="split">
                        <Number
                            settings
                            key="max_parallel_runs"
                            label=t!("Parallel runs")
                            hint=t!("Further runs wait for their turn.")
                            value_in=|own| own.max_parallel_runs.to_string()
                        />
                        <Number
                            settings
                            key="daily_cost_usd"
                            label=t!("Daily budget (USD)")
                            hint=t!(
                                "Once it is spent, runs wait for the next day. Leave it empty for none."
                            )
                            value_in=|own| {
                                own.daily_cost_usd.map(|cost| cost.to_string()).unwrap_or_default()
                            }
                        />
                    </div>
                </Section>
                <Notifications settings />
                <Allowed settings />
                {file}
            </div>
        </AfterLoading>
    }
}

#[component]
fn Number(
    settings: Loaded<Settings>,
    key: &'static str,
    label: String,
    hint: String,
    value_in: fn(Settings) -> String,
) -> impl IntoView {
    let stored = Memo::new(move |_| settings.get().map(value_in).unwrap_or_default());
    let (text, task, is_saved) = (
        RwSignal::new(stored.get_untracked()),
        Task::new(),
        RwSignal::new(false),
    );
    Effect::watch(
        move || stored.get(),
        move |stored, _, _| text.set(stored.clone()),
        false,
    );
    let save = move || {
        let value = text
            .get_untracked()
            .trim()
            .trim_start_matches('$')
            .to_owned();
        task.run(
            api::change_settings(&SettingsChange::Set {
                key: key.to_owned(),
                value,
            }),
            move |_| is_saved.set(true),
        );
    };
    let error = Signal::derive(move || {
        task.error
            .get()
            .map(|error| error.message)
            .unwrap_or_default()
    });
    let state = move || {
        if is_saved.get() && text.get() == stored.get() {
            t!("Saved")
        } else {
            t!("Save")
        }
    };
    view! {
        <Field control=key label hint error>
            <InlineForm on_submit=save>
                <TextInput id=key text error />
                <Button icon=lu::LuCheck label=state is_busy=task.busy />
            </InlineForm>
        </Field>
    }
}
