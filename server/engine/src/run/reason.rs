//! Why a run is in its state. A reason is stored as data, and worded only when it is shown.

use goalpost_model::{
    Phrase, Problem, phrase,
    plan::HELD_BACK,
    run::{Status, dollars, short_duration},
};
use goalpost_sandbox::{
    Exit,
    boundary::{Excess, Obstacle},
};
use goalpost_support::text;
use goalpost_workspace::Scope;
use serde::{Deserialize, Serialize};

use super::{
    denied::{Denied, action_of},
    failing::Failing,
    hints::hint_for,
    quoting::quote,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Queued,
    Scheduled,
    AfterRun {
        title: String,
    },
    /// A task that its plan has not yet put in the queue.
    AwaitsTasks,
    /// An attempt whose set has not yet taken the snapshots that it starts from.
    AwaitsAttempts,
    Restarting,
    RateLimited {
        agent: String,
    },
    /// Another run has learnt of the limit.
    AgentPaused {
        agent: String,
    },
    ProviderUnavailable {
        agent: String,
    },
    DailyBudget {
        dollars: f64,
    },

    CheckPassed {
        command: String,
    },
    Approved {
        agent: String,
    },
    /// All that fails did so before the work, and the user allows that.
    OldFailuresAllowed,
    TestChangesApproved {
        agent: String,
    },
    Doubtful,
    /// A task without a check of its own, whose guards are red.
    NothingBroken,
    NothingChanged,
    GoalMet,
    Finished,
    /// A gain that no check has seen.
    Improved {
        gain: String,
    },
    TargetAlreadyMet {
        value: String,
        target: String,
    },
    TargetMissed {
        best: String,
        target: String,
    },
    NoGain {
        value: String,
    },
    MeasuresOldBuild {
        path: String,
    },
    TargetUnfit {
        why: Phrase,
    },
    /// `why` is about the command's last line.
    Unmeasurable {
        command: String,
        line: String,
        why: Phrase,
    },
    /// These three take the place of a pass, by what has happened since.
    ChangedByHand,
    KeptUnchecked,
    KeptFailing {
        command: String,
    },

    RoundLimit {
        rounds: u32,
    },
    TimeLimit {
        seconds: u64,
    },
    SilenceLimit {
        seconds: u64,
    },
    CostLimit {
        dollars: f64,
    },
    Exceeded(Excess),
    NoProgress,
    StuckOn(Failing),
    OldFailures(Failing),
    /// After a recheck.
    FailsAgain(Failing),
    Blocked,
    /// A task that was unfinished when its plan ended.
    HeldBack,
    BreaksPlan(Failing),
    LeavesConflicts {
        files: String,
    },
    TaskFailed {
        id: String,
        why: Phrase,
    },
    TasksUnfinished {
        ids: String,
    },
    /// With the status and the reason of the best.
    AttemptsFailed {
        status: Status,
        why: Phrase,
    },
    TestsChanged {
        files: String,
    },
    ReviewRefused {
        agent: String,
    },
    NoVerdict {
        agent: String,
    },
    CheckNeverEnds {
        command: String,
    },

    CheckCannotRun {
        command: String,
        error: String,
    },
    CheckBlocked {
        command: String,
        blocker: Denied,
    },
    ServiceFailed {
        command: String,
    },
    NotSignedIn {
        agent: String,
        sign_in_command: Option<String>,
    },
    ProviderStayedDown {
        agent: String,
        seconds: u64,
    },
    OutOfCredit {
        agent: String,
    },
    ModelUnknown {
        agent: String,
        model: String,
    },
    AgentUnknown {
        name: String,
    },
    AgentMissing {
        name: String,
        program: String,
    },
    CannotStart {
        error: String,
    },
    AgentCrashed {
        exit: Exit,
        last_words: String,
    },
    AgentError {
        agent: String,
        error: String,
    },
    Refused,
    NoReply,
    BoundaryUnavailable(Obstacle),
    FolderGone {
        folder: String,
    },
    CopyFailed {
        error: String,
    },
    SetupFailed {
        command: String,
    },
    ConfigInvalid {
        error: String,
    },
    ProfileInvalid {
        error: String,
    },
    StorageFailed {
        error: String,
    },
    /// Never stored: it stands in for a record that cannot be read.
    RecordDamaged,
    PartDamaged {
        error: String,
    },
    OwnFault,

    Cancelled,
    PredecessorFailed {
        run: String,
    },
    Interrupted,
    CrashedOften {
        times: u32,
    },

    /// One that has no variant of its own.
    Worded {
        status: Status,
        code: String,
        text: Phrase,
        hint: Option<Phrase>,
    },
}

