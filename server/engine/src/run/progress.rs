//! How far a run has come: all that another process, or another agent, needs to carry it on.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    mem,
};

use goalpost_agents::protocol::ConversationId;
use goalpost_model::message::Attachment;
use goalpost_proof::{Baseline, CheckSummary};
use goalpost_support::text::cut_middle;
use goalpost_workspace::Tips;
use serde::{Deserialize, Serialize};

use super::{ending::Ending, outage::Outage, said::Said, search::Search};

const REPLIES_KEPT: usize = 6;
const ACTIONS_KEPT: usize = 20;
const ACTION_BYTES: usize = 300;
const FINDINGS_KEPT: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are stored, and each says something else"
)]
pub struct Progress {
    pub step: usize,
    pub next: Next,
    /// The user's follow-ups that the agent has not yet answered. They go with the next turn.
    pub open_messages: Vec<String>,
    /// What is attached to those.
    pub open_attachments: Vec<Attachment>,
    /// What the user said to the working run, and the agent is not known to have heard.
    pub unheard: Vec<Said>,
    /// Whether the last open message came with the latest follow-up.
    pub last_message_is_new: bool,
    /// Whether the agent is yet to learn that the user undid its changes.
    pub was_undone: bool,
    /// Whether the project's present state is to be brought into the copy before the next turn.
    pub wants_sync: bool,
    /// The commits of the run's branch that are brought in, in place of the project.
    pub branch_tips: Tips,
    /// The ids of the comments and failed checks of its pull request that it has been given.
    pub seen_feedback: Vec<String>,
    /// The conflicts of a sync that the agent is yet to learn of. The list may be empty.
    pub untold_sync: Option<Vec<String>>,
    /// The files in which the user's work was put back, and the agent is yet to learn of it.
    pub untold_put_back: Vec<String>,
    /// What the boundary has refused since the last turn was sent, as sentences.
    pub untold_refusals: Vec<String>,
    /// Whether the next turn repeats a round that was cut short, and which is already counted.
    pub round_is_open: bool,
    pub rounds_without_change: u32,
    pub waits_in_a_row: u32,
    pub broken_checks_in_a_row: u32,
    /// What the checks showed before the work. None until a strict proof has looked.
    pub baseline: Option<Baseline>,
    /// The files that the checks overwrote in that look.
    pub rewritten_before: Vec<String>,
    /// Whether the agent knows how its work will be judged.
    pub is_briefed: bool,
    /// Whether it knows that the checks pass only with its changes to the judge.
    pub was_told_of_judge: bool,
    pub was_told_of_doubts: bool,
    /// Whether it has claimed the goal while only old failures were left, and was sent back.
    pub was_told_of_old_failures: bool,
    /// Whether the work is only to be judged again, and the agent is not to be asked.
    pub is_recheck: bool,
    /// Whether the work is done, and only its judgement was cut short.
    pub awaits_judgement: bool,
    /// For a goal that is a number.
    pub search: Search,
    /// Hashes of what the agent has looked up and said, and whether this round has added to them.
    pub findings: Vec<u64>,
    pub has_found_more: bool,
    pub conversation: Option<KnownConversation>,
    /// The answered follow-ups and the latest replies, for an agent that has lost the conversation.
    pub answered_messages: Vec<String>,
    pub replies: Vec<String>,
    /// The latest tool calls and the latest check that failed, for an agent that takes over.
    pub actions: Vec<String>,
    pub failed_check: Option<FailedCheck>,
    /// Whether the agent is yet to learn what another has done before it.
    pub is_taken_over: bool,
    /// By agent, until its model answers again.
    pub setbacks: BTreeMap<String, Ending>,
    pub outages: BTreeMap<String, Outage>,
    /// Those of the agents that the run has left, in case it goes back to one.
    pub model_choices: BTreeMap<String, ModelChoice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedCheck {
    pub command: String,
    pub output: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelChoice {
    pub model: Option<String>,
    pub effort: Option<String>,
}

/// What the next turn asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Next {
    #[default]
    BeginStep,
    CarryOn,
    FixCheck {
        command: String,
        output: String,
    },
    /// All that fails did so before the work.
    MendOldFailures {
        command: String,
        output: String,
    },
    ClearDoubts {
        doubts: String,
    },
    RestoreJudge {
        files: String,
        command: String,
        output: String,
        /// Those of the files that git ignores.
        #[serde(default)]
        ignored: String,
    },
    SatisfyReviewer {
        missing: String,
    },
    /// A better number.
    Improve {
        news: String,
    },
}

/// A conversation that can be resumed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownConversation {
    pub id: ConversationId,
    /// The family that holds it, if that is known.
    pub family: Option<String>,
    /// What it has been charged so far.
    pub cost_usd: f64,
}

impl Progress {
    /// The agent has answered all that it was sent.
    pub fn close_round(&mut self, reply: &str) {
        self.round_is_open = false;
        self.waits_in_a_row = 0;
        self.was_undone = false;
        self.untold_sync = None;
        self.untold_put_back.clear();
        self.is_briefed = true;
        self.is_taken_over = false;
        for line in reply.lines() {
            self.note_finding(line);
        }
        self.next = Next::CarryOn;
        self.answered_messages.append(&mut self.open_messages);
        self.open_attachments.clear();
        if !reply.trim().is_empty() {
            self.replies.push(reply.trim().to_owned());
        }
        let excess = self.replies.len().saturating_sub(REPLIES_KEPT);
        self.replies.drain(..excess);
    }

