//! What stands between a form's answers and a run: their faults, and the start itself.

use std::collections::BTreeMap;

use goalpost_model::{
    agent::Agent, answers::Answers, backlog::BacklogOrder, draft::Draft, limit_text::read_limits,
    message::pictures_refused, plan::Split, preset::Preset, run::Run, submission::Submission,
};
use leptos::{ev::KeyboardEvent, prelude::*};

use crate::{
    api::{self, Loaded, Task},
    browser,
    language::translate,
    widgets::{Binding, Uploads},
};

#[derive(Clone, Copy)]
pub struct Starting {
    pub task: Task,
    pub uploads: Uploads,
    /// What is wrong, by field name.
    pub errors: Memo<BTreeMap<String, String>>,
    /// An answer counts as missing only once the user has tried to start.
    pub has_tried: RwSignal<bool>,
    /// Those of a list that is split. None while the text is being read for them.
    pub count_of_items: RwSignal<Option<usize>>,
    /// Whether the issues in the text are being fetched.
    pub is_reading_issues: RwSignal<bool>,
    /// A start waits for it, or it would send what was filled in for another project.
    is_settled: RwSignal<bool>,
    /// Whether the start that is awaited is that of a run which drafts a plan.
    wants_draft: RwSignal<bool>,
    draft: RwSignal<Draft>,
    answers: Memo<Submission>,
    /// Stays the same until the draft changes, so that trying again never starts a second run.
    idempotency_key: StoredValue<String>,
}

impl Starting {
    pub fn new(
        preset: StoredValue<Preset>,
        draft: RwSignal<Draft>,
        answers: Memo<Submission>,
        agents: Loaded<Vec<Agent>>,
        is_settled: RwSignal<bool>,
    ) -> Self {
        let task = Task::new();
        let has_tried = RwSignal::new(false);
        let uploads = Uploads::new(Binding::new(
            move || draft.read().attachments.clone(),
            move |files| draft.update(|draft| draft.attachments = files),
        ));
        let errors = Memo::new(move |_| {
            let read = Answers::read(&preset.read_value().form, &answers.read());
            let missing = read.missing.into_iter().filter(|_| has_tried.get());
            let mut faults: Vec<_> = missing.chain(read.invalid).collect();
            for (limit, fault) in read_limits(&draft.read().limits).1 {
                faults.push((limit.name().to_owned(), fault));
            }
            for agent in agents
                .get()
                .filter(|_| uploads.has_pictures())
                .unwrap_or_default()
            {
                if !agent.takes_pictures && answers.read().agent.as_ref() == Some(&agent.name) {
                    faults.push(("attachments".to_owned(), pictures_refused(&agent.label)));
                }
            }
            let mut errors = task
                .error
                .get()
                .map(|error| error.fields)
                .unwrap_or_default();
            for (name, fault) in faults {
                errors.insert(name, translate(&fault));
            }
            errors
        });
        let idempotency_key = StoredValue::new(String::new());
        Effect::new(move || {
            draft.track();
            idempotency_key.set_value(browser::random_key());
            task.error.set(None);
        });
        Self {
            task,
            uploads,
            errors,
            has_tried,
            count_of_items: RwSignal::new(Some(0)),
            wants_draft: RwSignal::new(false),
            is_reading_issues: RwSignal::new(false),
            draft,
            is_settled,
            answers,
            idempotency_key,
        }
    }

    /// Has `start` and Ctrl+Enter lead to one or more runs, which `started` is then told of with what was sent.
    pub fn arm(self, started: impl Fn(Vec<Run>, &Submission) + Copy + 'static) {
        browser::listen("keydown", move |event: KeyboardEvent| {
            if browser::is_submit_key(&event)
                && browser::find("dialog[open]").is_none()
                && browser::around_target(&event, ".repetition").is_none()
            {
                event.prevent_default();
                self.start();
            }
        });
        Effect::new(move || {
            if self.uploads.is_awaited.get() && self.is_ready() {
                self.uploads.is_awaited.set(false);
                untrack(|| self.send(started));
            }
        });
    }

    /// It does nothing in a form that edits a schedule.
    pub fn start(self) {
        self.wants_draft.set(false);
        self.uploads
            .is_awaited
            .set(self.draft.read_untracked().schedule.is_none());
    }

    pub fn draft_plan(self) {
        self.wants_draft.set(true);
        self.uploads.is_awaited.set(true);
    }

    /// Whether the answers are all that the form shows, with nothing still on its way.
    pub fn is_ready(self) -> bool {
        self.is_settled.get()
            && self.count_of_items.read().is_some()
            && !self.uploads.is_busy()
            && !self.is_reading_issues.get()
    }

    /// None if any is wrong, and that one then gets the focus.
    pub fn sound_answers(self) -> Option<Submission> {
        self.has_tried.set(true);
        self.task.error.set(None);
        if !self.errors.read().is_empty() {
            browser::focus_soon("[aria-invalid], .field:has(.field-error) :is(input, select)");
            return None;
        }
        Some(self.answers.get())
    }

    fn send(self, started: impl Fn(Vec<Run>, &Submission) + 'static) {
        let Some(submission) = self.sound_answers() else {
            return;
        };
        let key = self.idempotency_key.get_value();
        let order = BacklogOrder {
            goals: None,
            submission: submission.clone(),
        };
        let finish = move |runs| {
            self.has_tried.set(false);
            started(runs, &submission);
        };
        let call = match order.submission.split {
            _ if self.wants_draft.get() => api::draft_plan(&order.submission, key + "-draft"),
            split if split == Some(Split::Runs) || order.submission.issues.len() > 1 => {
                return self
                    .task
                    .run(api::start_backlog(&order, key), move |all| finish(all.runs));
            }
            _ => api::start_run(&order.submission, key),
        };
        self.task.run(call, move |run| finish(vec![run]));
    }

    /// What Start would do, if that is more than to start one run.
    pub fn label(self) -> Option<String> {
        let issues = self.answers.read().issues.len();
        if issues > 1 {
            return Some(t!("Start %{count} runs", count = issues));
        }
        let count = self.count_of_items.get().unwrap_or(0);
        match self.answers.read().split? {
            Split::Plan => Some(t!("Start the plan")),
            Split::Runs if count > 1 => Some(t!("Start %{count} runs", count)),
            Split::Runs | Split::One => None,
        }
    }

    pub fn is_busy(self) -> bool {
        self.uploads.is_awaited.get() || self.task.busy.get()
    }

    pub fn error_of(self, name: &str) -> Memo<String> {
        let name = name.to_owned();
        Memo::new(move |_| self.errors.read().get(&name).cloned().unwrap_or_default())
    }
}
