//! All that the parts of one form share.

use std::collections::BTreeMap;

use goalpost_model::{
    agent::Agent,
    answers::Answers,
    copy::Workspace,
    evidence::Proof,
    folder::{Folder, FolderKind, Project, ProjectDefaults},
    form::Widget,
    preset::Preset,
    requirement::Gate,
    submission::{Submission, Value},
};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::draft::Draft;
use crate::{
    api::{self, Loaded, Task},
    browser, language,
    widgets::{self, run_list},
};

#[derive(Clone, Copy)]
pub struct State {
    pub preset: StoredValue<Preset>,
    draft: Draft,
    /// The draft, fitted to this form, with the last agent and project where none is chosen.
    pub answers: Memo<Submission>,
    pub agents: Loaded<Vec<Agent>>,
    pub folders: Loaded<Vec<Folder>>,
    pub project: Loaded<Project>,
    /// The real path of the project, once it is known to exist.
    pub project_path: Signal<String>,
    pub gate: Memo<Option<Gate>>,
    /// What is wrong, by field name.
    errors: Memo<BTreeMap<String, String>>,
    /// An answer counts as missing only once the user has tried to start.
    has_tried: RwSignal<bool>,
    /// A project that the user has emptied stays empty.
    has_set_project: RwSignal<bool>,
    pub starting: Task,
    /// Stays the same until an answer changes, so that trying again never starts a second run.
    idempotency_key: StoredValue<Option<String>>,
    open_run: Callback<String>,
}

/// The agents that the preset can use, the installed ones first.
pub fn admitted(preset: &Preset, agents: Option<Vec<Agent>>) -> Vec<Agent> {
    let (found, missing): (Vec<_>, Vec<_>) = agents
        .into_iter()
        .flatten()
        .filter(|agent| preset.admits(agent.family.as_deref()))
        .partition(|agent| agent.path.is_some());
    found.into_iter().chain(missing).collect()
}

impl State {
    pub fn new(preset: Preset, draft: Draft) -> Self {
        let (id, has_picker) = (
            preset.summary.id.clone(),
            preset.form.field_with(Widget::Project).is_some(),
        );
        let (preset, has_tried, has_set_project) = (
            StoredValue::new(preset),
            RwSignal::new(false),
            RwSignal::new(false),
        );
        let (agents, folders) = (
            api::load(|| Some(api::agents())),
            api::load(|| Some(api::folders())),
        );
        let usual_agent = usual_agent(preset, agents);
        let projects_agent = RwSignal::new(None);
        let usual_project = widgets::text_of(move || {
            let used = folders
                .get()
                .into_iter()
                .flatten()
                .find(|folder| folder.kind == FolderKind::Project);
            used.filter(|_| has_picker && !has_set_project.get())
                .map(|folder| folder.path)
                .unwrap_or_default()
        });
        let answers = Memo::new(move |_| {
            let mut answers = draft.answers.get().fitted_to(&preset.read_value().form);
            answers.agent = answers
                .agent
                .or(projects_agent.get())
                .or(Some(usual_agent.get()))
                .filter(|agent| !agent.is_empty());
            answers.locale = Some(language::current().tag().to_owned());
            if answers.project.is_empty() {
                answers.project = usual_project.get();
            }
            answers
        });

        let typed_project = browser::settled(widgets::text_of(move || {
            answers.read().project.trim().to_owned()
        }));
        let project = api::load(move || {
            typed_project.with(|path| (!path.is_empty()).then(|| api::project(path)))
        });
        Effect::new(move || {
            projects_agent.set(project.get().and_then(|project| project.defaults.agent));
        });
        let project_path = widgets::text_of(move || {
            project
                .get()
                .map(|project| project.path)
                .unwrap_or_default()
        });
        let agent = widgets::text_of(move || answers.read().agent.clone().unwrap_or_default());
        let (starting, navigate) = (Task::new(), use_navigate());
        let errors = Memo::new(move |_| {
            let read = Answers::read(&preset.read_value().form, &answers.read());
            let faults = read
                .missing
                .into_iter()
                .filter(|_| has_tried.get())
                .chain(read.invalid);
            let mut errors = starting
                .error
                .get()
                .map(|error| error.fields)
                .unwrap_or_default();
            errors.extend(faults.map(|(name, fault)| (name, fault.text(language::current()))));
            errors
        });
        let (gate, idempotency_key) =
            (follow_gate(id, agent, project_path), StoredValue::new(None));
        let open_run = Callback::new(move |id: String| {
            navigate(
                &run_list::address(&id),
                leptos_router::NavigateOptions::default(),
            );
        });
        Self {
            preset,
            draft,
            answers,
            agents,
            folders,
            project,
            project_path,
            gate,
            errors,
            has_tried,
            has_set_project,
            starting,
            idempotency_key,
            open_run,
        }
    }

    pub fn edit(self, change: impl FnOnce(&mut Submission)) {
        let mut answers = self.answers.get_untracked();
        let shown_agent = answers.agent.clone();
        change(&mut answers);
        if answers.agent == shown_agent {
            // Until the user chooses one, the agent follows the project.
            answers
                .agent
                .clone_from(&self.draft.answers.read_untracked().agent);
        }
        self.replace(answers);
    }

