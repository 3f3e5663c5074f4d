//! What Goalpost itself says in a transcript. It is stored as data, and worded for each reader.

use goalpost_agents::protocol;
use goalpost_model::{Phrase, agent::CostReport, evidence::LookKind, phrase};
use serde::{Deserialize, Serialize};

use super::{
    denied::Denied, failing::Failing, reason::Reason, takeover::Setback, warning::Warning,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remark {
    Reason(Reason),
    QueuedBehind {
        titles: Vec<String>,
    },
    Started,
    Checking {
        command: String,
    },
    Looking {
        look: LookKind,
        command: String,
    },
    Reviewing {
        agent: String,
    },
    Measuring {
        command: String,
    },
    Measured {
        value: String,
    },
    RoundKept {
        value: String,
    },
    RoundTakenBack {
        why: Phrase,
    },
    BenchmarkPutBack {
        files: String,
    },
    Undone,
    Redone,
    Overwritten {
        by: String,
    },
    FollowUpWithdrawn,
    Heard,
    UncommittedWorkPutBack {
        files: String,
    },
    SettingUp {
        command: String,
    },
    Synced {
        conflicts: String,
    },
    SyncedWithBranch {
        name: String,
        conflicts: String,
    },
    BranchRewritten {
        name: String,
    },
    FollowingBegan {
        url: String,
    },
    FollowingEnded {
        why: Phrase,
    },
    FollowingHindered {
        why: Phrase,
    },
    NotHeeded {
        logins: String,
    },
    MaySleep {
        error: String,
    },
    ReviewsInstead {
        agent: String,
    },
    BuildLeaked,
    EditedByHand,
    CheckingMerged {
        command: String,
    },
    CheckingBranch {
        command: String,
    },
    CheckingStep {
        task: String,
        command: String,
    },
    TaskStarts {
        id: String,
        title: String,
    },
    TaskMerged {
        id: String,
    },
    TaskFailed {
        id: String,
        why: Reason,
    },
    TaskConflicts {
        id: String,
        files: String,
    },
    TaskSentBack {
        id: String,
        failing: Failing,
    },
    TaskWithheld {
        id: String,
    },
    TaskSkipped {
        id: String,
    },
    TaskAccepted {
        id: String,
    },
    TaskEdited {
        id: String,
    },
    AttemptEnded {
        number: usize,
        agent: String,
        why: Reason,
    },
    CrossTesting {
        author: usize,
        other: usize,
    },
    NotCrossTested {
        number: usize,
        why: Reason,
    },
    TaskStartsOver {
        id: String,
        agent: String,
    },
    TaskGetsAttempt {
        id: String,
    },
    KeptAsFiles,
    KeptAsBranch {
        name: String,
    },
    KeptWith {
        run: String,
    },
    Discarded,
    TakesOver {
        agent: String,
    },
    StartsOn {
        run: String,
    },

    HandedOver {
        from: String,
        to: String,
        setback: Setback,
    },
    NotNotified {
        target: String,
        error: String,
    },
    BoundaryAdvisory,
    NothingHidden,
    Denied(Denied),
    Warning(Warning),
    CopyHasOwnPath {
        folder: String,
    },
    CostUnknown {
        agent: String,
        report: CostReport,
    },
    NotYetHeard {
        count: usize,
    },
    NeverHeard {
        count: usize,
    },
    GoesOnAfterCrash,
    EventDamaged,
    Agent(protocol::AgentWarning),
    /// One that has no code of its own.
    Worded(Phrase),
}

impl Remark {
    pub fn is_warning(&self) -> bool {
        matches!(
            self,
            Self::BoundaryAdvisory
                | Self::NothingHidden
                | Self::NotCrossTested { .. }
                | Self::BenchmarkPutBack { .. }
                | Self::MaySleep { .. }
                | Self::BranchRewritten { .. }
                | Self::FollowingHindered { .. }
                | Self::Denied(_)
                | Self::Warning(_)
                | Self::HandedOver { .. }
                | Self::TaskFailed { .. }
                | Self::TaskSentBack { .. }
                | Self::NotNotified { .. }
                | Self::UncommittedWorkPutBack { .. }
                | Self::CopyHasOwnPath { .. }
                | Self::CostUnknown { .. }
                | Self::NeverHeard { .. }
                | Self::NotYetHeard { .. }
                | Self::GoesOnAfterCrash
                | Self::EventDamaged
                | Self::Agent(_)
        )
    }

    #[expect(
        clippy::too_many_lines,
        reason = "a table, with a sentence for each remark"
    )]
    pub fn phrase(&self) -> Phrase {
        match self {
            Self::Reason(reason) => reason.text(),
            Self::QueuedBehind { titles } => {
                let quoted: Vec<String> = titles.iter().map(|title| format!("“{title}”")).collect();
                phrase!(
                    "Waiting for its turn after: %{runs}",
                    runs = quoted.join(", ")
                )
            }
            Self::Started => phrase!("Started."),
            Self::Checking { command } => phrase!("Checking with `%{command}`…", command),
            Self::Looking { look, command } => {
                phrase!("%{look}: running `%{command}`…", command).with("look", look.title())
            }
            Self::Reviewing { agent } => phrase!("%{name} reviews the work…", name = agent),
            Self::Measuring { command } => phrase!("Measuring with `%{command}`…", command),
            Self::Measured { value } => phrase!("Measured: %{value}", value),
            Self::RoundKept { value } => phrase!("The round is kept: %{value}", value),
            Self::RoundTakenBack { why } => {
                phrase!("The round is taken back. %{why}").with("why", why.clone())
            }
            Self::BenchmarkPutBack { files } => phrase!(
                "These files do the measuring, and were put back: %{files}",
                files
            ),
            Self::Undone => phrase!("The run's changes were undone."),
            Self::Redone => phrase!("The run's changes were put back."),
            Self::Overwritten { by } => phrase!(
                "An undo or redo of run %{run} took out changes of this run's.",
                run = by
            ),
            Self::Worded(phrase) => phrase.clone(),
            Self::FollowUpWithdrawn => phrase!("The follow-up was not sent, and will not be."),
            Self::Heard => phrase!("The agent has your message."),
            Self::NotYetHeard { count } => phrase!(
                "The run ended before the agent got your latest messages (%{count}). It gets them if you continue the run.",
                count
            ),
            Self::NeverHeard { count } => {
                phrase!(
                    "The run ended first, so the agent never got your latest messages (%{count}).",
                    count
                )
            }
            Self::UncommittedWorkPutBack { files } => {
                let files = files.clone();
                goalpost_workspace::ChangeWarning::UncommittedWorkPutBack { files }.phrase()
            }
            Self::SettingUp { command } => {
                phrase!("Preparing the copy with `%{command}`…", command)
            }
            Self::Synced { conflicts } if conflicts.is_empty() => {
                phrase!("The project's present state was brought into the copy.")
            }
            Self::BuildLeaked => phrase!(
                "A build of yours overwrote output that the copy shares, so that is made anew and checked again."
            ),
            Self::Synced { conflicts } => phrase!(
                "The project's present state was brought into the copy. Files in conflict: %{conflicts}",
                conflicts
            ),
            Self::SyncedWithBranch { name, conflicts } if conflicts.is_empty() => phrase!(
                "The copy was made from the branch %{name}, as it is now.",
                name
            ),
            Self::SyncedWithBranch { name, conflicts } => phrase!(
                "The copy was made from the branch %{name}, as it is now. Files in conflict: %{conflicts}",
                name,
                conflicts
            ),
            Self::BranchRewritten { name } => phrase!(
                "The pushed branch %{name} was rebased, or differs from your own. The run goes on from the pushed one.",
                name
            ),
            Self::FollowingBegan { url } => phrase!("Goalpost follows %{url}", url),
            Self::FollowingEnded { why } => {
                phrase!("Goalpost no longer follows the pull request. %{why}")
                    .with("why", why.clone())
            }
            Self::FollowingHindered { why } => {
                phrase!("The review cannot be answered for now. %{why}").with("why", why.clone())
            }
            Self::NotHeeded { logins } => phrase!(
                "Comments by people without write access were left out: %{logins}",
                logins
            ),
            Self::ReviewsInstead { agent } => {
                phrase!("%{name} reviews the work instead.", name = agent)
            }
            Self::MaySleep { error } => phrase!(
                "The system refused to stay awake, so sleep would pause this run: %{error}",
                error
            ),
            Self::EditedByHand => Warning::EditedByHand.phrase(),
            Self::CheckingMerged { command } => {
                phrase!("Checking the merged result with `%{command}`…", command)
            }
            Self::CheckingBranch { command } => {
                phrase!("Checking the branch with `%{command}`…", command)
            }
            Self::CheckingStep { task, command } => phrase!(
                "Checking the plan as it was after %{task}, with `%{command}`…",
                task,
                command
            ),
            Self::TaskStarts { id, title } => phrase!("%{id} starts: %{title}", id, title),
            Self::TaskMerged { id } => phrase!("%{id} is merged.", id),
            Self::TaskFailed { id, why } => Reason::TaskFailed {
                id: id.clone(),
                why: why.text(),
            }
            .text(),
            Self::TaskConflicts { id, files } => phrase!(
                "%{id} goes back to its agent, to resolve conflicts in: %{files}",
                id,
                files
            ),
            Self::TaskSentBack { id, failing } => phrase!(
                "%{id} goes back to its agent, since this fails with its work: %{names}",
                id
            )
            .with("names", failing.phrase()),
            Self::TaskWithheld { id } => phrase!(
                "%{id} is left out for now, since the checks fail with it.",
                id
            ),
            Self::TaskSkipped { id } => phrase!("You skipped %{id}.", id),
            Self::TaskAccepted { id } => phrase!("You accepted %{id} as it is.", id),
            Self::TaskEdited { id } => phrase!("You edited %{id}.", id),
            Self::AttemptEnded { number, agent, why } => phrase!(
                "Attempt %{number}, by %{name}: %{why}",
                number,
                name = agent
            )
            .with("why", why.text()),
            Self::CrossTesting { author, other } => phrase!(
                "The new tests of attempt %{author} run on attempt %{other}.",
                author,
                other
            ),
            Self::NotCrossTested { number, why } => phrase!(
                "The others' tests could not be run on attempt %{number}. %{why}",
                number
            )
            .with("why", why.text()),
            Self::TaskStartsOver { id, agent } => phrase!(
                "%{id} starts over, as a further attempt by %{name}.",
                id,
                name = agent
            ),
            Self::TaskGetsAttempt { id } => phrase!("You gave %{id} a further attempt.", id),
            Self::KeptAsFiles => phrase!("The run's changes were kept as files."),
            Self::KeptAsBranch { name } => {
                phrase!("The run's changes were kept on the branch %{name}.", name)
            }
            Self::KeptWith { run } => phrase!(
                "The run's changes were kept together with those of run %{run}, which started on them.",
                run
            ),
            Self::TakesOver { agent } => phrase!("%{name} takes over.", name = agent),
            Self::StartsOn { run } => phrase!(
                "The copy starts on the result of run %{run}. Keeping this run brings both.",
                run
            ),
            Self::HandedOver { from, to, setback } => {
                phrase!("%{why} %{name} takes over.", name = to).with("why", setback.phrase(from))
            }
            Self::NotNotified { target, error } => phrase!(
                "Word of this run could not be sent to %{target}, and is tried again: %{error}",
                target,
                error
            ),
            Self::Discarded => phrase!("The run's copy was discarded."),
            Self::CopyHasOwnPath { folder } => phrase!(
                "The copy cannot be mounted at the project's path here, so it lies in %{folder}. Build output that names the project's path may have to be made anew.",
                folder
            ),
            Self::BoundaryAdvisory => phrase!(
                "The boundary cannot be enforced here, so the agent is only asked to keep to it."
            ),
            Self::NothingHidden => {
                phrase!("Without a boundary, the agent can read what `hidden` lists.")
            }
            Self::Denied(denied) => phrase!("The boundary refused the run something. %{what}")
                .with("what", denied.phrase()),
            Self::Warning(warning) => warning.phrase(),
            Self::CostUnknown { agent, report } => report
                .warning(agent)
                .unwrap_or_else(|| Phrase::verbatim("")),
            Self::GoesOnAfterCrash => {
                phrase!("Goalpost crashed here. The run goes on in the same copy.")
            }
            Self::EventDamaged => phrase!("This part of the transcript is damaged."),
            Self::Agent(warning) => warning.phrase(),
        }
    }
}
