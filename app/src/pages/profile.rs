//! The form that adds or edits an agent's profile.

use goalpost_model::{
    agent::{Agent, Profile},
    share::{join_words, split_words},
    variables,
};
use icondata_lu as lu;
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    api::{self, Task},
    browser,
    language::translate,
    widgets::{
        Actions, Binding, Button, ButtonStyle, Field, InputKind, Select, TaskError, TextField,
    },
};

const PROTOCOLS: [&str; 2] = ["acp", "plain"];

/// A profile without a name is a new one.
#[derive(Clone, Default)]
pub struct Editing {
    pub name: String,
    pub profile: Profile,
}

/// A box's text, and what is wrong with it.
#[derive(Clone, Copy)]
struct Typed {
    text: RwSignal<String>,
    error: RwSignal<String>,
}

impl Typed {
    fn new(text: String) -> Self {
        Self {
            text: RwSignal::new(text),
            error: RwSignal::new(String::new()),
        }
    }

    /// Shows the fault for as long as the text cannot be read.
    fn read<T>(self, reader: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let value = reader(&self.text.get_untracked());
        self.error
            .set(value.as_ref().err().cloned().unwrap_or_default());
        value.ok()
    }
}

fn words(typed: &str) -> Result<Vec<String>, String> {
    split_words(typed).ok_or_else(|| t!("A quote is left open."))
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
    let name = Typed::new(name);
    let earlier = profile.clone();
    let kind = kind_following(name.text, earlier.clone(), agents.clone());
    let model = RwSignal::new(profile.model.unwrap_or_default());
    let command = Typed::new(join_words(&profile.command));
    let args = Typed::new(join_words(&profile.args));
    let env = Typed::new(variables::to_text(&profile.env));

    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let profiles = || agents.iter().filter(|agent| agent.profile.is_some());
        let is_taken = |name: &str| is_new && profiles().any(|agent| agent.name == name);
        let free_name = |typed: &str| {
            Some(typed.trim().to_owned())
                .filter(|name| !name.is_empty() && !is_taken(name))
                .ok_or_else(|| t!("Give it a name that no other profile has."))
        };
        let (Some(name), Some(command), Some(args), Some(env)) = (
            name.read(free_name),
            command.read(words),
            args.read(words),
            env.read(|typed| variables::parse(typed).map_err(|fault| translate(&fault))),
        ) else {
            return;
        };
        let (protocol, family) = protocol_and_family(kind.get_untracked(), &earlier);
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
    Effect::new(|| browser::focus_soon(".profile-editor :is(input, select)"));
    view! {
        <form class="panel profile-editor" on:submit=save>
            <h2>{if is_new { t!("Add profile") } else { name.text.get_untracked() }}</h2>
            <div class="fields" data-layout="split">
                {is_new
                    .then(|| {
                        view! {
                            <TextField
                                id="profile-name"
                                label=t!("Name")
                                text=name.text
                                error=name.error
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
                    text=command.text
                    kind=InputKind::Code
                    error=command.error
                    hint=t!("Leave it empty for the family's own program.")
                />
                <TextField
                    id="profile-args"
                    label=t!("Arguments")
                    text=args.text
                    kind=InputKind::Code
                    error=args.error
                />
                <TextField
                    id="profile-env"
                    label=t!("Environment")
                    text=env.text
                    kind=InputKind::Script
                    error=env.error
                    hint=t!("One NAME=VALUE on each line, as in a shell. ~ is your home folder.")
                />
            </div>
            <TaskError task />
            <Actions>
                <Button
                    icon=lu::LuCheck
                    label=t!("Save")
                    kind=ButtonStyle::Primary
                    is_busy=task.busy
                />
                <Button icon=lu::LuX label=t!("Cancel") kind=ButtonStyle::Quiet on_click=on_close />
            </Actions>
        </form>
    }
}

/// A profile that had both keeps its family.
fn protocol_and_family(kind: String, earlier: &Profile) -> (Option<String>, Option<String>) {
    if PROTOCOLS.contains(&kind.as_str()) {
        let family = earlier.family.clone();
        (Some(kind), family.filter(|_| earlier.protocol.is_some()))
    } else {
        (None, Some(kind))
    }
}

/// Until the user chooses one, it follows the name.
fn kind_following(name: RwSignal<String>, profile: Profile, agents: Vec<Agent>) -> Binding<String> {
    let picked = RwSignal::new(None);
    let present = move || {
        let by_name = || present_kind(name.read().trim(), &profile, &agents);
        picked.get().or_else(by_name).unwrap_or_default()
    };
    Binding::new(present, move |kind| picked.set(Some(kind)))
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
    if let Some(agent) = agents
        .iter()
        .find(|agent| agent.name.eq_ignore_ascii_case(name))
        && agent.family.is_some()
    {
        return agent.family.clone();
    }
    let first_family = agents.iter().find(|agent| is_family(agent))?;
    Some(first_family.name.clone())
}
