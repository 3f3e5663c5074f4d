//! All that the parts of one form share.

use goalpost_model::{
    agent::Agent,
    answers::Answers,
    copy::Workspace,
    draft::Draft,
    evidence::Proof,
    folder::{Folder, FolderKind, Project, ProjectDefaults},
    form::Widget,
    limit_text::read_limits,
    preset::Preset,
    run::RunPage,
    submission::{Submission, Value},
};
use leptos::prelude::*;

use super::{draft::KeptDraft, starting::Starting, usual::Usual};
use crate::{
    api::{self, Call, Common, Loaded, Pending},
    browser, language,
    widgets::Binding,
};

/// The first half of a form's state: the project. The rest can be asked for once that has loaded.
#[derive(Clone, Copy)]
pub struct Basis {
    preset: StoredValue<Preset>,
    kept: KeptDraft,
    own: Memo<Submission>,
    project: Loaded<Project>,
    last_run: Loaded<RunPage>,
}

impl Basis {
    pub fn load(preset: Preset, kept: KeptDraft) -> Self {
        let (preset, folders) = (StoredValue::new(preset), Common::get().folders);
        let own =
            Memo::new(move |_| own_answers(&kept.draft.read(), &preset.read_value(), folders));
        let typed_project = browser::settled(move || own.read().project.trim().to_owned());
        Self {
            preset,
            kept,
            own,
            project: api::load(move || ask_about(&typed_project.get())),
            last_run: api::load(|| Some(api::last_run("", ""))),
        }
    }

    pub fn pending(self) -> Vec<Pending> {
        vec![self.project.pending(), self.last_run.pending()]
    }
}

fn ask_about(project: &str) -> Option<Call<Project>> {
    (!project.is_empty()).then(|| api::project(project))
}

#[derive(Clone, Copy)]
pub struct State {
    pub preset: StoredValue<Preset>,
    pub kept: KeptDraft,
    /// The draft's answers, fitted to this form, with the last project where none is chosen.
    own: Memo<Submission>,
    /// The same with all that is filled in for the user. It is what the form shows.
    pub answers: Memo<Submission>,
    /// What the form sends. It names the workspace, since the API's default is not the form's.
    pub submission: Memo<Submission>,
    /// Empty if there is none.
    pub agent_name: Memo<String>,
    usual: Usual,
    pub agents: Loaded<Vec<Agent>>,
    pub folders: Loaded<Vec<Folder>>,
    pub project: Loaded<Project>,
    /// The real path of the project, once it is known to exist.
    pub project_path: Memo<String>,
    /// Whether all that follows from the project is that of the one which is typed now.
    is_settled: RwSignal<bool>,
    pub starting: Starting,
}

impl State {
    pub fn new(basis: Basis) -> Self {
        let Basis {
            preset,
            kept,
            own,
            project,
            last_run,
        } = basis;
        let Common {
            agents, folders, ..
        } = Common::get();
        let project_path = Memo::new(move |_| {
            project
                .get()
                .map(|project| project.path)
                .unwrap_or_default()
        });
        let usual = Usual::load(preset, agents, project, project_path, last_run);
        let answers =
            Memo::new(move |_| usual.fill_in(own.get(), kept.draft.read().schedule.is_none()));
        let agent_name = Memo::new(move |_| own.get().agent.unwrap_or_else(|| usual.agent.get()));
        let submission = Memo::new(move |_| {
            let mut submission = answers.get();
            let of_project = project.get().and_then(|project| project.defaults.workspace);
            submission.workspace = submission
                .workspace
                .or(of_project)
                .or(Some(Workspace::Copy));
            submission
        });
        let is_settled = RwSignal::new(false);
        let state = Self {
            is_settled,
            preset,
            kept,
            own,
            answers,
            submission,
            agent_name,
            usual,
            agents,
            folders,
            project,
            project_path,
            starting: Starting::new(preset, kept.draft, submission, agents, is_settled),
        };
        let has_loaded = Memo::new(move |_| {
            project.is_answer_to(ask_about(own.read().project.trim())) && usual.is_known.get()
        });
        Effect::new(move || {
            if has_loaded.get() {
                state.recall_answers();
            }
            is_settled.set(has_loaded.get());
        });
        Effect::new(move || state.let_go_of_forgotten_project());
        state
    }