impl Reason {
    pub fn of_vanished_folder(scope: &Scope) -> Option<Self> {
        let folder = text::path_text(&scope.vanished()?);
        Some(Self::FolderGone { folder })
    }

    pub fn status(&self) -> Status {
        self.status_and_code().0
    }

    pub fn has_passed_checks(&self) -> bool {
        self.status() == Status::Verified || *self == Self::Doubtful
    }

    /// The stable word that the API gives as `reasonCode`.
    pub fn code(&self) -> &str {
        self.status_and_code().1
    }

    fn status_and_code(&self) -> (Status, &str) {
        use Status::{Cancelled, Done, Failed, Interrupted, Queued, Stopped, Verified, Waiting};
        match self {
            Self::Queued | Self::Restarting => (Queued, "queued"),
            Self::Scheduled | Self::AfterRun { .. } | Self::AwaitsTasks | Self::AwaitsAttempts => {
                (Queued, "scheduled")
            }
            Self::RateLimited { .. } | Self::AgentPaused { .. } => (Waiting, "rate-limited"),
            Self::ProviderUnavailable { .. } => (Waiting, "provider-unavailable"),
            Self::DailyBudget { .. } => (Waiting, "daily-budget"),
            Self::ProviderStayedDown { .. } => (Failed, "provider-unavailable"),
            Self::OutOfCredit { .. } => (Failed, "out-of-credit"),
            Self::CheckPassed { .. }
            | Self::Approved { .. }
            | Self::OldFailuresAllowed
            | Self::TestChangesApproved { .. } => (Verified, "check-passed"),
            Self::Doubtful => (Done, "doubtful"),
            Self::Improved { .. } => (Done, "improved"),
            Self::TargetAlreadyMet { .. } => (Done, "target-already-met"),
            Self::TargetMissed { .. } => (Stopped, "target-missed"),
            Self::NoGain { .. } => (Stopped, "no-gain"),
            Self::Unmeasurable { .. }
            | Self::TargetUnfit { .. }
            | Self::MeasuresOldBuild { .. } => (Failed, "metric-broken"),
            Self::NothingChanged => (Done, "nothing-changed"),
            Self::GoalMet => (Done, "goal-met"),
            Self::Finished => (Done, "finished"),
            Self::ChangedByHand => (Done, "changed-by-hand"),
            Self::KeptUnchecked => (Done, "kept-unchecked"),
            Self::KeptFailing { .. } => (Stopped, "kept-failing"),
            Self::RoundLimit { .. } => (Stopped, "round-limit"),
            Self::TimeLimit { .. } => (Stopped, "time-limit"),
            Self::SilenceLimit { .. } => (Stopped, "silence-limit"),
            Self::CostLimit { .. } => (Stopped, "cost-limit"),
            Self::NoProgress | Self::StuckOn(_) => (Stopped, "no-progress"),
            Self::OldFailures(_) => (Stopped, "old-failures"),
            Self::FailsAgain(_) => (Stopped, "check-failed"),
            Self::TestsChanged { .. } => (Stopped, "tests-changed"),
            Self::ReviewRefused { .. } | Self::NoVerdict { .. } => (Stopped, "review-refused"),
            Self::Blocked => (Stopped, "blocked"),
            Self::NothingBroken => (Done, "nothing-broken"),
            Self::HeldBack => (Stopped, HELD_BACK),
            Self::BreaksPlan(_) => (Stopped, "breaks-plan"),
            Self::LeavesConflicts { .. } => (Stopped, "conflict"),
            Self::TaskFailed { .. } | Self::TasksUnfinished { .. } => (Stopped, "tasks-unfinished"),
            Self::AttemptsFailed { status, .. } => (*status, "attempts-failed"),
            Self::CheckNeverEnds { .. } => (Stopped, "check-broken"),
            Self::CheckCannotRun { .. } | Self::CheckBlocked { .. } => (Failed, "check-broken"),
            Self::ServiceFailed { .. } => (Failed, "service-failed"),
            Self::Exceeded(Excess::Processes { .. }) => (Stopped, "process-limit"),
            Self::Exceeded(Excess::Memory { .. }) => (Stopped, "memory-limit"),
            Self::Exceeded(Excess::Disk) => (Stopped, "disk-limit"),
            Self::NotSignedIn { .. } => (Failed, "not-signed-in"),
            Self::AgentUnknown { .. } | Self::AgentMissing { .. } => (Failed, "agent-missing"),
            Self::CannotStart { .. } | Self::AgentCrashed { .. } => (Failed, "agent-crashed"),
            Self::AgentError { .. } | Self::ModelUnknown { .. } | Self::Refused => {
                (Failed, "agent-error")
            }
            Self::NoReply => (Failed, "no-reply"),
            Self::BoundaryUnavailable(_) => (Failed, "boundary-unavailable"),
            Self::FolderGone { .. } => (Failed, "folder-gone"),
            Self::CopyFailed { .. } => (Failed, "copy-failed"),
            Self::SetupFailed { .. } => (Failed, "setup-failed"),
            Self::ConfigInvalid { .. } => (Failed, "config-invalid"),
            Self::ProfileInvalid { .. } => (Failed, "profile-invalid"),
            Self::StorageFailed { .. } => (Failed, "storage-failed"),
            Self::RecordDamaged | Self::PartDamaged { .. } => (Failed, "damaged"),
            Self::OwnFault => (Failed, "internal"),
            Self::Cancelled => (Cancelled, "cancelled"),
            Self::PredecessorFailed { .. } => (Cancelled, "predecessor-failed"),
            Self::Interrupted | Self::CrashedOften { .. } => (Interrupted, "interrupted"),
            Self::Worded { status, code, .. } => (*status, code),
        }
    }

