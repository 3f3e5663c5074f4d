//! Every ending, as a script of events and where it leads.

use goalpost_agents::{
    Agent,
    delivery::Verdict,
    family,
    protocol::{ConversationId, Failure, Reply, Reset},
};
use goalpost_model::{
    evidence::{Level, Proof},
    run::Status,
};
use goalpost_proof::{Finding, Report};
use goalpost_sandbox::Exit;
use goalpost_support::RunId;

use super::{Action, Event, Facts, Review, Task, next_action};
use crate::{
    checks::check::{CheckEnd, CheckResult},
    run::{Ending, KnownConversation, Next, Progress, Record, Step},
};

const NOW: i64 = 1_000_000;
const CHANGED: Event = Event::FilesCompared { have_changed: true };
const UNCHANGED: Event = Event::FilesCompared {
    have_changed: false,
};

/// Stands in for the driver: it counts rounds, and does nothing else.
struct Play {
    record: Record,
    progress: Progress,
    steps: Vec<Step>,
    agent_is_at_work: bool,
}

impl Play {
    /// A run with these steps, each a goal or not, in its first round.
    fn of(goals: &[bool]) -> Self {
        let step = |&is_goal: &bool| Step {
            is_goal,
            ..Step::default()
        };
        let mut play = Self {
            record: Record::new(RunId::from("run")),
            progress: Progress::default(),
            steps: goals.iter().map(step).collect(),
            agent_is_at_work: false,
        };
        assert_eq!(play.after([Event::Started]), Action::Work(Task::StartRound));
        play
    }

    fn goal() -> Self {
        Self::of(&[true])
    }

    fn checked_goal() -> Self {
        let mut play = Self::goal();
        play.record.terms.checks = vec!["make test".into()];
        play
    }

    /// The action after the last event. No earlier one may end the run.
    fn after(&mut self, events: impl IntoIterator<Item = Event>) -> Action {
        let agent = Agent::of_family(family::find("claude").unwrap());
        let mut action = None;
        for event in events {
            assert!(
                !matches!(action, Some(Action::End(_))),
                "{action:?} before {event:?}"
            );
            match event {
                Event::AgentWentOn => self.agent_is_at_work = true,
                Event::TurnEnded(_) => self.agent_is_at_work = false,
                _ => {}
            }
            let facts = Facts {
                excused: &[],
                has_changes: true,
                goal: "",
                record: &self.record,
                steps: &self.steps,
                agent: &agent,
                agent_is_at_work: self.agent_is_at_work,
                outage_seconds: 100,
                retry_seconds: 60,
                now: NOW,
            };
            action = Some(next_action(&mut self.progress, &facts, event));
            if matches!(
                action,
                Some(Action::Work(Task::StartRound | Task::FollowRound))
            ) {
                self.record.outcome.rounds += 1;
                self.progress.round_is_open = true;
            }
        }
        action.unwrap()
    }

    #[track_caller]
    fn ending(&mut self, events: impl IntoIterator<Item = Event>) -> Ending {
        match self.after(events) {
            Action::End(ending) => ending,
            Action::Work(task) => panic!("the run goes on with {task:?}"),
        }
    }
}

fn says(text: &str) -> Event {
    Event::TurnEnded(Reply {
        text: text.into(),
        verdict: None,
    })
}

fn met() -> Event {
    says("GOAL_STATUS: met")
}

fn cut_short(text: &str) -> Event {
    Event::TurnEnded(Reply {
        text: text.into(),
        verdict: Some(Verdict::Continue),
    })
}

fn fails(failure: Failure) -> Event {
    Event::TurnFailed {
        failure,
        stderr: String::new(),
    }
}

fn rate_limited(reset: Option<Reset>) -> Event {
    fails(Failure::RateLimited {
        detail: "429".into(),
        reset,
    })
}

fn check(end: CheckEnd) -> Event {
    Event::ChecksEnded(vec![CheckResult {
        command: "make test".into(),
        end,
        output: "2 failed".into(),
        duration_ms: 0,
        report: Report::default(),
    }])
}