    pub fn pending(self) -> Pending {
        self.usual.here.pending()
    }

    /// They may have been made under another spelling of the project's path.
    fn recall_answers(self) {
        let mut draft = self.kept.draft.get_untracked();
        draft.recall_answers(&self.project_path.get());
        if draft != *self.kept.draft.read_untracked() {
            self.kept.draft.set(draft);
        }
    }

    fn let_go_of_forgotten_project(self) {
        let Some(folders) = self.folders.get() else {
            return;
        };
        let draft = self.kept.draft.get_untracked();
        let path = draft.answers.project;
        let is_known = folders
            .iter()
            .any(|folder| folder.path == path && folder.kind == FolderKind::Project);
        if !is_known && !draft.is_project_typed && !path.is_empty() {
            let form = &self.preset.read_value().form;
            let has_goal = Answers::read(form, &self.own.read_untracked())
                .main_text(form)
                .is_some();
            self.kept.draft.update(|draft| {
                // A goal that was written for it must not start in another.
                draft.is_project_typed = has_goal;
                if !has_goal {
                    draft.move_to_project(String::new(), "");
                }
            });
        }
    }

    /// From the first edit on, the project that was shown stays.
    pub fn edit_draft(self, change: impl FnOnce(&mut Draft)) {
        let mut draft = self.kept.draft.get_untracked();
        draft.answers = self.own.get_untracked();
        change(&mut draft);
        self.kept.draft.set(draft);
    }

    pub fn edit(self, change: impl FnOnce(&mut Submission)) {
        self.edit_draft(|draft| {
            let earlier = draft.choices();
            change(&mut draft.answers);
            if draft.choices() != earlier {
                draft.place_choices();
            }
        });
    }

    pub fn set_project(self, path: String, is_typed: bool) {
        let is_current = self.is_settled.get_untracked();
        let real_path = Some(self.project_path.get_untracked()).filter(|_| is_current);
        self.edit_draft(|draft| {
            draft.is_project_typed = is_typed;
            draft.move_to_project(path, &real_path.unwrap_or_default());
        });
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

    pub fn text_of(self, name: &str) -> Binding<String> {
        let name = StoredValue::new(name.to_owned());
        Binding::new(
            move || self.items(&name.read_value()).join("\n"),
            move |text| self.set(&name.get_value(), Value::Text(text)),
        )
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

    pub fn fallbacks(self) -> Vec<String> {
        let chosen = self.answers.get().fallbacks;
        chosen.unwrap_or_else(|| self.defaults().fallbacks)
    }

    /// What is set of the start and the fallbacks, in a few words. It is empty if nothing is.
    pub fn gist_of_later(self) -> String {
        let answers = self.answers.get();
        let mut parts = Vec::from_iter(answers.typed_start());
        parts.extend(answers.after.map(|_| t!("After another run")));
        parts.extend(self.fallbacks());
        parts.extend(answers.keep.map(|way| language::translate(&way.title())));
        parts.join(" · ")
    }

    pub fn workspace(self) -> Workspace {
        self.submission.read().workspace.unwrap_or(Workspace::Copy)
    }

    /// The user's choice, or else what the server will choose.
    pub fn proof(self) -> Proof {
        let chosen = self.answers.read().proof;
        chosen.or(self.defaults().proof).unwrap_or(Proof::Strict)
    }
}

fn own_answers(draft: &Draft, preset: &Preset, folders: Loaded<Vec<Folder>>) -> Submission {
    let mut answers = draft.answers.clone().fitted_to(&preset.form);
    answers.locale = Some(language::current().tag().to_owned());
    answers.limits = read_limits(&draft.limits).0;
    answers.attachments = draft
        .attachments
        .iter()
        .map(|file| file.path.clone())
        .collect();
    let has_picker = preset.form.field_with(Widget::Project).is_some();
    if answers.project.is_empty() && has_picker && !draft.is_project_typed {
        let mut known = folders.get().into_iter().flatten();
        let last_used = known.find(|folder| folder.kind == FolderKind::Project);
        answers.project = last_used.map(|folder| folder.path).unwrap_or_default();
    }
    answers
}
