//! The command picker: grouped commands, each with a badge for the skill it needs.

use goalpost_model::form::{Command, CommandGroup, Field};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{folders::id_of, requirements::GateState, state::State};
use crate::widgets::{
    Binding, Checkbox, Icon, InputKind, Note, TextInput, presets::SkillBadge, toggled,
};

const SEARCHABLE_FROM: usize = 8;

#[component]
pub fn CommandPicker(state: State, field: Field) -> impl IntoView {
    let form = state.preset.read_value().form.clone();
    let search = RwSignal::new(String::new());
    let has_no_match = |commands: Vec<Command>| {
        Memo::new(move |_| {
            !commands
                .iter()
                .any(|command| command.matches(&search.read()))
        })
    };
    let is_only = form.commands.len() == 1;
    let radio_group = (!field.multiple || is_only).then(|| id_of(&field));
    let groups = form.grouped_commands();
    let draw_group = |(group, commands): &(Option<&CommandGroup>, Vec<&Command>)| {
        let heading = group.filter(|_| groups.len() > 1).cloned().map(|group| {
            view! {
                <div class="command-group-title">
                    <strong>{group.title}</strong>
                    <Note text=group.description.unwrap_or_default() />
                </div>
            }
        });
        let commands: Vec<Command> = commands.iter().copied().cloned().collect();
        let is_hidden = has_no_match(commands.clone());
        let lines = commands.into_iter().map(|command| {
            let is_hidden = has_no_match(vec![command.clone()]);
            view! { <CommandLine state command radio_group=radio_group.clone() is_hidden is_only /> }
        });
        view! {
            <div class="command-group" hidden=is_hidden>
                {heading}
                {lines.collect_view()}
            </div>
        }
    };
    let search_box = (form.commands.len() >= SEARCHABLE_FROM).then(|| {
        view! {
            <TextInput
                id="command-search"
                text=search
                kind=InputKind::Search
                name=t!("Search commands")
                placeholder=t!("Search commands")
            />
        }
    });
    let nothing_matches = has_no_match(form.commands.clone());
    let lists = groups.iter().map(draw_group).collect_view();
    view! {
        <div class="command-picker">
            {search_box}
            <div class="commands">
                {lists} <Show when=move || nothing_matches.get()>
                    <Note text=t!("No command matches.") />
                </Show>
            </div>
        </div>
    }
}

#[component]
fn CommandLine(
    state: State,
    command: Command,
    radio_group: Option<String>,
    is_hidden: Memo<bool>,
    is_only: bool,
) -> impl IntoView {
    let (id, multiple) = (StoredValue::new(command.id), radio_group.is_none());
    let checked = Binding::new(
        move || is_only || state.answers.read().commands.contains(&id.read_value()),
        move |is_on| {
            state.edit(|answers| {
                answers.commands =
                    toggled(answers.commands.clone(), id.get_value(), is_on, multiple);
            });
        },
    );
    let GateState(gate) = expect_context();
    let badge = command.skill.map(|skill| {
        move || {
            let is_installed = gate.read().skill_row(&skill).and_then(|row| row.satisfied);
            view! { <SkillBadge skill=skill.clone() is_installed /> }
        }
    });
    let docs = command.docs_url.map(|address| {
        let name = t!("Documentation of %{name}", name = command.label);
        view! {
            <a
                class="button quiet"
                href=address
                target="_blank"
                rel="noreferrer"
                aria-label=name.clone()
                title=name
            >
                <Icon symbol=lu::LuExternalLink />
            </a>
        }
    });
    view! {
        <div class="command" hidden=is_hidden>
            <Checkbox checked group=radio_group>
                <span class="command-name">{command.label}</span>
                {badge}
                {command
                    .description
                    .map(|text| view! { <span class="command-description">{text}</span> })}
            </Checkbox>
            {docs}
        </div>
    }
}
