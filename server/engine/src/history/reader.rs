//! Runs and their events, in the reader's language.

use std::sync::Arc;

use goalpost_library::markdown;
use goalpost_model::{
    Locale, Problem,
    attempts::{Attempts, TrackRecord},
    event::{EventBody, Transcript, Update},
    forge::Following,
    inbox::Shelf,
    phrase,
    plan::Split,
    run::{Diff, Run, RunPage, RunRequest, ShelvedRuns, Status},
    submission::Value,
};
use goalpost_support::{Result, RunId, text};
use goalpost_workspace::Changes;

use crate::{
    run::{Record, Remark, describe},
    scheduler::waiting::Lookout,
    settings::Settings,
    store::{
        StoreResult, Tables, children, events, events::Window, follows, parts, parts::Part, runs,
        runs::RunFilter, storage::Storage,
    },
};

/// In place of an id, it names the newest run of a project.
const LAST: &str = "last";
const RUNS_ON_A_SHELF: usize = 30;
const RUNS_IN_TRACK_RECORDS: usize = 1000;
const EARLIER_RUNS: usize = 8;

pub struct History {
    storage: Arc<Storage>,
    settings: Arc<Settings>,
}

impl History {
    pub(crate) fn new(storage: &Arc<Storage>, settings: &Arc<Settings>) -> Self {
        Self {
            storage: Arc::clone(storage),
            settings: Arc::clone(settings),
        }
    }

    /// The run that a user means: by its id, by the start of that, or as the `last` of a project.
    pub fn find(&self, typed: &str, project: &str) -> Result<RunId> {
        let store = &self.storage.store;
        if typed == LAST {
            let folder = text::path_text(&self.settings.environment.existing_folder(project)?);
            return store
                .read(|tables| runs::newest_around(tables, &folder))?
                .ok_or_else(|| {
                    Problem::not_found(
                        "run-unknown",
                        phrase!("No run has worked on %{folder}.", folder),
                    )
                    .hint(phrase!(
                        "`goalpost runs list` and the Runs page show all runs."
                    ))
                });
        }
        let ids = store.read(|tables| runs::ids_starting_with(tables, typed))?;
        match ids.as_slice() {
            [first, others @ ..]
                if !typed.is_empty() && (others.is_empty() || first.as_str() == typed) =>
            {
                Ok(first.clone())
            }
            [_, _, ..] if !typed.is_empty() => {
                let ids = ids.iter().map(RunId::as_str).collect::<Vec<_>>().join(", ");
                let message = phrase!("Several ids start with “%{typed}”: %{ids}", typed, ids);
                Err(Problem::bad_input("run-ambiguous", message)
                    .hint(phrase!("Type more of the id.")))
            }
            _ => Err(runs::unknown(typed)),
        }
    }

    pub fn run(&self, id: &RunId, locale: Locale) -> Result<Run> {
        self.storage.store.read(|tables| {
            let record = runs::load(tables, id)?;
            let (mut lookout, is_plan) = (None, record.plan.is_some());
            let mut run = self.describe(tables, record, &mut lookout, locale)?;
            for mut task in if is_plan {
                children::of(tables, id)?
            } else {
                Vec::new()
            } {
                task.outcome.shorten_file_list();
                task.outcome.shorten_texts();
                run.tasks
                    .push(self.describe(tables, task, &mut lookout, locale)?);
            }
            Ok(run)
        })
    }

    pub fn list(&self, filter: &RunFilter, locale: Locale) -> Result<RunPage> {
        self.storage.store.read(|tables| {
            let page = runs::list(tables, filter)?;
            let mut lookout = None;
            let mut runs = Vec::new();
            for mut record in page.records {
                record.outcome.shorten_file_list();
                record.outcome.shorten_texts();
                let mut run = self.describe(tables, record, &mut lookout, locale)?;
                run.ranking
                    .iter_mut()
                    .for_each(|ranking| ranking.tests.clear());
                runs.push(run);
            }
            Ok(RunPage {
                runs,
                next: page.next,
            })
        })
    }

    pub fn inbox(&self, locale: Locale) -> Result<Vec<ShelvedRuns>> {
        let newest_on = |shelf| {
            let filter = RunFilter {
                shelf: Some(shelf),
                limit: if shelf == Shelf::Earlier {
                    EARLIER_RUNS
                } else {
                    RUNS_ON_A_SHELF
                },
                ..RunFilter::default()
            };
            let page = self.list(&filter, locale)?;
            Ok(ShelvedRuns {
                shelf,
                runs: page.runs,
                has_more: page.next.is_some(),
            })
        };
        Shelf::ALL.into_iter().map(newest_on).collect()
    }

    pub fn attempts(&self, id: &RunId, locale: Locale) -> Result<Attempts> {
        let run = self.run(id, locale)?;
        let load = |id: &String| self.run(&id.as_str().into(), locale);
        let set = match &run.attempt_of {
            Some(parent) => load(parent)?,
            None => run.clone(),
        };
        // A task is its own latest attempt, and a run that no set has chosen for has only siblings.
        let own = set.ranking.is_none().then_some(&set.id);
        let ids = set.attempts.iter().chain(&set.siblings).chain(own);
        let mut runs = ids.map(load).collect::<Result<Vec<Run>>>()?;
        if set.attempts.is_empty() {
            runs.sort_by_key(|run| run.created_at);
        }
        Ok(Attempts {
            runs,
            set: set.ranking.is_some().then_some(set),
        })
    }