    #[expect(
        clippy::too_many_lines,
        reason = "a table, with a sentence for each reason"
    )]
    pub fn text(&self) -> Phrase {
        let duration = |seconds: &u64| short_duration(seconds.saturating_mul(1000));
        match self {
            Self::Queued => phrase!("About to start."),
            Self::RateLimited { agent } => phrase!(
                "%{name} hit a rate limit or quota. The run goes on by itself.",
                name = agent
            ),
            Self::AwaitsTasks => phrase!("It starts once the tasks that it needs are merged."),
            Self::NothingBroken => {
                phrase!("The checks do not pass yet, but the task broke no test that passed before it.")
            }
            Self::AwaitsAttempts => phrase!("It starts together with the other attempts."),
            Self::AttemptsFailed { why, .. } => {
                phrase!("No attempt succeeded. The best of them: %{why}").with("why", why.clone())
            }
            Self::HeldBack => phrase!("The plan ended before this task could."),
            Self::BreaksPlan(failing) => phrase!("With this task's work, the plan fails: %{names}")
                .with("names", failing.phrase()),
            Self::LeavesConflicts { files } => {
                phrase!("The agent left conflict markers in: %{files}", files)
            }
            Self::TaskFailed { id, why } => {
                phrase!("Task %{id} did not succeed. %{why}", id).with("why", why.clone())
            }
            Self::TasksUnfinished { ids } => {
                phrase!("These tasks are not in the result: %{ids}", ids)
            }
            Self::Scheduled => phrase!("It starts by itself at the set time."),
            Self::AfterRun { title } => {
                phrase!(
                    "It starts on the result of “%{title}”, if that succeeds.",
                    title
                )
            }
            Self::Restarting => {
                phrase!("Goalpost was shut down or crashed during the run. The run goes on as soon as Goalpost is started.")
            }
            Self::AgentPaused { agent } => phrase!(
                "%{name} hit a rate limit or quota in another run. This one waits too, and goes on by itself.",
                name = agent
            ),
            Self::ProviderUnavailable { agent } => phrase!(
                "%{name} cannot reach its provider. The run goes on by itself.",
                name = agent
            ),
            Self::DailyBudget { dollars: budget } => phrase!(
                "Today's budget of %{cost} is spent. The run goes on at midnight.",
                cost = dollars(*budget)
            ),
            Self::ProviderStayedDown { agent, seconds } => phrase!(
                "%{name} could not reach its provider for %{time}.",
                name = agent
            )
            .with("time", duration(seconds)),
            Self::OutOfCredit { agent } => phrase!("%{name} is out of credit.", name = agent),
            Self::ModelUnknown { agent, model } => phrase!(
                "%{name} does not know the model “%{model}”, or may not use it.",
                name = agent,
                model
            ),
            Self::PredecessorFailed { run } => phrase!(
                "It never started, because the run before it, %{run}, left no successful result.",
                run
            ),
            Self::CrashedOften { times } => phrase!(
                "Goalpost crashed %{times} times during the run, so it was not started again.",
                times
            ),
            Self::CheckPassed { command } => {
                phrase!("Goalpost ran `%{command}`, and it passed.", command)
            }
            Self::Approved { agent } => {
                phrase!("The reviewer, %{name}, approved the work.", name = agent)
            }
            Self::OldFailuresAllowed => {
                phrase!("Goalpost ran the checks. Only tests fail that failed before, which you allowed.")
            }
            Self::TestChangesApproved { agent } => phrase!(
                "The reviewer, %{name}, approved the work and its changes to the old tests.",
                name = agent
            ),
            Self::Doubtful => phrase!("The checks pass, but Goalpost cannot rule out a shortcut."),
            Self::Improved { gain } => phrase!(
                "The number is better: %{gain}. No done-when command checked the work.",
                gain
            ),
            Self::TargetAlreadyMet { value, target } => phrase!(
                "The number was %{value} before any work, so the target of %{target} is already met.",
                value,
                target
            ),
            Self::TargetMissed { best, target } => phrase!(
                "The target of %{target} was not reached. The best round gave %{best}.",
                best,
                target
            ),
            Self::TargetUnfit { why } => {
                phrase!("The target cannot be used. %{why}").with("why", why.clone())
            }
            Self::MeasuresOldBuild { path } => phrase!(
                "The command measures `%{path}` without building it, so no work could change the number.",
                path
            ),
            Self::NoGain { value } => phrase!(
                "No round was measurably better than the start, %{value}.",
                value
            ),
            Self::Unmeasurable { command, line, why } => phrase!(
                "`%{command}` gives no number. Its last line is “%{line}”. %{why}",
                command,
                line
            )
            .with("why", why.clone()),
            Self::StuckOn(failing) => {
                phrase!("The agent got no further, and this still fails: %{names}")
                    .with("names", failing.phrase())
            }
            Self::OldFailures(failing) => {
                phrase!("Only tests fail that failed before the work: %{names}")
                    .with("names", failing.phrase())
            }
            Self::FailsAgain(failing) => phrase!("The checks ran again, and this fails: %{names}")
                .with("names", failing.phrase()),
            Self::NothingChanged => {
                phrase!("The checks passed before, and the run changed nothing.")
            }
            Self::TestsChanged { files } => phrase!(
                "The checks pass only with the agent's changes to: %{files}",
                files
            ),
            Self::ReviewRefused { agent } => phrase!(
                "The reviewer, %{name}, did not approve the work.",
                name = agent
            ),
            Self::NoVerdict { agent } => phrase!(
                "The reviewer, %{name}, gave no verdict, so the work is not approved.",
                name = agent
            ),
            Self::GoalMet => {
                phrase!("The agent says the goal is met. No done-when command checked it.")
            }
            Self::Finished => phrase!("The agent finished. No done-when command checked its work."),
            Self::ChangedByHand => {
                phrase!("The agent's work passed, and was then changed by hand.")
            }
            Self::KeptUnchecked => {
                phrase!("The agent's work passed in its copy. What was kept differs from that, and was not checked.")
            }
            Self::KeptFailing { command } => phrase!(
                "It was kept, although `%{command}` fails on what was kept.",
                command
            ),
            Self::RoundLimit { rounds } => {
                phrase!("The round limit of %{rounds} was reached.", rounds)
            }
            Self::TimeLimit { seconds } => {
                phrase!("The time limit of %{time} was reached.").with("time", duration(seconds))
            }
            Self::SilenceLimit { seconds } => {
                phrase!("The silence limit was reached: the agent printed nothing for %{time}.")
                    .with("time", duration(seconds))
            }
            Self::CostLimit { dollars: limit } => phrase!(
                "The cost limit of %{cost} was reached.",
                cost = dollars(*limit)
            ),
            Self::Exceeded(excess) => excess.phrase(),
            Self::CheckBlocked { command, blocker } => phrase!(
                "The done-when command `%{command}` fails, and was not allowed to %{action}. No agent was started.",
                command
            )
            .with("action", action_of(&blocker.subject)),
            Self::ServiceFailed { command } => {
                phrase!("The service `%{command}` did not come up.", command)
            }
            Self::NoProgress => phrase!("Nothing changed for three rounds."),
            Self::Blocked => phrase!("The agent says it is blocked."),
            Self::CheckNeverEnds { command } => phrase!(
                "The done-when command `%{command}` did not end, twice in a row.",
                command
            ),
            Self::CheckCannotRun { command, error } => phrase!(
                "The done-when command `%{command}` cannot be run: %{error}",
                command,
                error
            ),
            Self::NotSignedIn {
                agent,
                sign_in_command: Some(command),
            } => phrase!(
                "%{name} is not signed in, or its key was rejected. Sign in with `%{command}`.",
                name = agent,
                command
            ),
            Self::NotSignedIn { agent, .. } => phrase!(
                "%{name} is not signed in, or its key was rejected. Start it in a terminal and sign in.",
                name = agent
            ),
            Self::AgentUnknown { name } => phrase!("No agent is called “%{name}”.", name),
            Self::AgentMissing { name, program } => phrase!(
                "The agent “%{name}” is not installed: `%{program}` was not found.",
                name,
                program
            ),
            Self::CannotStart { error } => {
                phrase!("A program could not be started: %{error}", error)
            }
            Self::AgentCrashed { exit, last_words } => phrase!(
                "The agent ended in mid-turn (%{exit}). %{words}",
                exit,
                words = last_words
            ),
            Self::AgentError { agent, error } => {
                phrase!("%{name} reported an error: %{error}", name = agent, error)
            }
            Self::Refused => phrase!("The model refused the prompt."),
            Self::NoReply => phrase!("The agent ended its turn without a reply from the model."),
            Self::BoundaryUnavailable(obstacle) => {
                phrase!("This run's boundary was enforced, and no longer can be: %{why}")
                    .with("why", obstacle.phrase())
            }
            Self::FolderGone { folder } => phrase!("The folder %{folder} is gone.", folder),
            Self::CopyFailed { error } => {
                phrase!("The private copy could not be made: %{error}", error)
            }
            Self::SetupFailed { command } => {
                phrase!("The project's setup command `%{command}` failed.", command)
            }
            Self::ConfigInvalid { error } | Self::ProfileInvalid { error } => {
                phrase!("The settings cannot be used: %{error}", error)
            }
            Self::StorageFailed { error } => phrase!(
                "The run or its snapshots could not be stored: %{error}",
                error
            ),
            Self::RecordDamaged => {
                phrase!("The record of this run is damaged, so how it ended is not known.")
            }
            Self::PartDamaged { error } => {
                phrase!("What is stored of this run is damaged: %{error}", error)
            }
            Self::OwnFault => phrase!("Goalpost met a fault of its own."),
            Self::Cancelled => phrase!("You cancelled the run."),
            Self::Interrupted => phrase!("Goalpost was shut down or crashed during the run."),
            Self::Worded { text, .. } => text.clone(),
        }
    }

    pub fn hint(&self) -> Option<Phrase> {
        hint_for(self)
    }
}

impl From<Problem> for Reason {
    fn from(problem: Problem) -> Self {
        let error = quote(&problem.to_string());
        match problem.code {
            "config-invalid" | "file-unreadable" => Self::ConfigInvalid { error },
            "profile-invalid" => Self::ProfileInvalid { error },
            "run-damaged" | "snapshot-damaged" => Self::PartDamaged { error },
            _ => Self::StorageFailed { error },
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_model::Locale;

    use super::*;

    #[test]
    fn a_reason_is_stored_as_its_arguments_and_worded_for_each_reader() {
        let reason = Reason::TimeLimit { seconds: 65 };
        let stored = serde_json::to_string(&reason).unwrap();
        assert_eq!(stored, r#"{"time-limit":{"seconds":65}}"#);
        assert_eq!(
            reason.text().to_string(),
            "The time limit of 1m 05s was reached."
        );
        assert_eq!(
            reason.text().text(Locale::Chinese),
            "已达到 1 分 05 秒的时长上限。"
        );
    }
}
