//! The goal loop: steps, rounds, limits and the verdict.

use std::{
    convert::Infallible,
    time::{Duration, Instant},
};

use goalpost_agents::delivery::{Turn, Verdict};
use goalpost_model::{event::EventBody, phrase, run::Boundary};

use super::{check::Checked, exchange::Live, owned::OwnedRun, reason::Outcome};
use crate::{Result, boundary};

const IDLE_ROUNDS_ALLOWED: u32 = 3;
const REPLIES_KEPT: usize = 6;
/// Stands for "no limit" where a point in time is needed.
const FAR_AWAY: Duration = Duration::from_hours(24 * 365);

/// What lasts for one stretch of work, from leaving the queue to the next state.
pub struct Stint {
    pub agent: goalpost_agents::Agent,
    pub fence: boundary::Fence,
    pub live: Option<Live>,
    pub deadline: Instant,
    fingerprint: u64,
    pub broken_checks: u32,
}

pub fn after(seconds: u64) -> Instant {
    Instant::now() + Duration::from_secs(seconds).min(FAR_AWAY)
}

impl OwnedRun {
    /// Works until something ends the stint. No process of it is left afterwards.
    pub fn work(&mut self) -> Result<Infallible, Outcome> {
        let mut stint = self.begin_stint()?;
        let Err(outcome) = self.work_rounds(&mut stint);
        self.hang_up(&mut stint);
        Err(self
            .plan
            .scope
            .vanished()
            .map_or(outcome, |folder| Outcome::folder_gone(&folder)))
    }

    fn begin_stint(&mut self) -> Result<Stint, Outcome> {
        self.ensure_folders()?;
        let agent = self.config()?.agent(&self.record.agent)?;
        let fence = self.engine.fence(
            &self.plan.scope,
            &agent.state_folders(&self.engine.environment),
            &self.config()?.writable,
            self.record.boundary,
        );
        self.engine.home.keep_reserve()?;
        self.take_first_snapshots()?;
        self.heed_requests()?;
        if let Some(warning) = self
            .record
            .limits
            .max_cost_usd
            .and(agent.family.reports_cost.warning(agent.label()))
        {
            self.notice(warning, true);
        }
        if self.record.rounds == 0 {
            if fence.boundary() == Boundary::Advisory {
                self.notice(
                    phrase!("The boundary cannot be enforced here, so the agent is only asked to keep to it."),
                    true,
                );
            }

            for folder in self
                .plan
                .scope
                .parts_of_repositories()
                .into_iter()
                .filter(|_| fence.boundary() == Boundary::Enforced)
            {
                let folder = folder.display();
                self.notice(
                    phrase!("%{folder} is only part of a repository, so the agent can edit it but not commit.", folder),
                    false,
                );
            }
            for folder in self.record.untracked_folders.clone() {
                self.notice(
                    phrase!(
                        "%{folder} is not under git, so it has no diff and no undo.",
                        folder
                    ),
                    true,
                );
            }
        }
        let deadline = after(
            self.record
                .limits
                .timeout_seconds
                .saturating_sub(self.record.elapsed_ms / 1000),
        );
        Ok(Stint {
            agent,
            fence,
            live: None,
            deadline,
            fingerprint: self.changes.fingerprint(),
            broken_checks: 0,
        })
    }