    /// Makes what is unheard a part of the turn that is about to be sent.
    pub fn open_unheard(&mut self) {
        for said in mem::take(&mut self.unheard) {
            self.open_message(&said);
        }
    }

    /// The agent has taken up a message in the middle of its turn.
    pub fn note_heard(&mut self) {
        if !self.unheard.is_empty() {
            let said = self.unheard.remove(0);
            self.open_message(&said);
        }
    }

    fn open_message(&mut self, said: &Said) {
        self.rounds_without_change = 0;
        self.is_recheck = false;
        self.open_messages.push(said.for_agent());
        self.open_attachments.extend_from_slice(&said.attachments);
    }

    /// The agent's model has answered, so what hindered it is over.
    pub fn note_answer_of(&mut self, agent: &str) {
        self.setbacks.remove(agent);
        self.outages.remove(agent);
    }

    pub fn note_tool_call(&mut self, name: &str, text: &str) {
        self.note_finding(text);
        let mut action = format!("{name}: {text}");
        cut_middle(&mut action, ACTION_BYTES);
        self.actions.push(action.replace('\n', " "));
        let excess = self.actions.len().saturating_sub(ACTIONS_KEPT);
        self.actions.drain(..excess);
    }

    /// Takes a tool call, or a line of a reply.
    pub fn note_finding(&mut self, text: &str) {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(text.trim());
        if !text.trim().is_empty() && !self.findings.contains(&hash) {
            self.has_found_more = true;
            self.findings.push(hash);
            let excess = self.findings.len().saturating_sub(FINDINGS_KEPT);
            self.findings.drain(..excess);
        }
    }

    /// The project or the checks are no longer those that were looked at before the work.
    pub fn forget_baseline(&mut self) {
        self.baseline = None;
        self.was_told_of_judge = false;
        self.was_told_of_old_failures = false;
    }

    /// The checks have been replaced, so what the old ones asked for is void.
    pub fn forget_checks(&mut self) {
        self.forget_baseline();
        self.search.best_fingerprint = None;
        if self.next != Next::BeginStep {
            self.next = Next::CarryOn;
        }
    }

    pub fn before_work(&self, check: usize) -> Option<&CheckSummary> {
        self.baseline.as_ref()?.get(check)
    }

    /// The user wants the work judged again, as it is.
    pub fn recheck(&mut self) {
        self.round_is_open = false;
        self.broken_checks_in_a_row = 0;
        self.awaits_judgement = true;
        self.is_recheck = true;
        self.search.is_concluding = false;
    }

    pub fn note_sync(&mut self, conflicts: Vec<String>) {
        self.forget_baseline();
        self.untold_sync.get_or_insert_default().extend(conflicts);
    }

    pub fn begin_next_step(&mut self) {
        self.step += 1;
        self.next = Next::BeginStep;
        self.rounds_without_change = 0;
    }

    /// The user carries the run on, which gives it a new round and fresh chances.
    pub fn follow_up(&mut self, said: &Said) {
        self.round_is_open = false;
        self.rounds_without_change = 0;
        self.waits_in_a_row = 0;
        self.broken_checks_in_a_row = 0;
        self.awaits_judgement = false;
        self.is_recheck = false;
        self.setbacks.clear();
        (
            self.search.misses,
            self.search.is_concluding,
            self.search.cut_by,
        ) = (0, false, None);
        self.outages.clear();
        self.open_unheard();
        let message = said.for_agent();
        if !message.is_empty()
            && matches!(
                self.next,
                Next::RestoreJudge { .. } | Next::ClearDoubts { .. } | Next::MendOldFailures { .. }
            )
        {
            // The user has seen what was found, and says what is to be done.
            self.next = Next::CarryOn;
        }
        self.last_message_is_new = !message.is_empty() && !self.open_messages.contains(&message);
        if self.last_message_is_new {
            self.open_message(said);
        }
    }

    /// The user has called the latest follow-up off. True if that takes back a message never sent.
    pub fn call_off_follow_up(&mut self) -> bool {
        let is_new = mem::take(&mut self.last_message_is_new);
        if self.round_is_open {
            // The agent has heard them, so they are part of the story. They are not asked again.
            self.answered_messages.append(&mut self.open_messages);
            self.open_attachments.clear();
            return false;
        }
        let Some(withdrawn) = self.open_messages.pop_if(|_| is_new) else {
            return false;
        };
        self.open_attachments
            .retain(|attachment| !withdrawn.contains(&attachment.path));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_takes_the_place_of_the_advice_to_leave_old_failures() {
        let (command, output) = (String::new(), String::new());
        let mut progress = Progress {
            next: Next::MendOldFailures { command, output },
            ..Progress::default()
        };
        progress.follow_up(&"Mend those too".into());
        assert_eq!(progress.next, Next::CarryOn);
    }

    #[test]
    fn only_the_follow_up_that_is_called_off_is_taken_back() {
        let mut progress = Progress::default();
        progress.follow_up(&"With milk".into());
        progress.follow_up(&"With salt".into());
        assert!(progress.call_off_follow_up());
        progress.follow_up(&"".into());
        assert!(!progress.call_off_follow_up());
        assert_eq!(progress.open_messages, ["With milk"]);
    }

    #[test]
    fn a_follow_up_that_was_sent_and_then_called_off_is_only_recalled() {
        let mut progress = Progress::default();
        progress.follow_up(&"With milk".into());
        progress.round_is_open = true;
        assert!(!progress.call_off_follow_up());
        assert!(progress.open_messages.is_empty());
        assert_eq!(progress.answered_messages, ["With milk"]);
    }
}
