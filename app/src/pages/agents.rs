//! The agents of this machine, and how to get the others.

use goalpost_model::agent::{Agent, AgentProbe};
use icondata_lu as lu;
use leptos::prelude::*;

use super::profile::{self, Editing};
use crate::{
    api::{self, Task},
    widgets::{self, Button, Tone, all, badge},
};

pub fn agents() -> AnyView {
    let (agents, host, editing) = (
        api::load(|| Some(api::agents())),
        api::load(|| Some(api::host())),
        RwSignal::new(None),
    );
    let add = Button::new(lu::LuPlus, t!("Add profile"))
        .on_click(move || editing.set(Some(Editing::default())));
    let boundary = widgets::dynamic(move || {
        let say = |why| {
            widgets::callout(
                Tone::Warning,
                &format!(
                    "{} {why}",
                    t!(
                        "The boundary cannot be enforced here, so the agent is only asked to keep to it."
                    )
                ),
            )
        };
        host.get().and_then(|host| host.detail).map(say).into_any()
    });
    let lists = agents.view(move |agents| {
        let (found, missing): (Vec<_>, Vec<_>) =
            agents.into_iter().partition(|agent| agent.path.is_some());
        let list = |agents: Vec<Agent>| {
            widgets::rows(agents.into_iter().map(|agent| line(&agent, editing)))
        };
        let found = if found.is_empty() {
            widgets::empty(
                lu::LuBot,
                t!("No agent was found on PATH"),
                &t!("Install one of those below, then come back."),
            )
        } else {
            list(found)
        };
        all([
            widgets::section(t!("Installed"), found),
            widgets::section(t!("Not installed"), list(missing)),
        ])
    });
    all([
        widgets::page_header(
            t!("Agents"),
            &t!("Each family is found on PATH. A profile adds a model, arguments or environment."),
            add,
        ),
        boundary,
        widgets::dynamic(move || {
            editing
                .get()
                .map(|subject| {
                    untrack(|| profile::editor(subject, agents.get().unwrap_or_default(), editing))
                })
                .into_any()
        }),
        lists,
    ])
}

fn line(agent: &Agent, editing: RwSignal<Option<Editing>>) -> AnyView {
    let (name, task) = (StoredValue::new(agent.name.clone()), Task::new());
    let neutral = |text| badge(Tone::Neutral, None, text);
    let badges = [
        agent.profile.as_ref().map(|_| {
            badge(
                Tone::Accent,
                None,
                t!(
                    "Profile: %{kind}",
                    kind = agent.family.as_ref().unwrap_or(&agent.protocol)
                ),
            )
        }),
        agent
            .profile
            .as_ref()
            .and_then(|profile| profile.model.clone())
            .map(neutral),
        Some(neutral(if agent.native_goal {
            t!("Native goal")
        } else {
            t!("Hosted goal")
        })),
        (!agent.tested && agent.family.is_some()).then(|| neutral(t!("Untested"))),
        agent.path.as_ref().map(|_| probe(agent)),
    ];
    let facts = [
        (t!("Program"), agent.path.as_deref().map(widgets::code)),
        (
            t!("Install"),
            agent
                .install_hint
                .as_deref()
                .filter(|_| agent.path.is_none())
                .map(widgets::code),
        ),
        (
            t!("Skill folders"),
            Some(all(agent
                .skill_folders
                .iter()
                .map(|folder| widgets::code(folder)))),
        ),
    ];
    let how = (agent.path.is_none() && agent.install_hint.is_none()).then(|| {
        widgets::note(&t!(
            "Install it by its maker's instructions, and put it on PATH."
        ))
    });
    let facts = widgets::facts(
        facts
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect(),
    );
    let actions = agent.profile.is_some().then(|| {
        // The list leaves out what may be secret.
        let edit = move || {
            let name = name.get_value();
            task.run(api::profile(&name), move |profile| {
                editing.set(Some(Editing { name, profile }));
            });
        };
        let remove = Button::new(lu::LuTrash2, t!("Remove"))
            .quiet()
            .asking(t!("Really remove?"))
            .busy_with(task);
        all([
            Button::new(lu::LuPencil, t!("Edit")).quiet().on_click(edit),
            remove.on_click(move || task.run(api::remove_profile(&name.read_value()), drop)),
        ])
    });
    let title = view! { <strong>{agent.label.clone()}</strong>{all(badges.into_iter().flatten())} };
    widgets::row(
        title.into_any(),
        all([facts, how.into_any(), task.error_view()]),
        actions.into_any(),
    )
}

/// Asking the program takes seconds, so this fills in later, and only once.
fn probe(agent: &Agent) -> AnyView {
    let (name, sign_in, found) = (
        agent.name.clone(),
        agent.sign_in_hint.clone().unwrap_or_default(),
        RwSignal::new(None),
    );
    Effect::new(move || {
        let call = api::probe_agent(&name);
        leptos::task::spawn_local(async move {
            drop(found.try_set(Some(call.send().await.unwrap_or_default())));
        });
    });
    widgets::dynamic(move || {
        let Some(AgentProbe { version, signed_in }) = found.get() else {
            return badge(Tone::Neutral, Some(lu::LuEllipsis), t!("Checking"));
        };
        let signed_in = signed_in.map(|is| {
            if is {
                badge(Tone::Good, Some(lu::LuCheck), t!("Signed in"))
            } else {
                badge(
                    Tone::Warning,
                    Some(lu::LuTriangleAlert),
                    t!("Not signed in: run %{sign_in}", sign_in),
                )
            }
        });
        all(version
            .map(|version| badge(Tone::Neutral, None, version))
            .into_iter()
            .chain(signed_in))
    })
}
