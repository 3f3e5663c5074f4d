//! The addresses that are told when a run ends or waits.

use goalpost_model::{
    notification::Delivery,
    settings::{NotifyTarget, Settings, SettingsChange},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Loaded, Task},
    widgets::{
        Actions, Badge, Button, Callout, ConfirmButton, InlineForm, InputKind, Note, Row, Rows,
        Section, Select, TaskError, TextInput, Tone,
    },
};

#[component]
pub fn Notifications(settings: Loaded<Settings>) -> impl IntoView {
    let targets = Memo::new(move |_| settings.get().map(|own| own.notify).unwrap_or_default());
    let (task, testing) = (Task::new(), Task::new());
    let (url, format) = (
        RwSignal::new(String::new()),
        RwSignal::new("ntfy".to_owned()),
    );
    let deliveries = RwSignal::new(Vec::new());
    let add = move || {
        let change = SettingsChange::AddNotify {
            url: url.get_untracked(),
            format: format.get_untracked(),
        };
        task.run(api::change_settings(&change), move |_| {
            url.set(String::new());
        });
    };
    let draw = move |target: NotifyTarget| {
        let question = t!("Remove %{name}?", name = target.name);
        let remove = move || {
            task.run(
                api::change_settings(&SettingsChange::RemoveNotify {
                    id: target.id.clone(),
                }),
                drop,
            );
        };
        let title = view! {
            <strong>{target.name}</strong>
            <Badge text=target.format />
        }
        .into_any();
        let actions = view! {
            <ConfirmButton icon=lu::LuX label=t!("Remove") question on_confirm=remove>
                <p>{t!("To add it again, you need its whole address.")}</p>
            </ConfirmButton>
        }
        .into_any();
        view! {
            <Row title actions>
                ""
            </Row>
        }
    };
    let result = |delivery: Delivery| match delivery.error {
        None => {
            view! {
                <Callout
                    tone=Tone::Good
                    text=t!("The test has reached %{name}.", name = delivery.target)
                />
            }
        }
        Some(error) => {
            view! { <Callout tone=Tone::Bad text=format!("{}: {error}", delivery.target) /> }
        }
    };
    let formats = [("ntfy", "ntfy"), ("slack", "Slack"), ("json", "JSON")]
        .map(|(name, label)| (name.to_owned(), label.to_owned()));
    view! {
        <Section title=t!("Notifications")>
            <Note text=t!(
                "Each address is told when a run ends or has to wait. Only its host is shown, since the rest is often a secret."
            ) />
            <Rows>{move || targets.get().into_iter().map(draw).collect_view()}</Rows>
            <InlineForm on_submit=add>
                <TextInput
                    id="notify-url"
                    name=t!("Address")
                    text=url
                    kind=InputKind::Code
                    placeholder="https://ntfy.sh/my-topic"
                />
                <Select
                    id="notify-format"
                    name=t!("Format")
                    options=formats.to_vec()
                    value=format
                />
                <Button icon=lu::LuPlus label=t!("Add") is_busy=task.busy />
            </InlineForm>
            <TaskError task />
            <Show when=move || !targets.read().is_empty()>
                <Actions>
                    <Button
                        icon=lu::LuBell
                        label=t!("Send a test")
                        is_busy=testing.busy
                        on_click=move || {
                            testing.run(api::test_notifications(), move |all| deliveries.set(all));
                        }
                    />
                </Actions>
                <TaskError task=testing />
                {move || deliveries.get().into_iter().map(result).collect_view()}
            </Show>
        </Section>
    }
}