#[test]
fn each_way_of_the_agent_has_its_ending() {
    use Status::{Done, Failed, Stopped, Waiting};
    let stderr = String::new;
    let idle = || [says("Hm."), UNCHANGED];
    let cases = [
        (vec![met()], Done, "goal-met", 1),
        (
            vec![says("More to do."), CHANGED, met()],
            Done,
            "goal-met",
            2,
        ),
        (
            vec![cut_short("GOAL_STATUS: met"), CHANGED, met()],
            Done,
            "goal-met",
            2,
        ),
        (
            vec![Event::AgentWentOn, CHANGED, met()],
            Done,
            "goal-met",
            2,
        ),
        (vec![Event::ConversationLost, met()], Done, "goal-met", 1),
        (vec![says("GOAL_STATUS: blocked")], Stopped, "blocked", 1),
        ([idle(), idle(), idle()].concat(), Stopped, "no-progress", 3),
        (
            [idle(), idle(), [says(""), CHANGED], idle(), idle(), idle()].concat(),
            Stopped,
            "no-progress",
            6,
        ),
        (
            vec![Event::FellSilent { stderr: stderr() }],
            Stopped,
            "silence-limit",
            1,
        ),
        (vec![fails(Failure::BudgetSpent)], Stopped, "cost-limit", 1),
        (vec![rate_limited(None)], Waiting, "rate-limited", 1),
        (
            vec![fails(Failure::NotSignedIn("401".into()))],
            Failed,
            "not-signed-in",
            1,
        ),
        (
            vec![fails(Failure::Error("Disk quota exceeded".into()))],
            Failed,
            "agent-error",
            1,
        ),
        (vec![fails(Failure::Refused)], Failed, "agent-error", 1),
        (vec![fails(Failure::NoReply)], Failed, "no-reply", 1),
        (
            vec![Event::AgentExited {
                exit: Exit::Unknown,
                stderr: stderr(),
            }],
            Failed,
            "agent-crashed",
            1,
        ),
    ];
    for (events, status, code, rounds) in cases {
        let mut play = Play::goal();
        let reason = play.ending(events.clone()).reason;
        let ended = (reason.status(), reason.code(), play.record.outcome.rounds);
        assert_eq!(ended, (status, code, rounds), "{events:?}");
    }
}

#[test]
fn each_way_of_the_check_has_its_ending() {
    use CheckEnd::{CannotRun, Failed, NeverEnded, NotInstalled, Passed};
    let cases = [
        (vec![Passed], Status::Verified, "check-passed"),
        (vec![Failed, Passed], Status::Verified, "check-passed"),
        (vec![CannotRun, Passed], Status::Verified, "check-passed"),
        (
            vec![NeverEnded, Failed, NeverEnded, Passed],
            Status::Verified,
            "check-passed",
        ),
        (vec![NotInstalled], Status::Failed, "check-broken"),
        (vec![CannotRun, CannotRun], Status::Failed, "check-broken"),
        (
            vec![NeverEnded, NeverEnded],
            Status::Stopped,
            "check-broken",
        ),
        (vec![Failed; 20], Status::Stopped, "round-limit"),
    ];
    for (ends, status, code) in cases {
        let mut events: Vec<Event> = ends
            .iter()
            .flat_map(|&end| [met(), check(end), CHANGED])
            .collect();
        events.pop();
        let ending = Play::checked_goal().ending(events);
        assert_eq!(
            (ending.reason.status(), ending.reason.code()),
            (status, code),
            "{ends:?}"
        );
        assert_eq!(
            ending.detail.is_some(),
            status != Status::Verified,
            "{ends:?}"
        );
    }
}

#[test]
fn a_claim_is_checked_and_a_failed_check_goes_back_to_the_agent() {
    let mut play = Play::checked_goal();
    assert_eq!(play.after([met()]), Action::Work(Task::RunChecks));
    assert_eq!(
        play.after([check(CheckEnd::Failed), CHANGED]),
        Action::Work(Task::StartRound)
    );
    assert_eq!(
        play.progress.next,
        Next::FixCheck {
            command: "make test".into(),
            output: "2 failed".into()
        }
    );
}

#[test]
fn steps_follow_each_other_and_only_the_last_is_checked() {
    let mut play = Play::of(&[false, true, false]);
    play.record.terms.checks = vec!["make test".into()];
    assert_eq!(
        play.after([says("Planned.")]),
        Action::Work(Task::StartRound)
    );
    assert_eq!(
        play.after([says("Not yet.")]),
        Action::Work(Task::CompareFiles)
    );
    assert_eq!(play.after([CHANGED, met()]), Action::Work(Task::StartRound));
    assert_eq!(
        (play.progress.step, &play.progress.next),
        (2, &Next::BeginStep)
    );
    assert!(matches!(
        play.after([says("Reviewed.")]),
        Action::Work(Task::RunChecks)
    ));
}

#[test]
fn a_step_that_is_no_goal_ends_with_a_reply_unless_that_was_cut_short() {
    let mut play = Play::of(&[false]);
    assert_eq!(
        play.after([cut_short("Half")]),
        Action::Work(Task::CompareFiles)
    );
    assert_eq!(
        play.ending([CHANGED, says("Whole.")]).reason.code(),
        "finished"
    );
}

#[test]
fn a_limit_stops_unfinished_work_and_never_finished_work() {
    type UseUp = fn(&mut Record);
    let limits: [(UseUp, &str); 3] = [
        (|record| record.terms.limits.max_rounds = 1, "round-limit"),
        (
            |record| record.outcome.elapsed_ms = record.terms.limits.timeout_seconds * 1000,
            "time-limit",
        ),
        (
            |record| {
                record.terms.limits.max_cost_usd = Some(1.0);
                record.outcome.usage.cost_usd = Some(1.0);
            },
            "cost-limit",
        ),
    ];
    for (use_up, limit) in limits {
        let cases = vec![
            (Play::goal(), vec![says("More.")], limit),
            (Play::goal(), vec![Event::AgentWentOn], limit),
            (Play::of(&[true, true]), vec![met()], limit),
            (
                Play::checked_goal(),
                vec![met(), check(CheckEnd::Failed)],
                limit,
            ),
            (Play::goal(), vec![met()], "goal-met"),
            (
                Play::checked_goal(),
                vec![met(), check(CheckEnd::Passed)],
                "check-passed",
            ),
        ];
        for (mut play, events, code) in cases {
            use_up(&mut play.record);
            assert_eq!(
                play.ending(events.clone()).reason.code(),
                code,
                "{events:?}"
            );
        }
    }
}

