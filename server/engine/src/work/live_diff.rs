//! Looks at the files now and then while the agent works, so that its changes can be read live.

use std::time::Duration;

use goalpost_model::event::EventBody;
use goalpost_sandbox::AwakeInstant;
use goalpost_support::Result;
use goalpost_workspace::{Changes, Scope, Snapshots};

use crate::{copies::tracking, work::journal::Journal};

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A pause lasts at least this many times as long as the glance before it.
const REST_FACTOR: u32 = 20;
const GLANCES_BETWEEN_CLEANUPS: u32 = 30;

pub struct LiveDiff<'a> {
    changes: &'a Changes,
    snapshots: &'a Snapshots,
    scope: &'a Scope,
    latest: Option<Changes>,
    paused_at: AwakeInstant,
    /// It doubles while nothing changes.
    pause: Duration,
    least_pause: Duration,
    glances_stored: u32,
}

impl<'a> LiveDiff<'a> {
    pub fn new(changes: &'a Changes, snapshots: &'a Snapshots, scope: &'a Scope) -> Self {
        Self {
            changes,
            snapshots,
            scope,
            latest: None,
            paused_at: AwakeInstant::now(),
            pause: SHORTEST_PAUSE,
            least_pause: SHORTEST_PAUSE,
            glances_stored: 0,
        }
    }

    /// For when the agent has used a tool.
    pub fn expect_change(&mut self) {
        self.pause = SHORTEST_PAUSE;
    }

    pub fn glance_if_due(&mut self, journal: &mut Journal) {
        if self.paused_at.elapsed() < self.pause.max(self.least_pause) {
            return;
        }
        let began_at = AwakeInstant::now();
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        // The work does not depend on it, and a file can vanish while it is read.
        if let Err(problem) = self.glance(journal) {
            tracing::debug!(%problem, "cannot glance at the files");
        }
        self.least_pause = began_at.elapsed() * REST_FACTOR;
        self.paused_at = AwakeInstant::now();
    }

    fn glance(&mut self, journal: &mut Journal) -> Result<()> {
        let present = self.changes.glance(self.snapshots)?;
        if present.ends_like(self.latest.as_ref().unwrap_or(self.changes)) {
            return Ok(());
        }
        self.expect_change();
        let outcome = &mut journal.record.outcome;
        tracking::list_files_and_lines(outcome, &present, self.snapshots, self.scope)?;
        let files = outcome.changed_files.len();
        outcome.shorten_file_list();
        journal.emit(EventBody::Changed { files });
        journal.save_glance(&present)?;

        self.glances_stored += 1;
        if self.glances_stored.is_multiple_of(GLANCES_BETWEEN_CLEANUPS) {
            self.changes.drop_glances_but(&present, self.snapshots)?;
        }
        self.latest = Some(present);
        Ok(())
    }
}
