//! The command picker: grouped commands, each with a badge for the skill it needs.

use goalpost_model::form::{Command, CommandGroup, Field};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{controls::id_of, state::State};
use crate::widgets::{self, Text, Tone, all, icon, toggled};

const SEARCHABLE_FROM: usize = 8;

/// None where the only command needs no skill, and so there is nothing to choose or know.
pub fn picker(state: State, field: &Field) -> Option<AnyView> {
    let form = state.preset.read_value().form.clone();
    if form.commands.len() <= 1 && form.commands.iter().all(|command| command.skill.is_none()) {
        return None;
    }
    let (search, groups) = (RwSignal::new(String::new()), form.grouped_commands());
    let is_filtered_out = |commands: Vec<Command>| {
        widgets::flag(move || {
            !commands
                .iter()
                .any(|command| command.matches(&search.read()))
        })
    };
    let draw_group = |(group, commands): &(Option<&CommandGroup>, Vec<&Command>)| {
        let heading = group.filter(|_| groups.len() > 1).map(|group| {
            view! { <div class="command-group-title"><strong>{group.title.clone()}</strong>{group.description.as_deref().map(widgets::note)}</div> }
        });
        let lines = commands.iter().map(|&command| {
            draw(
                state,
                field,
                command,
                is_filtered_out(vec![command.clone()]),
                form.commands.len() == 1,
            )
        });
        let hidden = is_filtered_out(commands.iter().copied().cloned().collect());
        view! { <div class="command-group" hidden=hidden>{heading}{all(lines)}</div> }.into_any()
    };
    let search_box = (form.commands.len() >= SEARCHABLE_FROM)
        .then(|| Text::bound("command-search", search).search(t!("Search commands")));
    let nothing_matches = is_filtered_out(form.commands.clone());
    let view = view! {
        <div class="command-picker">
            {search_box}
            <div class="commands">
                {all(groups.iter().map(draw_group))}
                {widgets::when(move || nothing_matches.get(), || widgets::note(&t!("No command matches.")))}
            </div>
        </div>
    };
    Some(view.into_any())
}

fn draw(
    state: State,
    field: &Field,
    command: &Command,
    hidden: Signal<bool>,
    is_only: bool,
) -> AnyView {
    let (id, multiple) = (
        StoredValue::new(command.id.clone()),
        field.multiple && !is_only,
    );
    let checked =
        widgets::flag(move || is_only || state.answers.read().commands.contains(&id.read_value()));
    let set = move |on| {
        state.edit(|answers| {
            answers.commands = toggled(answers.commands.clone(), id.get_value(), on, multiple);
        });
    };
    let label = view! {
        <span class="command-name">{command.label.clone()}</span>
        {command.skill.clone().map(|skill| skill_badge(state, skill))}
        {command.description.clone().map(|description| view! { <span class="command-description">{description}</span> })}
    };
    let docs = command.docs_url.clone().map(|address| {
        let name = t!("Documentation of %{name}", name = command.label);
        view! { <a class="button quiet" href=address target="_blank" rel="noreferrer" aria-label=name.clone() title=name>{icon(lu::LuExternalLink)}</a> }
    });
    view! { <div class="command" hidden=hidden>{widgets::checkbox((!multiple).then(|| id_of(field)), checked, set, label.into_any())}{docs}</div> }.into_any()
}

fn skill_badge(state: State, skill: String) -> AnyView {
    widgets::dynamic(move || {
        match state
            .gate
            .read()
            .as_ref()
            .and_then(|gate| gate.skill_row(&skill)?.satisfied)
        {
            Some(true) => widgets::badge(
                Tone::Good,
                Some(lu::LuCheck),
                t!("%{skill} · installed", skill),
            ),
            Some(false) => widgets::badge(
                Tone::Warning,
                Some(lu::LuTriangleAlert),
                t!("%{skill} · missing", skill),
            ),
            None => widgets::badge(Tone::Neutral, Some(lu::LuPuzzle), skill.clone()),
        }
    })
}
