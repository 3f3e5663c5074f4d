//! What the user can do next, for each reason.

use goalpost_model::{Phrase, phrase};
use goalpost_sandbox::boundary::Excess;

use super::reason::Reason;

#[expect(
    clippy::too_many_lines,
    reason = "a table, with a hint for each reason"
)]
pub fn hint_for(reason: &Reason) -> Option<Phrase> {
    Some(match reason {
        Reason::Queued
        | Reason::Scheduled
        | Reason::AfterRun { .. }
        | Reason::AwaitsTasks
        | Reason::AwaitsAttempts
        | Reason::NothingBroken
        | Reason::Restarting
        | Reason::RateLimited { .. }
        | Reason::AgentPaused { .. }
        | Reason::ProviderUnavailable { .. }
        | Reason::CheckPassed { .. }
        | Reason::Approved { .. }
        | Reason::OldFailuresAllowed
        | Reason::TestChangesApproved { .. }
        | Reason::NothingChanged
        | Reason::GoalMet
        | Reason::Improved { .. }
        | Reason::Finished
        | Reason::ChangedByHand
        | Reason::KeptUnchecked
        | Reason::Cancelled => return None,
        Reason::RoundLimit { .. }
        | Reason::TimeLimit { .. }
        | Reason::SilenceLimit { .. }
        | Reason::CostLimit { .. } => {
            phrase!("Continue the run with a higher limit.")
        }
        Reason::Exceeded(Excess::Disk) => {
            phrase!("Make room on the disk, then continue the run.")
        }
        Reason::Exceeded(_) => phrase!(
            "If it needs that much, raise `max_processes` or `max_memory_mb` in config.toml. Then continue the run."
        ),
        Reason::CheckBlocked { blocker, .. } => blocker.advice(),
        Reason::ServiceFailed { .. } => {
            phrase!("Correct it in goalpost.toml, then continue the run.")
        }
        Reason::KeptFailing { .. } => phrase!("Mend that, or undo the run."),
        Reason::DailyBudget { .. } => {
            phrase!("To go on sooner, raise `daily_cost_usd` in config.toml.")
        }
        Reason::ProviderStayedDown { .. } => {
            phrase!("Continue the run once it is back, or with another agent.")
        }
        Reason::OutOfCredit { .. } => {
            phrase!("Add credit and continue the run, or continue it with another agent.")
        }
        Reason::ModelUnknown { .. } => phrase!("Run it again with another model."),
        Reason::PredecessorFailed { .. } => {
            phrase!("Continue that run, then this one. Or run this one again by itself.")
        }
        Reason::TargetAlreadyMet { .. } | Reason::TargetUnfit { .. } => phrase!(
            "A target with a percent sign is a share of the start: 50% is half, and 200% is double."
        ),
        Reason::TargetMissed { .. } => {
            phrase!("Keep the best round, or continue the run with an idea.")
        }
        Reason::Unmeasurable { .. } => {
            phrase!("Run it again with a command that succeeds, and ends with one plain number.")
        }
        Reason::AttemptsFailed { .. } => phrase!(
            "Continue the best of them with a message that points the way, or add an attempt."
        ),
        Reason::MeasuresOldBuild { .. } => phrase!(
            "Run it again with a command that builds first, such as `npm run build && wc -c < dist/app.js`."
        ),
        Reason::HeldBack => phrase!("It starts when the plan goes on."),
        Reason::TaskFailed { .. } | Reason::TasksUnfinished { .. } => {
            phrase!(
                "Continue, edit or skip the task, and the plan goes on. Or keep what is finished."
            )
        }
        Reason::NoGain { .. }
        | Reason::NoProgress
        | Reason::StuckOn(_)
        | Reason::FailsAgain(_)
        | Reason::LeavesConflicts { .. } => {
            phrase!("Continue the run with a message that points the way.")
        }
        Reason::BreaksPlan(_) => phrase!(
            "Continue it with a message that points the way. If another task's check is outdated, edit that task."
        ),
        Reason::OldFailures(_) => {
            phrase!("Accept them if they are no part of the goal. Otherwise continue the run.")
        }
        Reason::Doubtful => {
            phrase!("Read the places that the evidence names before you keep it.")
        }
        Reason::TestsChanged { .. } => {
            phrase!("Read those changes. If the goal asked for them, the work may be right.")
        }
        Reason::ReviewRefused { .. } => {
            phrase!("Read what it misses, and continue the run if you agree.")
        }
        Reason::NoVerdict { .. } => {
            phrase!("Check that the reviewer works by itself, then continue the run.")
        }
        Reason::Blocked => phrase!("Clear the way, then continue the run with a message."),
        Reason::CheckNeverEnds { .. } => {
            phrase!("Give it more time, or use a command that ends by itself.")
        }
        Reason::CheckCannotRun { .. } => {
            phrase!("Install what it needs, or run again with another command.")
        }
        Reason::NotSignedIn { .. } | Reason::BoundaryUnavailable(_) => {
            phrase!("Then continue the run.")
        }
        Reason::AgentUnknown { .. } | Reason::AgentMissing { .. } => {
            phrase!("`goalpost doctor` and the Agents page say how to install one.")
        }
        Reason::CannotStart { .. }
        | Reason::AgentCrashed { .. }
        | Reason::AgentError { .. }
        | Reason::NoReply => {
            phrase!("Check that the agent works by itself, then continue the run.")
        }
        Reason::CopyFailed { .. } | Reason::SetupFailed { .. } => {
            phrase!("See to that, then continue the run.")
        }
        Reason::Refused => phrase!("Reword the goal and run it again."),
        Reason::FolderGone { .. } => phrase!("Put it back, then try again."),
        Reason::ConfigInvalid { .. } | Reason::ProfileInvalid { .. } => {
            phrase!("Correct the file and try again.")
        }
        Reason::StorageFailed { .. } => phrase!(
            "If the disk is full, make room: deleting old runs frees their snapshots. Then continue the run."
        ),
        Reason::RecordDamaged | Reason::PartDamaged { .. } => {
            phrase!("Your files and your other runs are not affected. You can delete this run.")
        }
        Reason::OwnFault => phrase!("The log, which `goalpost doctor` names, says more."),
        Reason::Interrupted | Reason::CrashedOften { .. } => {
            phrase!("Its output and changes are kept. Continue it to go on.")
        }
        Reason::Worded { hint, .. } => return hint.clone(),
    })
}
