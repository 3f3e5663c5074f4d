//! A run that chooses among attempts. Each of those is a whole run, and the set stands as the best of them does.

use std::collections::BTreeMap;

use goalpost_model::{
    attempts::{CrossTest, Lead, Ranking},
    run::{Status, Usage},
};
use goalpost_support::RunId;
use serde::{Deserialize, Serialize};

use super::{
    decision::Decision,
    outcome::Outcome,
    ranking::Field,
    reason::Reason,
    record::{Record, Terms},
    state::State,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AttemptSet {
    /// The best first. It is empty while the set is in the queue.
    pub order: Vec<RunId>,
    pub lead: Option<Lead>,
    pub has_winner: bool,
    pub picked: Option<RunId>,
    /// The result from before a second opinion. It stands if that is cut short.
    pub earlier_result: Option<RunId>,
    /// Those that the user had discarded before the attempts were compared.
    pub withdrawn: Vec<RunId>,
    /// False if the set has ended before its attempts, as by a cancel.
    pub is_compared: bool,
    /// Those that some attempt fails come first.
    pub tests: Vec<CrossTest>,
    pub lines_in_tests: BTreeMap<RunId, usize>,
    pub reviewers_choice: Option<RunId>,
    /// What its reviewer has used on that.
    pub own_usage: Usage,
}

impl AttemptSet {
    pub fn winner(&self) -> Option<&RunId> {
        self.order.first().filter(|_| self.has_winner)
    }

    pub fn describe(self) -> Ranking {
        Ranking {
            order: self.order.iter().map(RunId::to_string).collect(),
            lead: self.lead.filter(|_| self.has_winner),
            disputed_count: self
                .tests
                .iter()
                .filter(|test| !test.failed.is_empty())
                .count(),
            tests: self.tests,
        }
    }

    /// The user's word comes before the ranking.
    fn rank(&mut self, attempts: &[Record]) {
        let find = |id: &RunId| attempts.iter().find(|attempt| attempt.id == *id);
        // A leader that the user has edited by hand stays, though its proof no longer holds.
        let edited = self
            .order
            .first()
            .and_then(find)
            .filter(|leader| leader.outcome.is_edited_by_hand);
        self.picked = self
            .picked
            .take()
            .or(edited.map(|leader| leader.id.clone()));
        // So does one that is being checked again.
        let busy = self
            .order
            .first()
            .and_then(find)
            .filter(|leader| !leader.status().is_final());
        if busy.is_some_and(|busy| self.picked.as_ref().is_none_or(|picked| *picked == busy.id)) {
            return;
        }
        let (mut order, lead) = Field {
            attempts,
            set: self,
        }
        .ranked();
        let is_left = |attempt: &&Record| attempt.decision != Decision::Discarded;
        let earlier = self.earlier_result.as_ref().filter(|_| !self.is_compared);
        let picked = self.picked.as_ref().or(earlier).and_then(find);
        let kept = attempts
            .iter()
            .find(|attempt| attempt.decision.has_been_kept());
        let chosen = kept
            .or(picked.filter(is_left))
            .or(order.iter().copied().find(is_left))
            .or(picked);
        let place = order
            .iter()
            .position(|attempt| chosen.is_some_and(|chosen| chosen.id == attempt.id));
        self.lead = lead;
        if let Some(place @ 1..) = place {
            order[..=place].rotate_right(1);
            self.lead = Some(Lead::Picked);
        }
        self.lead = self
            .lead
            .filter(|_| self.picked.is_some() || earlier.is_none());
        self.order = order.iter().map(|attempt| attempt.id.clone()).collect();
        self.has_winner = order.first().is_some_and(|first| {
            let is_users = [kept, picked]
                .iter()
                .flatten()
                .any(|own| own.id == first.id);
            is_users || (self.is_compared && first.has_result())
        });
    }
}

impl Record {
    /// Of a set that has chosen: the attempt whose work it shows.
    pub fn leader(&self) -> Option<&RunId> {
        self.attempt_set.as_ref()?.order.first()
    }

    /// Whether it has met its goal, or has at least a confirmed gain.
    pub fn has_result(&self) -> bool {
        self.status().is_success()
            || matches!(self.state.reason(), Some(Reason::TargetMissed { .. }))
    }

    /// Gives a set the rounds, the cost and the agents of all its attempts.
    pub fn add_up(&mut self, attempts: &[Record]) {
        let own = self
            .attempt_set
            .as_ref()
            .map(|set| set.own_usage)
            .unwrap_or_default();
        let outcomes = || attempts.iter().map(|attempt| &attempt.outcome);
        self.subject.attempts = attempts.iter().map(|attempt| attempt.id.clone()).collect();
        self.outcome.rounds = outcomes().map(|outcome| outcome.rounds).sum();
        self.outcome.usage = outcomes().fold(own, |sum, outcome| sum.plus(outcome.usage));
        self.outcome
            .agents_with_cost
            .extend(outcomes().flat_map(|outcome| outcome.agents_with_cost.clone()));
        self.agents.all.clear();
        for agent in attempts.iter().map(|attempt| &attempt.agents.current) {
            if !self.agents.all.contains(agent) {
                self.agents.all.push(agent.clone());
            }
        }
    }

    /// For a set that has left the queue.
    pub fn stand_for_best_of(&mut self, attempts: &[Record]) {
        let Some(set) = &mut self.attempt_set else {
            return;
        };
        set.rank(attempts);
        let Some(best) = attempts
            .iter()
            .find(|attempt| Some(&attempt.id) == set.order.first())
        else {
            return;
        };
        if set.is_compared || set.has_winner {
            self.state = state_by(best, set.has_winner, &self.state);
        }
        let longest = attempts
            .iter()
            .map(|attempt| attempt.outcome.elapsed_ms)
            .max();
        let elapsed_ms = self.outcome.elapsed_ms.max(longest.unwrap_or(0));
        self.outcome = Outcome {
            elapsed_ms,
            ..best.outcome.clone()
        };
        self.terms = Terms {
            keep: self.terms.keep,
            start_at: self.terms.start_at,
            ..best.terms.clone()
        };
        (self.agents, self.decision) = (best.agents.clone(), best.decision.clone());
        self.add_up(attempts);
    }

    /// For a set that goes into the queue again, to choose anew.
    pub fn reopen_set(&mut self) {
        let set = self.attempt_set.take().unwrap_or_default();
        self.attempt_set = Some(AttemptSet {
            earlier_result: set.winner().cloned(),
            own_usage: set.own_usage,
            tests: set.tests,
            ..AttemptSet::default()
        });
        self.outcome = Outcome {
            rounds: self.outcome.rounds,
            elapsed_ms: self.outcome.elapsed_ms,
            usage: self.outcome.usage,
            ..Outcome::default()
        };
    }
}

fn state_by(best: &Record, has_won: bool, earlier: &State) -> State {
    let State::Ended {
        reason, detail, at, ..
    } = best.state.clone()
    else {
        return best.state.clone();
    };
    let set_ended_at = earlier.ended_at().unwrap_or(at);
    let status = if reason.status() == Status::Failed {
        Status::Failed
    } else {
        Status::Stopped
    };
    State::Ended {
        reason: if has_won {
            reason
        } else {
            Reason::AttemptsFailed {
                status,
                why: reason.text(),
            }
        },
        detail,
        at: at.max(set_ended_at),
        is_dismissed: earlier.is_dismissed() && at <= set_ended_at,
    }
}
