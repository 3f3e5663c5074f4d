//! Finds commands in all presets.

use goalpost_agents::Roster;
use goalpost_model::{Locale, form::Command, preset::FoundCommand};

use crate::{
    Presets,
    gate::{self, Question},
    task_list::command_in,
};

const MOST_FOUND: usize = 40;

/// Each word must be in the command or in its preset's name. Those whose own name fits come first.
pub fn find_commands(
    presets: &Presets,
    roster: &Roster,
    search: &str,
    question: &Question,
    locale: Locale,
) -> Vec<FoundCommand> {
    let search = search.trim().to_lowercase();
    let mut found = Vec::new();
    for preset in presets
        .list(locale)
        .into_iter()
        .filter(|preset| preset.enabled)
    {
        let Ok(package) = presets.package(&preset.id) else {
            continue;
        };
        let form = package.form(locale.tag());
        let names = format!("{} {}", preset.id, preset.name).to_lowercase();
        let fits = |command: &&Command| {
            let mut words = search.split_whitespace();
            words.all(|word| command.matches(word) || names.contains(word))
        };
        let text_field = form.main_text_field();
        for command in form.commands.iter().filter(fits) {
            let entry = FoundCommand {
                preset: preset.id.clone(),
                preset_name: preset.name.clone(),
                text_field: text_field.map(|field| field.name.clone()),
                command: command.clone(),
                has_skill: None,
                missing_skills: Vec::new(),
            };
            found.push((package.clone(), entry));
        }
    }
    let starts_so = |name: &String| name.to_lowercase().starts_with(&search);
    found.sort_by_key(|(_, FoundCommand { command, .. })| {
        let is_named = search.split_whitespace().any(|word| word == command.id);
        (
            !is_named,
            !starts_so(&command.id) && !starts_so(&command.label),
        )
    });
    found.truncate(MOST_FOUND);
    for (package, entry) in &mut found {
        if let Some(skill) = &entry.command.skill
            && let Ok(gate) = gate::report(package, roster, question, locale)
        {
            entry.has_skill = gate.skill_row(skill).and_then(|row| row.satisfied);
            entry.missing_skills = gate.missing_skills();
        }
    }
    found.into_iter().map(|(_, entry)| entry).collect()
}

/// The command that a task's title starts with, as in `/review` or `/ui-master:polish`.
pub fn command_of_task(
    presets: &Presets,
    roster: &Roster,
    title: &str,
    question: &Question,
    locale: Locale,
) -> Option<FoundCommand> {
    let (word, _) = command_in(title)?;
    let (preset, id) = word.split_once(':').unwrap_or(("", word));
    let mut found =
        find_commands(presets, roster, &format!("{preset} {id}"), question, locale).into_iter();
    found.find(|found| found.command.id == id && (preset.is_empty() || found.preset == preset))
}