    /// How each agent has done in each project, by the newest runs.
    pub fn track_records(&self) -> Result<Vec<TrackRecord>> {
        let ended = self
            .storage
            .store
            .read(|tables| runs::newest_ended(tables, RUNS_IN_TRACK_RECORDS))?;
        Ok(super::track_record::of(&ended))
    }

    pub fn count_news(&self) -> Result<u32> {
        self.storage.store.read(runs::count_news)
    }

    /// `lookout` is made for the first queued run, and serves the later ones too.
    fn describe<'a>(
        &self,
        tables: &'a Tables<'a>,
        record: Record,
        lookout: &mut Option<Lookout<'a>>,
        locale: Locale,
    ) -> StoreResult<Run> {
        let record = self.as_it_ended(record);
        if record.status() != Status::Queued || record.state.is_scheduled() {
            return with_following(tables, describe(record, locale), locale);
        }
        let lookout = if let Some(lookout) = lookout {
            lookout
        } else {
            let places = self.settings.read().unwrap_or_default().places();
            lookout.insert(Lookout::new(tables, places)?)
        };
        let ahead = lookout.runs_ahead_of(&record.id)?;
        let mut run = describe(record, locale);
        if !ahead.ids.is_empty() {
            let reason = Remark::QueuedBehind {
                titles: ahead.titles,
            };
            run.reason = Some(text::printable(&reason.phrase().text(locale)));
            run.waits_for = ahead.ids.iter().map(RunId::to_string).collect();
        }
        with_following(tables, run, locale)
    }

    /// A run that has ended must not show as running because the disk is full.
    fn as_it_ended(&self, stored: Record) -> Record {
        let unstored = self.storage.store.unstored_endings();
        unstored.get(&stored.id).cloned().unwrap_or(stored)
    }

    /// The agent's final message as safe HTML. It is empty if there is none.
    pub fn answer_html(&self, id: &RunId) -> Result<String> {
        let record = self.storage.store.read(|tables| runs::load(tables, id))?;
        let answer = self.as_it_ended(record).outcome.answer;
        Ok(markdown::message_to_html(&answer.unwrap_or_default()))
    }

    /// For a run that has drafted a plan, the submission is the one that starts that plan.
    pub fn request(&self, id: &RunId) -> Result<RunRequest> {
        let mut request: RunRequest = self.part(id)?;
        let record = self.storage.store.read(|tables| runs::load(tables, id))?;
        if let Some(draft) = record.outcome.answer.filter(|_| record.subject.drafts_plan) {
            let is_goal = |value: &&mut Value| {
                Some(value.text().trim()) == request.goal.as_deref().map(str::trim)
            };
            if let Some(goal) = request.submission.values.values_mut().find(is_goal) {
                *goal = Value::Text(draft);
                request.submission.split = Some(Split::Plan);
            }
        }
        Ok(request)
    }

    pub fn diff(&self, id: &RunId) -> Result<Diff> {
        let id = &self.storage.leader_of(id)?;
        let changes: Changes = self.part(id)?;
        let files = changes.diff(&self.storage.snapshots_of(id))?;
        Ok(Diff { files })
    }

    fn part<P: Part>(&self, id: &RunId) -> Result<P> {
        self.storage.store.read(|tables| {
            runs::load(tables, id)?;
            parts::load(tables, id)
        })
    }

    /// Some events, and the run's state at the same moment: if that is final, no more will come.
    pub fn events(
        &self,
        id: &RunId,
        window: Window,
        most: usize,
        locale: Locale,
    ) -> Result<(Transcript, Status)> {
        self.storage.store.read(|tables| {
            let status = self.as_it_ended(runs::load(tables, id)?).status();
            let transcript = Transcript {
                events: events::page(tables, id, window, most, locale)?,
                last: events::last_seq(tables, id)?,
            };
            Ok((transcript, status))
        })
    }

    /// The same, with each message's Markdown as HTML.
    pub fn transcript(
        &self,
        id: &RunId,
        window: Window,
        most: usize,
        locale: Locale,
    ) -> Result<Transcript> {
        let (mut transcript, _) = self.events(id, window, most, locale)?;
        for event in &mut transcript.events {
            if let EventBody::Message { text } = &event.body {
                event.html = Some(markdown::message_to_html(text));
            }
        }
        Ok(transcript)
    }

    /// Where [`Self::updates`] starts for a reader who wants only what is still to come.
    pub fn present_position(&self) -> Result<i64> {
        self.storage.store.read(events::last_position)
    }

    /// What has happened to any run since `position`, each with the position after it.
    pub fn updates(&self, position: i64, locale: Locale) -> Result<Vec<(i64, Update)>> {
        self.storage.store.read(|tables| {
            let mut lookout = None;
            let mut updates = Vec::new();
            for activity in events::activity_after(tables, position)? {
                let update = if activity.has_changed_state {
                    let record = runs::load(tables, &activity.run)?;
                    Update::Run(Box::new(self.describe(
                        tables,
                        record,
                        &mut lookout,
                        locale,
                    )?))
                } else {
                    Update::Output {
                        id: activity.run.to_string(),
                    }
                };
                updates.push((activity.position, update));
            }
            Ok(updates)
        })
    }
}

fn with_following(tables: &Tables, mut run: Run, locale: Locale) -> StoreResult<Run> {
    if run.has_pull_request {
        run.following = follows::find(
            tables,
            &run.winner.as_ref().unwrap_or(&run.id).as_str().into(),
        )?
        .map(|follow| Following {
            answers: follow.answers,
            max_answers: follow.max_answers,
            trouble: follow.trouble.map(|why| text::printable(&why.text(locale))),
        });
    }
    Ok(run)
}
