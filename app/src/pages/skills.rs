//! Skills against agents, with update and removal.

use goalpost_model::{
    agent::Agent,
    folder::FolderKind,
    share::{self, segment},
    skill::{OwnFiles, Skill, SkillUpdate, short_commit},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::install::own_files;
use crate::{
    api::{self, Task},
    widgets::{self, Button, Tone, all, badge},
};

pub fn skills() -> AnyView {
    let project = RwSignal::new(String::new());
    let (skills, agents, folders) = (
        api::load(move || Some(api::skills(&project.read()))),
        api::load(|| Some(api::agents())),
        api::load(|| Some(api::folders())),
    );
    let place = widgets::dynamic(move || {
        let projects = folders
            .get()
            .into_iter()
            .flatten()
            .filter(|folder| folder.kind == FolderKind::Project);
        let options = [(String::new(), t!("Your own skills"))].into_iter().chain(
            projects.map(|folder| (folder.path, t!("With those of %{name}", name = folder.name))),
        );
        widgets::select(
            "skills-project",
            Some(t!("Project")),
            options.collect(),
            project.into(),
            move |path| {
                project.set(path);
            },
        )
    });
    let add = widgets::link_button(
        "button primary",
        lu::LuPlus,
        t!("Add skills"),
        share::address("/skills/install", [("return", "/skills")]),
    );
    let list = skills.view(move |skills| {
        widgets::dynamic(move || {
            let agents: Vec<Agent> = agents
                .get()
                .into_iter()
                .flatten()
                .filter(|agent| agent.path.is_some())
                .collect();
            if skills.is_empty() {
                return widgets::empty(
                    lu::LuPuzzle,
                    t!("No skills yet"),
                    &t!("Add some from a git repository, a folder or a zip."),
                );
            }
            widgets::rows(skills.iter().map(|skill| line(skill, &agents, project)))
        })
    });
    all([
        widgets::page_header(
            t!("Skills"),
            &t!("A skill counts as installed where an agent really finds it."),
            all([place, add]),
        ),
        list,
    ])
}

fn line(skill: &Skill, agents: &[Agent], project: RwSignal<String>) -> AnyView {
    let (name, task, update) = (
        StoredValue::new(skill.name.clone()),
        Task::new(),
        RwSignal::new(None),
    );
    let state = |agent: &Agent| {
        let (tone, symbol, text) = if skill.agents.contains(&agent.name) {
            (
                Tone::Good,
                lu::LuCheck,
                t!("%{skill} · installed", skill = agent.label),
            )
        } else {
            (
                Tone::Neutral,
                lu::LuMinus,
                t!("%{skill} · missing", skill = agent.label),
            )
        };
        badge(tone, Some(symbol), text)
    };
    let install = install_link(skill, agents);
    let edited = RwSignal::new(None::<OwnFiles>);
    let remove = move || {
        let removal = api::remove_skill(&name.read_value(), &project.read_untracked());
        task.run(removal, move |_| edited.set(None));
    };
    let manage = skill.source.as_ref().map(|_| {
        let look = move || {
            task.run(
                api::preview_skill_update(&name.read_value(), &project.read_untracked()),
                move |found| {
                    update.set(Some(found));
                },
            );
        };
        let remove_unless_edited = move || {
            let preview = api::preview_skill_removal(&name.read_value(), &project.read_untracked());
            task.run(preview, move |files| {
                if files.paths.is_empty() {
                    remove();
                } else {
                    edited.set(Some(files));
                }
            });
        };
        all([
            Button::new(lu::LuRefreshCw, t!("Check for updates"))
                .quiet()
                .busy_with(task)
                .on_click(look),
            Button::new(lu::LuTrash2, t!("Remove"))
                .quiet()
                .asking(t!("Really remove?"))
                .on_click(remove_unless_edited),
        ])
    });
    let details = view! {
        {(!skill.description.is_empty()).then(|| view! { <p class="description">{skill.description.clone()}</p> })}
        <div class="chips">{if skill.folders.is_empty() { badge(Tone::Neutral, Some(lu::LuMinus), t!("Not installed")) } else { all(agents.iter().map(state)) }}</div>
        {facts(skill)}
        {task.error_view()}
        {own_files::confirm_removal(edited, remove)}
        {widgets::dynamic(move || update.get().map(|found| changes(found, move |call| task.run(call, move |_| update.set(None)), project)).into_any())}
    };
    widgets::row(
        view! { <strong>{skill.name.clone()}</strong> }.into_any(),
        details.into_any(),
        all(install.into_iter().chain(manage)),
    )
}

fn facts(skill: &Skill) -> AnyView {
    let preset = |id: &String| {
        view! { <a href=format!("/presets/{}", segment(id))>{id.clone()}</a> }.into_any()
    };
    let facts = [
        (t!("Source"), skill.source.as_deref().map(widgets::code)),
        (
            t!("Commit"),
            skill
                .commit
                .as_deref()
                .map(|commit| widgets::code(short_commit(commit))),
        ),
        (
            t!("Needed by"),
            (!skill.needed_by.is_empty()).then(|| all(skill.needed_by.iter().map(preset))),
        ),
        (
            t!("Folders"),
            (!skill.folders.is_empty())
                .then(|| all(skill.folders.iter().map(|folder| widgets::code(folder)))),
        ),
    ];
    widgets::facts(
        facts
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect(),
    )
}

/// Installs only for the agents that lack the skill, so that the others' copies are left alone.
fn install_link(skill: &Skill, agents: &[Agent]) -> Option<AnyView> {
    let mut pairs = Vec::new();
    for agent in agents {
        if !skill.agents.contains(&agent.name) {
            pairs.push(("agent", agent.name.as_str()));
        }
    }
    if pairs.is_empty() && !skill.folders.is_empty() {
        return None;
    }
    pairs.push(("skill", skill.name.as_str()));
    pairs.push(("source", skill.source.as_deref().unwrap_or_default()));
    pairs.push(("return", "/skills"));
    let address = share::filled_address("/skills/install", &pairs);
    Some(widgets::link_button(
        "button",
        lu::LuDownload,
        t!("Install"),
        address,
    ))
}

fn changes(
    update: SkillUpdate,
    apply: impl Fn(api::Call<api::Done>) + 'static,
    project: RwSignal<String>,
) -> AnyView {
    let SkillUpdate {
        ticket,
        name,
        to_commit,
        changes,
        own_files,
        ..
    } = update;
    if changes.is_empty() {
        return widgets::callout(Tone::Good, &t!("It is up to date."));
    }
    let label = to_commit.map_or_else(
        || t!("Update"),
        |commit| t!("Update to %{version}", version = short_commit(&commit)),
    );
    let button = Button::new(lu::LuDownload, label)
        .primary()
        .on_click(move || {
            apply(api::update_skill(
                &name,
                &project.read_untracked(),
                ticket.clone(),
            ));
        });
    view! { {own_files::warning(&own_files)}<div class="diff">{all(changes.into_iter().map(|file| widgets::file_diff(file.path.clone(), file, true)))}</div><div class="actions">{button}</div> }.into_any()
}
