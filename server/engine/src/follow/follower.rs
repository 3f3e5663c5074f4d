//! The one thread of a keeper that looks at all the pull requests which it follows.

use std::{collections::BTreeMap, sync::mpsc, thread, time::Duration};

use goalpost_model::{Phrase, Problem, phrase};
use goalpost_support::{Result, RunId};

use super::desk::ReviewDesk;
use crate::{
    clock,
    forge::{self, Api, Page, PullRequestState},
    run::Remark,
    store::{bell::Topic, follows, follows::Follow, queue, runs},
};

/// The pause between two looks at a host. It grows by as much for each further batch of pull requests.
const LOOK_EVERY_MS: i64 = 20_000;
const PULL_REQUESTS_PER_LOOK: usize = 50;
const LONGEST_PAUSE_MS: i64 = 15 * 60_000;
/// A second failed check changes nothing in the summary of a red pull request, so it is read anew from time to time.
const READ_RED_ONE_EVERY_MS: i64 = 2 * 60 * 60_000;

pub struct Follower(pub(crate) ReviewDesk);

#[derive(Default)]
struct Host {
    due_at: i64,
    failures_in_a_row: u32,
    /// A run that is new here is looked at without delay.
    known: Vec<RunId>,
    /// Until when a run that could not be answered is left alone, since each try reads its whole review.
    resting: BTreeMap<RunId, i64>,
}

impl Follower {
    /// It runs for as long as the process does. The scheduler must have started.
    pub fn start(&self) {
        let (wake, rings) = mpsc::sync_channel(1);
        self.0.storage.bell.wake_on(&[Topic::State], wake);
        let follower = Self(self.0.clone());
        thread::spawn(move || {
            let mut hosts = BTreeMap::new();
            loop {
                let next = follower
                    .look_at_what_is_due(&mut hosts)
                    .unwrap_or_else(|problem| {
                        tracing::warn!(%problem, "cannot look after the followed pull requests");
                        Some(clock::now() + LOOK_EVERY_MS)
                    });
                let _ = rings.recv_timeout(next.map_or(Duration::MAX, clock::nap_before));
            }
        });
    }

    /// Returns when to look again.
    fn look_at_what_is_due(&self, hosts: &mut BTreeMap<Api, Host>) -> Result<Option<i64>> {
        let all = self.0.storage.store.read(follows::all)?;
        // Another keeper's may be left to this one.
        let mut next = (!all.is_empty()).then(|| clock::now() + LONGEST_PAUSE_MS);
        let mut by_host: BTreeMap<Api, Vec<(Follow, Page)>> = BTreeMap::new();
        for follow in all
            .into_iter()
            .filter(|one| self.0.scheduler.looks_after(one.keeper_mark.as_deref()))
        {
            if let Some(page) = Page::parse(&follow.url) {
                by_host.entry(page.api()).or_default().push((follow, page));
            }
        }
        hosts.retain(|api, _| by_host.contains_key(api));
        for (api, followed) in by_host {
            let host = hosts.entry(api.clone()).or_default();
            let runs: Vec<RunId> = followed
                .iter()
                .map(|(follow, _)| follow.run.clone())
                .collect();
            let has_new = runs.iter().any(|run| !host.known.contains(run));
            if host.due_at <= clock::now() || (has_new && host.failures_in_a_row == 0) {
                host.known = runs;
                let looked = self.look_at(&api, host, &followed);
                host.plan_next_look(looked.as_ref().err());
                if let Err(problem) = looked {
                    followed.iter().try_for_each(|(follow, _)| {
                        self.note_trouble(&follow.run, Some(told(&problem)))
                    })?;
                }
            }
            next = next.min(Some(host.due_at));
        }
        Ok(next)
    }

    fn look_at(&self, api: &Api, host: &mut Host, followed: &[(Follow, Page)]) -> Result<()> {
        let pages: Vec<&Page> = followed.iter().map(|(_, page)| page).collect();
        for ((follow, page), state) in followed.iter().zip(forge::states_of(api, &pages)?) {
            let is_resting = host
                .resting
                .get(&follow.run)
                .is_some_and(|until| *until > clock::now());
            if is_resting
                && follow.trouble.is_some()
                && matches!(state, PullRequestState::Open { .. })
            {
                continue;
            }
            let trouble = match self.see_to(follow, page, &state) {
                Err(problem) if forge::end_of_rate_limit(&problem).is_some() => {
                    return Err(problem);
                }
                Err(problem) => {
                    if problem.code != "review-pending" {
                        host.resting
                            .insert(follow.run.clone(), clock::now() + LONGEST_PAUSE_MS);
                    }
                    Some(told(&problem))
                }
                Ok(()) => None,
            };
            self.note_trouble(&follow.run, trouble)?;
        }
        Ok(())
    }

