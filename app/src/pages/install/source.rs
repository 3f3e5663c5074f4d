//! One source on the install page, and the skills that it turns out to have.

use goalpost_model::skill::{SkillFile, SkillRequest, StagedSkill, StagedSkills, short_commit};
use icondata_lu as lu;
use leptos::{ev::SubmitEvent, prelude::*};

use crate::{
    api::{self, Task},
    widgets::{self, Button, Text, Tone, all},
};

const MOST_FILES: usize = 300;

#[derive(Clone, Copy)]
pub struct Source {
    number: usize,
    address: RwSignal<String>,
    /// Empty asks for all that it has.
    wanted: StoredValue<Vec<String>>,
    fetching: Task,
    staged: RwSignal<Option<StagedSkills>>,
    left_out: RwSignal<Vec<String>>,
}

impl Source {
    /// A source that Goalpost itself knows is fetched at once.
    pub fn new(number: usize, known: Option<String>, suggested: &str, wanted: Vec<String>) -> Self {
        let (is_known, address) = (
            known.is_some(),
            RwSignal::new(known.unwrap_or_else(|| suggested.to_owned())),
        );
        let source = Self {
            number,
            address,
            wanted: StoredValue::new(wanted),
            fetching: Task::new(),
            staged: RwSignal::new(None),
            left_out: RwSignal::new(Vec::new()),
        };
        if is_known {
            Effect::new(move || untrack(|| source.fetch()));
        }
        source
    }

    fn fetch(self) {
        self.staged.set(None);
        let request = SkillRequest {
            source: self.address.get_untracked(),
            skills: self.wanted.get_value(),
        };
        self.fetching
            .run(api::inspect_skills(&request), move |staged| {
                self.staged.set(Some(staged));
            });
    }

    pub fn fetch_if_needed(self) {
        if self.staged.read_untracked().is_none() {
            self.fetch();
        }
    }

    pub fn is_busy(self) -> bool {
        self.fetching.busy.get()
    }

    /// The ticket and the chosen skills, once fetched.
    pub fn picks(self) -> Option<(String, Vec<String>)> {
        let StagedSkills { ticket, skills, .. } = self.staged.get()?;
        Some((
            ticket,
            skills
                .into_iter()
                .map(|skill| skill.name)
                .filter(|name| !self.left_out.read().contains(name))
                .collect(),
        ))
    }

    pub fn panel(self) -> AnyView {
        let look = move |event: SubmitEvent| {
            event.prevent_default();
            self.fetch();
        };
        let retype = move |address| {
            self.address.set(address);
            self.staged.set(None);
        };
        let id = format!("source-{}", self.number);
        let input = Text::new(&id, self.address.into(), retype)
            .monospace()
            .placeholder("owner/repo".to_owned())
            .control();
        let control = view! { <div class="inline-form">{input}{Button::new(lu::LuEye, t!("Look")).busy_with(self.fetching).submitting()}</div> };
        let hint =
            t!("owner/repo, a git URL as pasted from a browser, or the path of a folder or zip.");
        let label = match &self.wanted.read_value()[..] {
            [] => t!("Source"),
            names => t!("Source of %{name}", name = names.join(", ")),
        };
        let found = widgets::dynamic(move || {
            let Some(staged) = self.staged.get() else {
                return ().into_any();
            };
            let commit = staged.commit.as_deref().map(|commit| {
                widgets::facts(vec![(t!("Commit"), widgets::code(short_commit(commit)))])
            });
            let is_only = staged.skills.len() == 1;
            all(commit.into_iter().chain(
                staged
                    .skills
                    .into_iter()
                    .map(|skill| self.skill(skill, is_only)),
            ))
        });
        view! {
            <section class="form-section">
                <form on:submit=look>{widgets::field(Some(&id), label, false, Some(&hint), String::new().into(), control.into_any())}</form>
                {self.fetching.error_view()}
                {widgets::when(move || self.is_busy(), || all([widgets::note(&t!("Fetching…")), widgets::loading()]))}
                {found}
            </section>
        }
        .into_any()
    }

    fn skill(self, skill: StagedSkill, is_only: bool) -> AnyView {
        let (name, scripts) = (
            StoredValue::new(skill.name.clone()),
            skill.files.iter().filter(|file| file.script).count(),
        );
        let title = view! { <h2>{skill.name}</h2> }.into_any();
        let title = if is_only {
            title
        } else {
            let set = move |on: bool| {
                self.left_out.update(|names| {
                    *names = widgets::toggled(names.clone(), name.get_value(), !on, true);
                });
            };
            widgets::checkbox(
                None,
                widgets::flag(move || !self.left_out.read().contains(&name.read_value())),
                set,
                title,
            )
        };
        let file = |file: &SkillFile| {
            let script = file
                .script
                .then(|| widgets::badge(Tone::Warning, Some(lu::LuTerminal), t!("Script")));
            view! { <li>{widgets::code(&file.path)}{script}<span class="note">{format!("{} KiB", file.bytes.div_ceil(1024))}</span></li> }.into_any()
        };
        // Scripts first, so that none is among those left out.
        let files = skill
            .files
            .iter()
            .filter(|file| file.script)
            .chain(skill.files.iter().filter(|file| !file.script))
            .take(MOST_FILES.max(scripts));
        view! {
            <article class="panel staged">
                {title}
                <p class="description">{skill.description}</p>
                <details class="fold" open=is_only>
                    <summary>{t!("Files: %{count}, of which scripts: %{scripts}", count = skill.files.len(), scripts)}</summary>
                    <ul class="fold-content file-names">{all(files.map(file))}</ul>
                </details>
                <details class="fold" open=is_only><summary>"SKILL.md"</summary><div class="fold-content">{widgets::markdown(skill.html)}</div></details>
            </article>
        }
        .into_any()
    }
}
