//! Why a run is in its state. Every ending is worded here.

use std::path::Path;

use goalpost_agents::{Agent, protocol::Failure};
use goalpost_model::{
    Phrase, Problem, phrase,
    run::{Status, dollars, short_duration},
};
use serde::{Deserialize, Serialize};

use crate::text;

/// How much of a program's own words goes into the reason itself.
const QUOTE_BYTES: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reason {
    pub code: String,
    pub text: Phrase,
    pub hint: Option<Phrase>,
    pub detail: Option<String>,
    pub warnings: Vec<Phrase>,
}

/// A state to go to, and why.
#[derive(Debug)]
pub struct Outcome {
    pub status: Status,
    pub reason: Box<Reason>,
    /// When a rate limit is stated to end.
    pub resets_at: Option<i64>,
}

fn last_line(output: &str) -> String {
    text::printable(text::tail(
        output.trim_end().lines().next_back().unwrap_or_default(),
        QUOTE_BYTES,
    ))
}

fn quote(words: &str) -> String {
    let mut quoted = text::printable(words);
    text::cut_middle(&mut quoted, 2 * QUOTE_BYTES);
    quoted.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Outcome {
    fn new(status: Status, code: &str, text: Phrase) -> Self {
        Self {
            status,
            reason: Box::new(Reason {
                code: code.to_owned(),
                text,
                hint: None,
                detail: None,
                warnings: Vec::new(),
            }),
            resets_at: None,
        }
    }

    fn hint(mut self, hint: Phrase) -> Self {
        self.reason.hint = Some(hint);
        self
    }

    pub fn detail(mut self, detail: &str) -> Self {
        self.reason.detail = Some(text::printable(text::tail(detail.trim(), 4096)))
            .filter(|detail| !detail.is_empty());
        self
    }

    fn limit(code: &str, text: Phrase) -> Self {
        Self::new(Status::Stopped, code, text)
            .hint(phrase!("Continue the run with a higher limit."))
    }

    pub fn queued(behind: &[String]) -> Self {
        let text = if behind.is_empty() {
            phrase!("About to start.")
        } else {
            phrase!(
                "Waiting for its turn after: %{runs}",
                runs = behind.join(", ")
            )
        };
        Self::new(Status::Queued, "queued", text)
    }

    pub fn finished(was_goal: bool) -> Self {
        if was_goal {
            Self::new(
                Status::Done,
                "goal-met",
                phrase!("The agent says the goal is met. No done-when command checked it."),
            )
        } else {
            Self::new(
                Status::Done,
                "finished",
                phrase!("The agent finished. No done-when command checked its work."),
            )
        }
    }

    pub fn verified(command: &str) -> Self {
        Self::new(
            Status::Verified,
            "check-passed",
            phrase!(
                "Goalpost ran `%{command}`, and it passed.",
                command = quote(command)
            ),
        )
    }

    pub fn check_cannot_run(command: &str, output: &str) -> Self {
        let text = phrase!(
            "The done-when command `%{command}` cannot be run: %{error}",
            command = quote(command),
            error = last_line(output)
        );
        Self::new(Status::Failed, "check-broken", text)
            .hint(phrase!(
                "Install what it needs, or run again with another command."
            ))
            .detail(output)
    }

    pub fn check_never_ends(command: &str, output: &str) -> Self {
        let text = phrase!(
            "The done-when command `%{command}` did not end, twice in a row.",
            command = quote(command)
        );
        Self::new(Status::Stopped, "check-broken", text)
            .hint(phrase!(
                "Give it more time, or use a command that ends by itself."
            ))
            .detail(output)
    }

    pub fn blocked(reply: &str) -> Self {
        let outcome = Self::new(
            Status::Stopped,
            "blocked",
            phrase!("The agent says it is blocked."),
        );
        outcome
            .hint(phrase!(
                "Clear the way, then continue the run with a message."
            ))
            .detail(reply)
    }

    pub fn no_progress() -> Self {
        let outcome = Self::new(
            Status::Stopped,
            "no-progress",
            phrase!("Nothing changed for three rounds."),
        );
        outcome.hint(phrase!(
            "Continue the run with a message that points the way."
        ))
    }

    pub fn round_limit(rounds: u32) -> Self {
        Self::limit(
            "round-limit",
            phrase!("The round limit of %{rounds} was reached.", rounds),
        )
    }

    pub fn time_limit(seconds: u64) -> Self {
        Self::limit(
            "time-limit",
            phrase!("The time limit of %{time} was reached.")
                .with("time", short_duration(seconds.saturating_mul(1000))),
        )
    }

    pub fn silence_limit(seconds: u64) -> Self {
        let time = short_duration(seconds.saturating_mul(1000));
        Self::limit(
            "silence-limit",
            phrase!("The silence limit was reached: the agent printed nothing for %{time}.")
                .with("time", time),
        )
    }

    pub fn cost_limit(cost: f64) -> Self {
        Self::limit(
            "cost-limit",
            phrase!(
                "The cost limit of %{cost} was reached.",
                cost = dollars(cost)
            ),
        )
    }

    pub fn cancelled() -> Self {
        Self::new(
            Status::Cancelled,
            "cancelled",
            phrase!("You cancelled the run."),
        )
    }

    pub fn interrupted() -> Self {
        let outcome = Self::new(
            Status::Interrupted,
            "interrupted",
            phrase!("Goalpost was shut down or crashed during the run."),
        );
        outcome.hint(phrase!(
            "Its output and changes are kept. Continue it to go on."
        ))
    }

    pub fn folder_gone(folder: &Path) -> Self {
        let outcome = Self::new(
            Status::Failed,
            "folder-gone",
            phrase!("The folder %{folder} is gone.", folder = folder.display()),
        );
        outcome.hint(phrase!("Put it back, then try again."))
    }

    pub fn crashed(exit: impl std::fmt::Display, stderr: &str) -> Self {
        let text = phrase!(
            "The agent ended in mid-turn (%{exit}). %{words}",
            exit,
            words = last_line(stderr)
        );
        Self::new(Status::Failed, "agent-crashed", text)
            .hint(phrase!(
                "Check that the agent works by itself, then continue the run."
            ))
            .detail(stderr)
    }

    pub fn of_failure(
        failure: Failure,
        agent: &Agent,
        cost_limit: Option<f64>,
        stderr: &str,
    ) -> Self {
        let name = agent.label();
        let failed = |code, text| Self::new(Status::Failed, code, text).detail(stderr);
        let try_it = phrase!("Check that the agent works by itself, then continue the run.");
        match failure {
            Failure::NotSignedIn(said) => {
                let text = match agent.family.sign_in {
                    Some(command) => phrase!(
                        "%{name} is not signed in, or its key was rejected. Sign in with `%{command}`.",
                        name,
                        command
                    ),
                    None => phrase!(
                        "%{name} is not signed in, or its key was rejected. Start it in a terminal and sign in.",
                        name
                    ),
                };
                failed("not-signed-in", text)
                    .hint(phrase!("Then continue the run."))
                    .detail(&format!("{stderr}\n{said}"))
            }
            Failure::RateLimited { detail, resets_at } => {
                let text = phrase!(
                    "%{name} hit a rate limit or quota. The run goes on by itself.",
                    name
                );
                Self {
                    resets_at,
                    ..Self::new(Status::Waiting, "rate-limited", text).detail(&detail)
                }
            }
            Failure::BudgetSpent => Self::cost_limit(cost_limit.unwrap_or_default()),
            Failure::Refused => failed("agent-error", phrase!("The model refused the prompt."))
                .hint(phrase!("Reword the goal and run it again.")),
            Failure::NoReply | Failure::ConversationLost => failed(
                "no-reply",
                phrase!("The agent ended its turn without a reply from the model."),
            )
            .hint(try_it),
            Failure::Error(said) => failed(
                "agent-error",
                phrase!(
                    "%{name} reported an error: %{error}",
                    name,
                    error = quote(&said)
                ),
            )
            .hint(try_it),
        }
    }
}

impl From<Problem> for Outcome {
    fn from(problem: Problem) -> Self {
        let code = match problem.code {
            "internal" | "git-failed" => "storage-failed",
            "agent-unknown" => "agent-missing",
            code => code,
        };
        let mut outcome = Self::new(Status::Failed, code, problem.message);
        outcome.reason.hint = problem.hint.map(|hint| *hint);
        outcome
    }
}

impl From<std::io::Error> for Outcome {
    fn from(error: std::io::Error) -> Self {
        Problem::from(error).into()
    }
}