    fn replace(self, answers: Submission) {
        self.draft.answers.set(answers);
        self.idempotency_key.set_value(None);
        self.starting.error.set(None);
    }

    pub fn set_project(self, path: String) {
        self.has_set_project.set(true);
        self.edit(|answers| (answers.project, answers.repositories) = (path, Vec::new()));
    }

    pub fn items(self, name: &str) -> Vec<String> {
        self.answers
            .read()
            .values
            .get(name)
            .map(Value::items)
            .unwrap_or_default()
    }

    pub fn set(self, name: &str, value: Value) {
        self.edit(|answers| drop(answers.values.insert(name.to_owned(), value)));
    }

    pub fn error_of(self, name: &str) -> Signal<String> {
        let name = name.to_owned();
        widgets::text_of(move || self.errors.read().get(&name).cloned().unwrap_or_default())
    }

    pub fn agent(self) -> Option<Agent> {
        let name = self.answers.read().agent.clone()?;
        self.agents
            .get()?
            .into_iter()
            .find(|agent| agent.name == name)
    }

    /// What the project's `goalpost.toml` says.
    pub fn defaults(self) -> ProjectDefaults {
        self.project
            .get()
            .map(|project| project.defaults)
            .unwrap_or_default()
    }

    /// At least one, which may be empty.
    pub fn checks(self) -> Vec<String> {
        let answers = self.answers.read();
        let mut checks: Vec<String> = answers
            .done_when
            .iter()
            .chain(&answers.checks)
            .cloned()
            .collect();
        if checks.is_empty() {
            checks = self.defaults().done_when;
        }
        checks.resize(checks.len().max(1), String::new());
        checks
    }

    pub fn edit_checks(self, change: impl FnOnce(&mut Vec<String>)) {
        let mut checks = untrack(|| self.checks());
        change(&mut checks);
        self.edit(|answers| {
            answers.checks = checks.split_off(1);
            answers.done_when = checks.pop();
        });
    }

    fn lacks_git(self) -> bool {
        let repositories = self.project.get().map(|project| project.repositories);
        repositories.is_some_and(|all| all.iter().all(|repository| !repository.under_git))
    }

    /// The user's choice, or else what the server will choose.
    pub fn workspace(self) -> Workspace {
        let usual = if self.lacks_git() {
            Workspace::InPlace
        } else {
            Workspace::Copy
        };
        let chosen = self.answers.read().workspace;
        chosen.or(self.defaults().workspace).unwrap_or(usual)
    }

    /// The same for the proof.
    pub fn proof(self) -> Proof {
        let usual = if self.lacks_git() {
            Proof::Basic
        } else {
            Proof::Strict
        };
        let chosen = self.answers.read().proof;
        chosen.or(self.defaults().proof).unwrap_or(usual)
    }

    pub fn has_errors(self) -> bool {
        self.has_tried.get() && !self.errors.read().is_empty()
    }

    pub fn start(self) {
        self.has_tried.set(true);
        self.starting.error.set(None);
        if !self.errors.read_untracked().is_empty() {
            return browser::focus_soon(".field:has(.field-error) :is(input, textarea, select)");
        }
        let key = self.idempotency_key.get_value().unwrap_or_else(|| {
            window()
                .crypto()
                .map(|crypto| crypto.random_uuid())
                .unwrap_or_default()
        });
        self.idempotency_key.set_value(Some(key.clone()));
        let submission = Submission {
            recommended_defaults: true,
            ..self.answers.get_untracked()
        };
        self.starting
            .run(api::start_run(&submission, key), move |run| {
                self.draft.discard();
                self.open_run.run(run.id);
            });
    }
}

/// The agent of the last run if it can do this one, else the first that can.
fn usual_agent(preset: StoredValue<Preset>, agents: Loaded<Vec<Agent>>) -> Signal<String> {
    let last_run = api::load(|| Some(api::runs(&[("limit", "1")])));
    widgets::text_of(move || {
        let agents = admitted(&preset.read_value(), agents.get());
        let last = last_run.get().and_then(|page| page.runs.into_iter().next());
        let used = agents.iter().find(|agent| {
            agent.path.is_some() && last.as_ref().is_some_and(|run| run.agent == agent.name)
        });
        used.or(agents.first())
            .map(|agent| agent.name.clone())
            .unwrap_or_default()
    })
}

/// The rows that the disk tells come at once, and the probes fill in the rest.
fn follow_gate(
    preset: String,
    agent: Signal<String>,
    project: Signal<String>,
) -> Memo<Option<Gate>> {
    let preset = StoredValue::new(preset);
    let ask =
        move |probe| api::requirements(&preset.read_value(), &agent.get(), &project.get(), probe);
    let read = api::load(move || Some(ask(false)));
    let needs_probes = widgets::flag(move || {
        read.get()
            .is_some_and(|gate| gate.requirements.iter().any(|row| row.satisfied.is_none()))
    });
    let probed = api::load_later(move || needs_probes.get().then(|| ask(true)));
    Memo::new(move |_| {
        let (mut gate, probed) = (read.get()?, probed.get().unwrap_or_default().requirements);
        for (row, probed) in gate
            .requirements
            .iter_mut()
            .zip(probed)
            .filter(|(row, _)| row.satisfied.is_none())
        {
            *row = probed;
        }
        Some(gate)
    })
}