    fn work_rounds(&mut self, stint: &mut Stint) -> Result<Infallible, Outcome> {
        loop {
            let step = self.plan.steps[self.progress.step].clone();
            let (turn, is_goal) = (
                self.progress
                    .next
                    .clone()
                    .unwrap_or_else(|| step.turn.clone()),
                step.turn.is_goal(),
            );
            if !self.progress.round_is_open {
                self.ensure_within_limits(stint)?;
                if self.progress.next.is_none() && self.plan.steps.len() > 1 {
                    self.emit(EventBody::Step {
                        number: self.progress.step + 1,
                        of: self.plan.steps.len(),
                        text: step.label,
                    });
                }
                self.open_round()?;
            }
            let reply = self.exchange(stint, &turn)?;
            self.ensure_folders()?;
            (self.progress.round_is_open, self.progress.waits_in_a_row) = (false, 0);
            self.progress.next = Some(Turn::carry_on(is_goal));
            self.remember(&reply.text);

            match reply.verdict.unwrap_or(if turn.hosted {
                Verdict::of_reply(&reply.text)
            } else {
                Verdict::Met
            }) {
                Verdict::Blocked => return Err(Outcome::blocked(&reply.text)),
                Verdict::Continue => self.ensure_progress(stint)?,
                Verdict::Met if self.progress.step + 1 < self.plan.steps.len() => {
                    self.progress.step += 1;
                    (self.progress.next, self.progress.rounds_without_change) = (None, 0);
                }
                Verdict::Met => {
                    let Some(command) = self.record.done_when.clone() else {
                        return Err(Outcome::finished(is_goal));
                    };
                    let Checked::Failed(output) = self.check(stint, &command)? else {
                        return Err(Outcome::verified(&command));
                    };
                    self.progress.next = Some(Turn::after_failed_check(&command, &output, is_goal));
                    self.ensure_progress(stint)
                        .map_err(|outcome| outcome.detail(&output))?;
                }
            }
        }
    }

    fn open_round(&mut self) -> Result<()> {
        self.record.rounds += 1;
        self.progress.round_is_open = true;
        self.emit(EventBody::Round {
            number: self.record.rounds,
        });
        self.save_progress()
    }

    /// The agent's own goal loop has gone on, and the same limits bind it.
    pub fn follow_native_round(&mut self, stint: &mut Stint) -> Result<(), Outcome> {
        (self.progress.next, self.progress.waits_in_a_row) = (Some(Turn::carry_on(true)), 0);
        self.ensure_progress(stint)?;
        Ok(self.open_round()?)
    }

    fn remember(&mut self, reply: &str) {
        let replies = &mut self.progress.replies;
        replies.extend(Some(reply.trim().to_owned()).filter(|reply| !reply.is_empty()));
        replies.drain(..replies.len().saturating_sub(REPLIES_KEPT));
    }

    fn ensure_folders(&self) -> Result<(), Outcome> {
        self.plan
            .scope
            .vanished()
            .map_or(Ok(()), |folder| Err(Outcome::folder_gone(&folder)))
    }

    fn ensure_within_limits(&self, stint: &Stint) -> Result<(), Outcome> {
        let limits = self.record.limits;
        if self.record.rounds >= limits.max_rounds {
            Err(Outcome::round_limit(limits.max_rounds))
        } else if Instant::now() >= stint.deadline {
            Err(Outcome::time_limit(limits.timeout_seconds))
        } else {
            self.ensure_within_budget()
        }
    }

    pub fn ensure_within_budget(&self) -> Result<(), Outcome> {
        let spent = self.record.usage.cost_usd.unwrap_or(0.0);
        self.record
            .limits
            .max_cost_usd
            .filter(|most| spent >= *most)
            .map_or(Ok(()), |most| Err(Outcome::cost_limit(most)))
    }

    /// Whether another round of the same step is allowed, and of any use.
    fn ensure_progress(&mut self, stint: &mut Stint) -> Result<(), Outcome> {
        self.ensure_within_limits(stint)?;
        // An agent with its own loop is still at work, so a file can vanish while it is read.
        let is_known = self.update_changes().is_ok();
        // The record is stored with each batch of events. It gets the whole list at the end.
        self.record.shorten();
        let fingerprint = self.changes.fingerprint();
        let is_idle =
            is_known && std::mem::replace(&mut stint.fingerprint, fingerprint) == fingerprint;
        self.progress.rounds_without_change = if is_idle {
            self.progress.rounds_without_change + 1
        } else {
            0
        };
        if self.progress.rounds_without_change >= IDLE_ROUNDS_ALLOWED {
            Err(Outcome::no_progress())
        } else {
            Ok(())
        }
    }
}
