//! Accepts a run, or a follow-up to one.

use std::{sync::Arc, thread::JoinHandle};

use goalpost_agents::delivery::{self, Turn};
use goalpost_model::{
    Locale, Problem, ProblemKind,
    event::EventBody,
    folder::FolderKind,
    limits::{ANSWER_BYTES, Limits, RequestedLimits},
    phrase,
    run::{Boundary, FollowUp, Run, RunRequest, Status, Usage},
    submission::Submission,
};

use super::{
    owned::OwnedRun,
    reason::Outcome,
    record::{Plan, Progress, Record},
};
use crate::{
    Engine, Result,
    bell::Topic,
    boundary::{self, Scope},
    changes::Changes,
    now,
    store::NewEvent,
    text,
};

/// A run that has been accepted.
pub struct Accepted {
    record: Record,
    /// None for a repeated submission, whose run somebody else owns.
    thread: Option<JoinHandle<Record>>,
    /// The number of the last event before this acceptance.
    pub earlier_events: u64,
}

impl Accepted {
    pub fn run(&self, locale: Locale) -> Run {
        self.record.clone().localize(locale)
    }

    /// The run as it ended, also if that could not be stored.
    pub fn wait(self, locale: Locale) -> Run {
        self.thread
            .and_then(|thread| thread.join().ok())
            .unwrap_or(self.record)
            .localize(locale)
    }
}

fn present_boundary() -> Boundary {
    if boundary::obstacle().is_none() {
        Boundary::Enforced
    } else {
        Boundary::Advisory
    }
}

impl Engine {
    pub fn submit(
        self: &Arc<Self>,
        submission: &Submission,
        idempotency_key: Option<&str>,
    ) -> Result<Accepted> {
        let repeated = |record| Accepted {
            record,
            thread: None,
            earlier_events: 0,
        };
        if let Some(first) = self
            .store
            .read(|tables| tables.run_with_key(idempotency_key))?
        {
            return Ok(repeated(first));
        }
        let (record, plan, request) = self.plan(submission)?;
        let id = record.id.clone();
        let claim = self
            .ownership
            .claim(&id)?
            .ok_or_else(|| Problem::internal("a new run's id is taken"))?;
        let first = self.store.write(|tables| {
            let first = tables.run_with_key(idempotency_key)?;
            if first.is_none() {
                tables.insert_run(
                    &record,
                    request.goal.as_deref().unwrap_or_default(),
                    idempotency_key,
                )?;
                tables.save_part(&id, &request)?;
                tables.save_part(&id, &plan)?;
                tables.save_part(&id, &Progress::default())?;
                tables.save_part(&id, &Changes::default())?;
                let queued =
                    NewEvent::saying(Outcome::queued(&[]).reason.text, |text| EventBody::Status {
                        status: Status::Queued,
                        text,
                    });
                tables.append_events(&id, &[queued])?;
            }
            Ok(first)
        })?;
        if let Some(first) = first {
            self.ownership.forget(&id);
            return Ok(repeated(first));
        }
        self.bell.ring(Topic::State);
        Ok(Accepted {
            record,
            thread: Some(OwnedRun::load(self, &id, claim)?.start()),
            earlier_events: 0,
        })
    }

    fn plan(&self, submission: &Submission) -> Result<(Record, Plan, RunRequest)> {
        let prepared = self.prepare(submission, false)?;
        let (package, targets) = (&prepared.package, &prepared.targets);
        self.ensure_on(package)?;
        let agent = self
            .choose_agent(package, submission.agent.as_deref())?
            .ok_or_else(|| {
                let problem = Problem::new(
                    ProblemKind::RequirementUnmet,
                    "agent-missing",
                    phrase!("No agent that this preset can use is installed."),
                );
                problem
                    .hint(phrase!(
                        "`goalpost doctor` and the Agents page say how to install one."
                    ))
                    .at("agent")
            })?;
        self.installed_program(&agent)?;
        if !targets.project.path.is_absolute() {
            return Err(Problem::bad_input(
                "invalid-answers",
                phrase!("An answer to “%{label}” is required.", label = "project"),
            )
            .at("project"));
        }
        if targets.project.path.parent().is_none() {
            let problem =
                Problem::bad_input("folder-missing", phrase!("Choose a folder below the root."));
            return Err(problem.hint(phrase!("Give the full path of an existing folder.")));
        }
        self.pass_gate(package, &agent, &targets.project.path)?;
        let (rendered, steps) = self.render_steps(&prepared, agent.family_name(), Some(&agent))?;
        let (scope, limits) = (
            Scope::of(targets)?,
            Limits::default().with(submission.limits),
        );
        let project = text::path_text(&scope.project);
        let kind = if targets
            .output_vault
            .as_ref()
            .is_some_and(|vault| vault.path == scope.project)
        {
            FolderKind::Vault
        } else {
            FolderKind::Project
        };
        self.store
            .remember_folder(kind, &project, None, &targets.project.name)?;

        let title = prepared
            .answers
            .title(&prepared.form)
            .unwrap_or_else(|| package.name(&rendered.locale));
        let record = Record {
            id: crate::random_word()[..10].to_owned(),
            title: text::printable(&title),
            preset: package.id.clone(),
            agent: agent.name.clone(),
            project: project.clone(),
            status: Status::Queued,
            reason: Some(*Outcome::queued(&[]).reason),
            rounds: 0,
            boundary: present_boundary(),
            writable: scope.writable(),
            changed_files: Vec::new(),
            files_left_out: 0,
            trespasses: Vec::new(),
            untracked_folders: Vec::new(),
            can_undo: false,
            undone: false,
            usage: Usage::default(),
            limits,
            done_when: submission
                .done_when
                .as_deref()
                .map(|command| command.replace("\r\n", "\n").trim().to_owned())
                .filter(|command| !command.is_empty()),
            created_at: now(),
            queued_at: now(),
            ended_at: None,
            elapsed_ms: 0,
            running_since: None,
            waiting_until: None,
            waits_for: Vec::new(),
        };
        let submission = Submission {
            preset: package.id.clone(),
            agent: Some(agent.name),
            project,
            ..submission.clone()
        };
        let request = RunRequest {
            goal: prepared.answers.main_text(&prepared.form),
            submission,
        };
        Ok((
            record,
            Plan {
                scope,
                system: rendered.system,
                steps,
                allowance: limits,
            },
            request,
        ))
    }

