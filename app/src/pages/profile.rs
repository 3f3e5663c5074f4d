//! The form that adds or edits an agent's profile.

use std::collections::BTreeMap;

use goalpost_model::{
    agent::{Agent, Profile},
    share::{join_words, split_words},
};
use icondata_lu as lu;
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    api::{self, Task},
    browser,
    reactive::on_shown,
    widgets::{Actions, Button, Field, InputKind, Look, Select, TaskError, TextField},
};

const PROTOCOLS: [&str; 2] = ["acp", "plain"];

/// A profile without a name is a new one.
#[derive(Clone, Default)]
pub struct Editing {
    pub name: String,
    pub profile: Profile,
}

#[component]
pub fn ProfileEditor(
    subject: Editing,
    agents: Vec<Agent>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let Editing { name, profile } = subject;
    let (is_new, task) = (name.is_empty(), Task::new());
    let kinds = kinds(&agents);
    let kind = present_kind(&name, &profile, &agents);
    let variables: Vec<String> = profile
        .env
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    let [name, kind, model, command, args, env] = [
        name,
        kind.unwrap_or_default(),
        profile.model.unwrap_or_default(),
        join_words(&profile.command),
        join_words(&profile.args),
        variables.join("\n"),
    ]
    .map(RwSignal::new);
    let [name_error, command_error, args_error, env_error] =
        [(); 4].map(|()| RwSignal::new(String::new()));

    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let (name, kind) = (name.get_untracked().trim().to_owned(), kind.get_untracked());
        let is_taken = is_new
            && agents
                .iter()
                .any(|agent| agent.name == name && agent.profile.is_some());
        let name = checked(
            name_error,
            Some(name).filter(|name| !name.is_empty() && !is_taken),
            t!("Give it a name that no other profile has."),
        );
        let words = |text: RwSignal<String>, error| {
            checked(
                error,
                split_words(&text.read_untracked()),
                t!("A quote is left open."),
            )
        };
        let variables = checked(
            env_error,
            parse_variables(&env.read_untracked()),
            t!("Write one NAME=VALUE on each line."),
        );
        let (Some(name), Some(command), Some(args), Some(env)) = (
            name,
            words(command, command_error),
            words(args, args_error),
            variables,
        ) else {
            return;
        };
        let (protocol, family) = if PROTOCOLS.contains(&kind.as_str()) {
            let family = profile.family.clone();
            (Some(kind), family.filter(|_| profile.protocol.is_some()))
        } else {
            (None, Some(kind))
        };
        let model =
            Some(model.read_untracked().trim().to_owned()).filter(|model| !model.is_empty());
        let edited = Profile {
            family,
            protocol,
            model,
            command,
            args,
            env,
        };
        task.run(api::save_profile(&name, &edited), move |_| on_close.run(()));
    };
    on_shown(|| browser::focus_soon(".profile-editor :is(input, select)"));
    view! {
        <form class="panel profile-editor" on:submit=save>
            <h2>{if is_new { t!("Add profile") } else { name.get_untracked() }}</h2>
            <div class="fields" data-layout="split">
                {is_new
                    .then(|| {
                        view! {
                            <TextField
                                id="profile-name"
                                label=t!("Name")
                                text=name
                                error=name_error
                                is_required=true
                            />
                        }
                    })}
                <Field control="profile-kind" label=t!("Family")>
                    <Select id="profile-kind" options=kinds value=kind />
                </Field>
                <TextField id="profile-model" label=t!("Model") text=model />
                <TextField
                    id="profile-command"
                    label=t!("Command")
                    text=command
                    kind=InputKind::Code
                    error=command_error
                    hint=t!("Leave it empty for the family's own program.")
                />
                <TextField
                    id="profile-args"
                    label=t!("Arguments")
                    text=args
                    kind=InputKind::Code
                    error=args_error
                />
                <TextField
                    id="profile-env"
                    label=t!("Environment")
                    text=env
                    kind=InputKind::Script
                    error=env_error
                    hint=t!("Write one NAME=VALUE on each line.")
                />
            </div>
            <TaskError task />
            <Actions>
                <Button icon=lu::LuCheck label=t!("Save") look=Look::Primary is_busy=task.busy />
                <Button icon=lu::LuX label=t!("Cancel") look=Look::Quiet on_click=on_close />
            </Actions>
        </form>
    }
}

fn is_family(agent: &Agent) -> bool {
    agent.family.as_ref() == Some(&agent.name)
}

/// The families, then the bare protocols, each with its label.
fn kinds(agents: &[Agent]) -> Vec<(String, String)> {
    let mut kinds = Vec::new();
    for agent in agents {
        if is_family(agent) {
            kinds.push((agent.name.clone(), agent.label.clone()));
        }
    }
    kinds.push(("acp".into(), t!("Another program that speaks ACP")));
    kinds.push((
        "plain".into(),
        t!("Another program: prompt on stdin, reply on stdout"),
    ));
    kinds
}

/// The profile's bare protocol, else its family, else the first family.
fn present_kind(name: &str, profile: &Profile, agents: &[Agent]) -> Option<String> {
    if let Some(protocol) = &profile.protocol
        && PROTOCOLS.contains(&protocol.as_str())
    {
        return Some(protocol.clone());
    }
    if let Some(agent) = agents.iter().find(|agent| agent.name == name)
        && agent.family.is_some()
    {
        return agent.family.clone();
    }
    let first_family = agents.iter().find(|agent| is_family(agent))?;
    Some(first_family.name.clone())
}

/// None if a line is not `NAME=VALUE`.
fn parse_variables(text: &str) -> Option<BTreeMap<String, String>> {
    let mut variables = BTreeMap::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (name, value) = line.split_once('=')?;
        variables.insert(name.trim().to_owned(), value.to_owned());
    }
    Some(variables)
}

/// Shows `fault` beside a field for as long as its value cannot be read.
fn checked<T>(error: RwSignal<String>, value: Option<T>, fault: String) -> Option<T> {
    error.set(if value.is_some() {
        String::new()
    } else {
        fault
    });
    value
}