    fn see_to(&self, follow: &Follow, page: &Page, state: &PullRequestState) -> Result<()> {
        let (desk, id) = (&self.0, &follow.run);
        let PullRequestState::Open {
            mark,
            has_failed_check,
        } = state
        else {
            return state
                .ensure_open(&follow.url)
                .or_else(|problem| desk.end(id, problem.message));
        };
        let (record, is_busy) = desk
            .storage
            .store
            .read(|tables| Ok((runs::load(tables, id)?, queue::find(tables, id)?.is_some())))?;
        let Some(branch) = record
            .decision
            .branch()
            .filter(|branch| branch.pull_request_url() == Some(&follow.url))
        else {
            return desk.end(id, phrase!("The run was kept in another way since."));
        };
        if is_busy {
            return Ok(());
        }
        if record.decision.is_open() || branch.is_unpushed || branch.is_behind {
            let message = phrase!("This run has later work that its pull request lacks.");
            return Err(
                Problem::conflict("review-pending", message).hint(phrase!("Keep or discard it."))
            );
        }
        let period = if *has_failed_check {
            clock::now() / READ_RED_ONE_EVERY_MS
        } else {
            0
        };
        let mark = format!("{mark} {period}");
        if follow.read_at_mark.as_ref() == Some(&mark) {
            return Ok(());
        }
        self.answer_what_is_new(follow, page, mark)
    }

    fn answer_what_is_new(&self, follow: &Follow, page: &Page, mark: String) -> Result<()> {
        let (desk, id) = (&self.0, &follow.run);
        let message = desk.read(id, page, &follow.heed, false)?;
        if !message
            .unheeded
            .iter()
            .all(|login| follow.unheeded.contains(login))
        {
            desk.tell(
                id,
                Remark::NotHeeded {
                    logins: message.unheeded.join(", "),
                },
            )?;
        }
        let has_any = !message.ids.is_empty();
        if has_any && follow.answers >= follow.max_answers {
            let why = phrase!(
                "It has reached its limit of answers (%{count}), and there is more to answer.",
                count = follow.max_answers
            );
            return desk.end(id, why);
        }
        if has_any {
            desk.answer(id, &message, true)?;
        }
        self.change(id, |stored| {
            stored.answers += u32::from(has_any);
            stored.read_at_mark = (!message.is_cut_short).then_some(mark);
            stored.unheeded = message.unheeded;
        })
        .map(drop)
    }

    /// The transcript tells of each trouble once.
    fn note_trouble(&self, id: &RunId, trouble: Option<Phrase>) -> Result<()> {
        let has_changed = self.change(id, |stored| stored.trouble.clone_from(&trouble))?;
        match trouble {
            Some(why) if has_changed => self.0.tell(id, Remark::FollowingHindered { why }),
            _ => Ok(()),
        }
    }

    /// False if nothing has changed. The user may have stopped the following meanwhile.
    fn change(&self, id: &RunId, change: impl FnOnce(&mut Follow)) -> Result<bool> {
        let has_changed = self.0.storage.store.write(|tables| {
            let Some(earlier) = follows::find(tables, id)? else {
                return Ok(false);
            };
            let mut later = earlier.clone();
            change(&mut later);
            if later != earlier {
                follows::save(tables, &later)?;
            }
            Ok(later != earlier)
        })?;
        if has_changed {
            self.0.storage.bell.ring(Topic::Lists);
        }
        Ok(has_changed)
    }
}

impl Host {
    fn plan_next_look(&mut self, failure: Option<&Problem>) {
        self.failures_in_a_row = failure.map_or(0, |_| self.failures_in_a_row + 1);
        let looks = i64::try_from(self.known.len().div_ceil(PULL_REQUESTS_PER_LOOK)).unwrap_or(1);
        let pause = (LOOK_EVERY_MS << self.failures_in_a_row.min(8)).min(LONGEST_PAUSE_MS) * looks;
        self.due_at =
            (clock::now() + pause).max(failure.and_then(forge::end_of_rate_limit).unwrap_or(0));
    }
}

/// With its next step.
fn told(problem: &Problem) -> Phrase {
    match &problem.hint {
        Some(hint) => phrase!("%{cause} %{hint}")
            .with("cause", problem.message.clone())
            .with("hint", (**hint).clone()),
        None => problem.message.clone(),
    }
}