    /// Carries an ended run on, in the same conversation where the agent can resume it.
    pub fn continue_run(self: &Arc<Self>, id: &str, follow_up: &FollowUp) -> Result<Accepted> {
        let mut message = follow_up
            .message
            .as_deref()
            .unwrap_or_default()
            .replace("\r\n", "\n");
        if message.len() > ANSWER_BYTES {
            return Err(
                Problem::too_large(phrase!("This answer is over the limit of 1 MiB."))
                    .at("message"),
            );
        }
        let mut run = self.own_ended_run(id)?;
        run.read_late_changes()?;
        self.installed_program(&self.agent(&run.record.agent)?)?;
        run.record.limits = raised_limits(&run.record, run.plan.allowance, follow_up.limits)?;
        if run.record.undone {
            message = format!("{}\n\n{message}", delivery::WORK_WAS_UNDONE);
        }
        let (progress, own_turn) = (&mut run.progress, &run.plan.steps);
        (
            progress.round_is_open,
            progress.rounds_without_change,
            progress.waits_in_a_row,
        ) = (false, 0, 0);
        if !message.trim().is_empty() {
            let next = progress
                .next
                .take()
                .unwrap_or_else(|| own_turn[progress.step].turn.clone());
            let next = if next == Turn::carry_on(next.hosted) {
                Turn {
                    text: String::new(),
                    ..next
                }
            } else {
                next
            };
            progress.next = Some(next.with_message(message.trim()));
            progress
                .follow_ups
                .push(Turn::default().with_message(message.trim()));
        }
        (run.record.queued_at, run.record.boundary) = (now(), present_boundary());
        let earlier_events = self.store.read(|tables| tables.last_seq(id))?;
        run.enter(Outcome::queued(&[]));
        run.save_state()?;
        Ok(Accepted {
            record: run.record.clone(),
            thread: Some(run.start()),
            earlier_events,
        })
    }
}

/// A limit that is used up and not set anew grows by what the run was first allowed.
fn raised_limits(run: &Record, allowance: Limits, requested: RequestedLimits) -> Result<Limits> {
    if let Some(name) = requested.unusable().next() {
        return Err(Problem::bad_input(
            "invalid-limit",
            phrase!("A limit must be more than zero."),
        )
        .at(name));
    }
    let (mut limits, seconds, cost) = (
        run.limits,
        run.elapsed_ms.div_ceil(1000),
        run.usage.cost_usd.unwrap_or(0.0),
    );
    if run.rounds >= limits.max_rounds {
        limits.max_rounds = run.rounds.saturating_add(allowance.max_rounds);
    }
    if seconds >= limits.timeout_seconds {
        limits.timeout_seconds = seconds.saturating_add(allowance.timeout_seconds);
    }
    limits.max_cost_usd = limits.max_cost_usd.map(|most| {
        if cost >= most {
            cost + allowance.max_cost_usd.unwrap_or(most)
        } else {
            most
        }
    });
    let limits = limits.with(requested);
    let used_up = [
        ("maxRounds", run.rounds >= limits.max_rounds),
        ("timeoutSeconds", seconds >= limits.timeout_seconds),
        (
            "maxCostUsd",
            limits.max_cost_usd.is_some_and(|most| cost >= most),
        ),
    ];
    match used_up
        .into_iter()
        .find_map(|(name, is_used_up)| is_used_up.then_some(name))
    {
        Some(name) => Err(Problem::bad_input(
            "limit-used-up",
            phrase!("The run has already used up this limit: %{name}.", name),
        )
        .hint(phrase!(
            "Limits count over the whole run. Give a higher one."
        ))
        .at(name)),
        None => Ok(limits),
    }
}
