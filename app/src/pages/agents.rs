//! The agents of this machine, and how to get the others.

use goalpost_model::agent::{Agent, AgentProbe};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{
    profile::{Editing, ProfileEditor},
    track_records::TrackRecords,
};
use crate::{
    api::{self, Common, Task},
    widgets::{
        AfterLoading, Badge, Button, ButtonStyle, Callout, Code, ConfirmButton, Empty, Fact, Facts,
        Note, PageHeader, Row, Rows, Section, TaskError, Tone, show_loaded,
    },
};

#[component]
pub fn AgentsPage() -> impl IntoView {
    let agents = Common::get().agents;
    let host = api::load(|| Some(api::host()));
    let editing = RwSignal::new(None);
    let boundary = move || {
        let text = host.get()?.detail?;
        Some(view! { <Callout tone=Tone::Warning text /> })
    };
    let editor = move || {
        let subject = editing.get()?;
        let agents = agents.get_untracked().unwrap_or_default();
        Some(view! { <ProfileEditor subject agents on_close=move || editing.set(None) /> })
    };
    let lists = show_loaded(agents, move |agents| {
        let rows = move |agents: Vec<Agent>| {
            agents
                .into_iter()
                .map(|agent| view! { <AgentRow agent editing /> })
                .collect_view()
        };
        let (broken, sound): (Vec<_>, Vec<_>) = agents
            .into_iter()
            .partition(|agent| agent.problem.is_some());
        let broken = broken
            .into_iter()
            .filter_map(|agent| agent.problem)
            .map(|text| view! { <Callout tone=Tone::Bad text /> });
        let (found, missing): (Vec<_>, Vec<_>) =
            sound.into_iter().partition(|agent| agent.path.is_some());
        let none = found.is_empty().then(|| {
            view! {
                <Empty
                    icon=lu::LuBot
                    title=t!("No agent was found on PATH")
                    next_step=t!("Install one of those below, then come back.")
                />
            }
        });
        view! {
            {broken.collect_view()}
            <Section title=t!("Installed")>{none}<Rows>{rows(found)}</Rows></Section>
            <TrackRecords />
            <Section title=t!("Not installed")>
                <Rows>{rows(missing)}</Rows>
            </Section>
        }
    });
    view! {
        <AfterLoading until=vec![host.pending()]>
            <PageHeader
                title=t!("Agents")
                lead=t!(
                    "Each family is found on PATH. A profile adds a model, arguments or environment."
                )
            >
                <Button
                    icon=lu::LuPlus
                    label=t!("Add profile")
                    on_click=move || editing.set(Some(Editing::default()))
                />
            </PageHeader>
            {boundary}
            {editor}
            {lists}
        </AfterLoading>
    }
}

#[component]
fn AgentRow(agent: Agent, editing: RwSignal<Option<Editing>>) -> impl IntoView {
    let task = Task::new();
    let title = view! { <AgentTitle agent=agent.clone() /> }.into_any();
    let actions = agent
        .profile
        .map(|_| view! { <ProfileActions name=agent.name task editing /> })
        .into_any();
    let is_missing = agent.path.is_none();
    let lacks_hint = is_missing && agent.install_hint.is_none();
    let install_hint = agent.install_hint.filter(|_| is_missing);
    let folders = agent
        .skill_folders
        .into_iter()
        .map(|text| view! { <Code text /> })
        .collect_view();
    view! {
        <Row title actions>
            <Facts>
                {agent
                    .path
                    .map(|text| {
                        view! {
                            <Fact name=t!("Program")>
                                <Code text />
                            </Fact>
                        }
                    })}
                {install_hint
                    .map(|text| {
                        view! {
                            <Fact name=t!("Install")>
                                <Code text />
                            </Fact>
                        }
                    })} <Fact name=t!("Skill folders")>{folders}</Fact>
            </Facts>
            {lacks_hint
                .then(|| {
                    view! {
                        <Note text=t!(
                            "Install it by its maker's instructions, and put it on PATH."
                        ) />
                    }
                })}
            <TaskError task />
        </Row>
    }
}

#[component]
fn AgentTitle(agent: Agent) -> impl IntoView {
    let trial = agent.family.is_some().then(|| {
        let text = if agent.tested {
            t!(
                "Tested in %{version}",
                version = agent.tested_versions.join(", ")
            )
        } else {
            t!("Untested")
        };
        view! { <Badge text /> }
    });
    let kind = agent.family.unwrap_or(agent.protocol);
    let profile = agent.profile.map(|profile| {
        view! {
            <Badge tone=Tone::Accent text=t!("Profile: %{kind}", kind) />
            {profile.model.map(|text| view! { <Badge text /> })}
        }
    });
    view! {
        <strong>{agent.label}</strong>
        {profile}
        <Badge text=if agent.native_goal { t!("Native goal") } else { t!("Hosted goal") } />
        {trial}
        {agent
            .path
            .map(|_| {
                view! { <Probe name=agent.name sign_in=agent.sign_in_hint.unwrap_or_default() /> }
            })}
    }
}

#[component]
fn ProfileActions(name: String, task: Task, editing: RwSignal<Option<Editing>>) -> impl IntoView {
    let question = t!("Remove %{name}?", name);
    let name = StoredValue::new(name);
    // The list leaves out what may be secret.
    let edit = move || {
        let name = name.get_value();
        task.run(api::profile(&name), move |profile| {
            editing.set(Some(Editing { name, profile }));
        });
    };
    let remove = move || task.run(api::remove_profile(&name.read_value()), drop);
    view! {
        <Button icon=lu::LuPencil label=t!("Edit") kind=ButtonStyle::Quiet on_click=edit />
        <ConfirmButton
            icon=lu::LuTrash2
            label=t!("Remove")
            question
            is_busy=task.busy
            on_confirm=remove
        >
            <p>{t!("The profile's settings go. The agent's program stays.")}</p>
        </ConfirmButton>
    }
}

/// Asking the program takes seconds, so this fills in later, and only once.
#[component]
fn Probe(name: String, sign_in: String) -> impl IntoView {
    let probe = api::load_later(move || Some(api::probe_agent(&name)));
    move || {
        let Some(result) = probe.result() else {
            return view! { <Badge icon=lu::LuEllipsis text=t!("Checking") /> }.into_any();
        };
        let AgentProbe { version, signed_in } = result.unwrap_or_default();
        let signed_in = signed_in.map(|is_signed_in| {
            let (tone, icon, text) = if is_signed_in {
                (Tone::Good, lu::LuCheck, t!("Signed in"))
            } else {
                (
                    Tone::Warning,
                    lu::LuTriangleAlert,
                    t!("Not signed in: run %{sign_in}", sign_in),
                )
            };
            view! { <Badge tone icon text /> }
        });
        view! {
            {version.map(|version| view! { <Badge text=t!("Version %{version}", version) /> })}
            {signed_in}
        }
        .into_any()
    }
}