#[test]
fn a_round_of_the_agents_own_loop_is_followed_and_not_sent() {
    assert_eq!(
        Play::goal().after([Event::AgentWentOn, CHANGED]),
        Action::Work(Task::FollowRound)
    );
}

#[test]
fn a_wait_doubles_up_to_half_an_hour_and_uses_up_no_round() {
    let mut play = Play::goal();
    for seconds in [60, 120, 240, 480, 960, 1800, 1800] {
        assert_eq!(
            play.ending([rate_limited(None)]).resumes_at,
            Some(NOW + seconds * 1000)
        );
        assert_eq!(play.after([Event::Started]), Action::Work(Task::RepeatTurn));
    }
    assert_eq!(play.record.outcome.rounds, 1);

    let after_an_answer = play.ending([says("More."), CHANGED, rate_limited(None)]);
    assert_eq!(after_an_answer.resumes_at, Some(NOW + 60_000));
}

#[test]
fn a_stated_reset_counts_if_it_lies_ahead() {
    let cases = [
        (Reset::At(NOW + 5), NOW + 5),
        (Reset::AfterSeconds(7), NOW + 7000),
        (Reset::At(NOW - 5), NOW + 60_000),
        (Reset::AfterSeconds(0), NOW + 60_000),
        (Reset::AfterSeconds(u64::MAX), i64::MAX),
    ];
    for (reset, expected) in cases {
        assert_eq!(
            Play::goal().ending([rate_limited(Some(reset))]).resumes_at,
            Some(expected)
        );
    }
}

#[test]
fn a_lost_conversation_is_forgotten() {
    let mut play = Play::goal();
    play.progress.conversation = Some(KnownConversation {
        id: ConversationId("old".into()),
        family: None,
        cost_usd: 1.0,
    });
    assert_eq!(
        play.after([Event::ConversationLost]),
        Action::Work(Task::RepeatTurn)
    );
    assert_eq!(play.progress.conversation, None);
}

fn weighed(level: Level) -> Event {
    Event::EvidenceWeighed(Box::new(Finding {
        level,
        check: (level == Level::TestsChanged).then_some(0),
        ..Finding::default()
    }))
}

#[test]
fn changed_tests_are_told_once_and_a_reviewer_has_the_last_word() {
    let claim = |level| vec![met(), check(CheckEnd::Passed), weighed(level)];
    let (cheats, works) = (claim(Level::TestsChanged), claim(Level::Proven));
    let review = |review| vec![Event::Reviewed(review)];
    let approved = review(Review::Approved {
        reasons: String::new(),
    });
    let refused = review(Review::Refused {
        missing: "Docs".into(),
    });
    let silent = review(Review::NoVerdict {
        said: String::new(),
    });
    let on = vec![CHANGED];
    let table = [
        (vec![&cheats, &on, &cheats], "tests-changed", 2),
        (vec![&cheats, &on, &works, &approved], "check-passed", 2),
        (
            vec![&works, &refused, &on, &works, &approved],
            "check-passed",
            2,
        ),
        (
            vec![
                &works, &refused, &on, &works, &refused, &on, &works, &refused,
            ],
            "review-refused",
            3,
        ),
        (
            vec![&works, &refused, &on, &works, &refused, &on, &cheats],
            "tests-changed",
            3,
        ),
        (vec![&works, &silent], "review-refused", 1),
    ];
    for (script, code, rounds) in table {
        let mut play = Play::checked_goal();
        play.record.terms.proof = Proof::Strict;
        play.record.terms.reviewer = Some("codex".into());
        play.record.terms.limits.max_rounds = 3;
        let ending = play.ending(script.into_iter().flatten().cloned());
        assert_eq!(
            (ending.reason.code(), play.record.outcome.rounds),
            (code, rounds)
        );
    }
}

#[test]
fn a_reviewers_rate_limit_costs_the_worker_no_round() {
    let mut play = Play::goal();
    play.record.terms.reviewer = Some("codex".into());
    let limited = Review::MustWait {
        detail: String::new(),
        reset: None,
    };
    let wait = play.ending([met(), Event::Reviewed(limited)]);
    assert_eq!(wait.reason.status(), Status::Waiting);
    assert!(matches!(
        play.after([Event::Started]),
        Action::Work(Task::Review { .. })
    ));
}

#[test]
fn research_goes_on_for_as_long_as_it_finds_new_things() {
    let mut play = Play::goal();
    let findings = ["A", "B", "C", "D", "E", "E", "A", "B"];
    let ending = play.ending(
        findings
            .into_iter()
            .flat_map(|found| [says(found), UNCHANGED]),
    );
    assert_eq!(
        (ending.reason.code(), play.record.outcome.rounds),
        ("no-progress", 8)
    );
}
