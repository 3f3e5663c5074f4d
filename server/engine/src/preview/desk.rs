//! What the command line and the API can ask about a run's preview.

use std::{path::Path, sync::Arc, thread};

use goalpost_model::{
    Locale, Phrase, Problem, phrase,
    preview::{Preview, PreviewState},
};
use goalpost_sandbox::{BackgroundProcess, WatchdogCommand};
use goalpost_support::{Environment, Result, RunId};
use goalpost_workspace::Changes;

use super::{
    folder::{self, LOOK_EVERY, Phase, PreviewFolder},
    host,
};
use crate::{
    boundary::Machine,
    project::suggested_check::suggest,
    run::{Decision, Record},
    settings::{Settings, project_file},
    store::{parts, queue, runs, storage::Storage},
};

pub struct Previews {
    pub(crate) storage: Arc<Storage>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) watchdog: WatchdogCommand,
    /// With a run's id added, it calls [`Self::serve`].
    pub(crate) command: Vec<String>,
}

impl Previews {
    /// Returns once the server listens. It is safe to repeat.
    pub fn start(&self, id: &RunId, locale: Locale) -> Result<Preview> {
        let id = &self.storage.leader_of(id)?;
        let folder = PreviewFolder::of(&self.storage, id);
        let has_failed = |folder: &PreviewFolder| {
            matches!(
                folder.report().map(|report| report.phase),
                Some(Phase::Failed { .. })
            )
        };
        let mut started = None;
        if !folder.is_served() || has_failed(&folder) {
            self.ensure_fit(id)?;
            folder::stop(&self.storage, id)?;
            let words = [&self.command[..], &[id.to_string()]].concat();
            started = Some(BackgroundProcess::start(&words, self.storage.home.path())?);
        }
        let outcome = loop {
            let is_alive =
                started.as_mut().is_some_and(|process| !process.has_ended()) || folder.is_served();
            match folder.report().map(|report| report.phase) {
                Some(Phase::Failed { why, output }) => break Err(failed(why, output)),
                _ if !is_alive => {
                    break Err(failed(
                        phrase!("The preview was stopped before it had started."),
                        String::new(),
                    ));
                }
                Some(Phase::Ready) => break self.describe(id, locale),
                _ => thread::sleep(LOOK_EVERY),
            }
        };
        if let Some(process) = started {
            process.let_go();
        }
        outcome
    }

    pub fn stop(&self, id: &RunId, locale: Locale) -> Result<Preview> {
        let id = &self.storage.leader_of(id)?;
        folder::stop(&self.storage, id)?;
        self.describe(id, locale)
    }

    pub fn describe(&self, id: &RunId, locale: Locale) -> Result<Preview> {
        let id = &self.storage.leader_of(id)?;
        let record = self.storage.store.read(|tables| runs::load(tables, id))?;
        let defaults = project_file::read(Path::new(&record.subject.project));
        let mut preview = Preview {
            command: defaults.unwrap_or_default().preview,
            ..Preview::default()
        };
        let folder = PreviewFolder::of(&self.storage, id);
        let Some(report) = folder.report() else {
            return Ok(preview);
        };
        preview.url = folder
            .is_served()
            .then(|| format!("http://127.0.0.1:{}/", report.port));
        preview.state = match report.phase {
            Phase::Failed { why, output } => {
                (preview.error, preview.output) = (Some(why.text(locale)), Some(output));
                PreviewState::Failed
            }
            _ if preview.url.is_none() => PreviewState::Stopped,
            Phase::Starting => PreviewState::Starting,
            Phase::Ready => PreviewState::Ready,
        };
        Ok(preview)
    }

    /// The work of the process in the background.
    pub fn serve(&self, id: &RunId) -> Result<()> {
        host::serve(
            &self.storage,
            &Machine::of(&self.settings, &self.watchdog),
            id,
        )
    }

    fn ensure_fit(&self, id: &RunId) -> Result<()> {
        let (record, changes, is_busy) = self.storage.store.read(|tables| {
            Ok((
                runs::load(tables, id)?,
                parts::load::<Changes>(tables, id)?,
                queue::find(tables, id)?.is_some(),
            ))
        })?;
        command_of(&record, &self.settings.environment)?;
        match record.decision {
            Decision::Discarded => record.decision.ensure_open(),
            _ if is_busy && !record.status().is_final() => Err(runs::not_ended(id)),
            _ if !changes.has_begun() => Err(runs::not_begun(id)),
            _ => Ok(()),
        }
    }
}

/// From the user's own `goalpost.toml`, and not the copy's.
pub(super) fn command_of(record: &Record, environment: &Environment) -> Result<String> {
    let project = Path::new(&record.subject.project);
    project_file::read(project)?.preview.ok_or_else(|| {
        let command = suggest(project, environment)
            .preview
            .unwrap_or("npm run dev".to_owned());
        let line = format!("preview = {}", toml_edit::Value::from(command));
        Problem::bad_input(
            "preview-missing",
            phrase!("The project names no command for a preview."),
        )
        .hint(phrase!(
            "Add a line such as `%{line}` at the top of its goalpost.toml.",
            line
        ))
    })
}

fn failed(why: Phrase, output: String) -> Problem {
    let mut problem = Problem::conflict("preview-failed", why).hint(phrase!(
        "See that `preview` in goalpost.toml starts a server, or have the agent mend it. The run's work is as it was."
    ));
    if !output.is_empty() {
        problem
            .fields
            .insert("output".to_owned(), Phrase::verbatim(output));
    }
    problem
}
