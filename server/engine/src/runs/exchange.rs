//! One turn with the agent's process: start it if need be, send, and read until the turn ends.

use std::{
    collections::VecDeque,
    io::Write,
    time::{Duration, Instant},
};

use goalpost_agents::{
    delivery::Turn,
    protocol::{Conversation, Failure, Outbox, Protocol, Reply, Setup, Signal},
};
use goalpost_model::{Problem, event::EventBody, phrase, run::Boundary};
use tempfile::NamedTempFile;

use super::{
    owned::OwnedRun,
    reason::Outcome,
    work::{Stint, after},
};
use crate::{
    Result,
    process::{Input, Lines, Program, Running, Tail},
    text,
};

/// Text that is being gathered is shown once the agent pauses this long, or has gone on for the second.
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_GATHERING: Duration = Duration::from_secs(15);
/// How long an agent may take to save its state and leave.
const FAREWELL: Duration = Duration::from_secs(2);

/// An agent's process and the conversation with it.
pub struct Live {
    process: Running,
    conversation: Box<dyn Conversation>,
    outbox: Outbox,
    signals: VecDeque<Signal>,
    stdout: Lines,
    stderr: Lines,
    stderr_tail: Tail,
    is_ready: bool,
    in_turn: bool,
    resumes: bool,
    exit: Option<std::process::ExitStatus>,
    _system_file: Option<NamedTempFile>,
}

impl Live {
    fn take_in(&mut self, input: Input) {
        let Self {
            conversation,
            outbox,
            ..
        } = self;
        match input {
            Input::Stdout(bytes) => {
                for line in self.stdout.push(&bytes) {
                    tracing::trace!("agent: {line}");
                    conversation.read(&line, outbox);
                }
            }
            Input::Stderr(bytes) => {
                self.stderr_tail.push(&bytes);
                self.stderr
                    .push(&bytes)
                    .iter()
                    .for_each(|line| conversation.read_stderr(line, outbox));
            }
            Input::Exited(status) => {
                self.stdout
                    .finish()
                    .inspect(|line| conversation.read(line, outbox));
                conversation.flush(outbox);
                if status.success() {
                    conversation.finish(outbox);
                }
                self.exit = Some(status);
            }
            Input::Woken => {}
        }
    }

    fn next_signal(&mut self) -> Option<Signal> {
        self.signals.extend(self.outbox.take());
        self.signals.pop_front()
    }
}

impl OwnedRun {
    pub fn exchange(&mut self, stint: &mut Stint, turn: &Turn) -> Result<Reply, Outcome> {
        loop {
            let mut live = match stint.live.take() {
                Some(live) => live,
                None => self.launch(stint)?,
            };
            let ending = self.converse(stint, &mut live, turn);
            let lost_its_memory = match &ending {
                Ok(ending) => *ending == Err(Failure::ConversationLost),
                Err(outcome) => outcome.reason.code == "agent-crashed" && !live.is_ready,
            };
            if lost_its_memory && live.resumes {
                self.progress.session = None;
                continue;
            }
            let stderr = live.stderr_tail.text();
            stint.live = live.exit.is_none().then_some(live);
            return ending?.map_err(|failure| {
                Outcome::of_failure(
                    failure,
                    &stint.agent,
                    self.record.limits.max_cost_usd,
                    &stderr,
                )
            });
        }
    }

    fn launch(&mut self, stint: &Stint) -> Result<Live, Outcome> {
        let (agent, scope) = (&stint.agent, &self.plan.scope);
        let program = self.engine.installed_program(agent)?;
        let mut system_file = None;
        if !self.plan.system.is_empty() {
            system_file
                .insert(NamedTempFile::with_prefix("goalpost-system-")?)
                .write_all(self.plan.system.as_bytes())?;
        }
        if self.progress.session.is_none() {
            self.progress.session_cost = 0.0;
        }
        let skills = self
            .plan
            .steps
            .iter()
            .filter_map(|step| step.skill_folder.clone())
            .filter(|folder| folder.is_dir());
        let (mut words, mut conversation) = agent.launch(Setup {
            project: scope.project.clone(),
            other_folders: scope
                .beyond_project()
                .into_iter()
                .chain(skills.map(|folder| (folder, false)))
                .collect(),
            state_folders: agent.state_folders(&self.engine.environment),
            system: self.plan.system.clone(),
            system_file: system_file.as_ref().map(|file| file.path().to_owned()),
            session: self.progress.session.clone(),
            session_cost: self.progress.session_cost,
            budget_usd: self
                .record
                .limits
                .max_cost_usd
                .map(|most| most - self.record.usage.cost_usd.unwrap_or(0.0)),
            confined: stint.fence.boundary() == Boundary::Enforced,
        });
        words[0] = text::path_text(&program);
        let password = agent
            .family
            .quirks
            .password_variable
            .map(|name| (name, crate::random_word()));
        let process = self.start_process(
            stint
                .fence
                .program(&words)
                .envs(password)
                .envs(&agent.profile.env),
        )?;
        let mut outbox = Outbox::default();
        conversation.open(&mut outbox);
        let (signals, stdout, stderr, stderr_tail) = Default::default();
        let resumes = self.progress.session.is_some();
        Ok(Live {
            process,
            conversation,
            outbox,
            signals,
            stdout,
            stderr,
            stderr_tail,
            is_ready: false,
            in_turn: false,
            resumes,
            exit: None,
            _system_file: system_file,
        })
    }

    /// Starts a process whose reader is woken when the run may have been cancelled.
    pub fn start_process(&self, program: Program) -> Result<Running> {
        let process = program.start().map_err(|error| {
            Problem::conflict(
                "agent-crashed",
                phrase!("A program could not be started: %{error}", error),
            )
        })?;
        self.engine
            .bell
            .wake_on_state(process.waker(), || Input::Woken);
        Ok(process)
    }

    fn converse(
        &mut self,
        stint: &mut Stint,
        live: &mut Live,
        turn: &Turn,
    ) -> Result<Result<Reply, Failure>, Outcome> {
        if live.is_ready {
            self.send(stint.agent.protocol, live, turn);
        }
        let silence_seconds = self.record.limits.silence_seconds;
        let (mut silent_at, mut gathering_since, mut flush_at) =
            (after(silence_seconds), None, None);
        loop {
            while let Some(signal) = live.next_signal() {
                match self.obey(live, signal) {
                    Some(Signal::Ready { remembers }) => {
                        live.is_ready = true;
                        let turn = if remembers {
                            turn.clone()
                        } else {
                            self.with_recap(turn)
                        };
                        self.send(stint.agent.protocol, live, &turn);
                    }
                    Some(Signal::Session(id)) if self.progress.session.as_ref() != Some(&id) => {
                        self.progress.session = Some(id);
                        self.save_progress()?;
                    }
                    Some(Signal::NextRound) => self.follow_native_round(stint)?,
                    Some(Signal::Ended(ending)) => {
                        live.in_turn = ending.is_err();
                        return Ok(ending);
                    }
                    _ => {}
                }
            }
            self.save_events()?;
            self.heed_requests()?;
            self.ensure_within_budget()?;
            if let Some(exit) = live.exit {
                return Err(Outcome::crashed(exit, &live.stderr_tail.text()));
            }
            match live.process.next(
                silent_at
                    .min(stint.deadline)
                    .min(flush_at.unwrap_or(silent_at)),
            ) {
                Some(Input::Woken) => {}
                Some(input) => {
                    silent_at = after(silence_seconds);
                    flush_at = Some((Instant::now() + PAUSE).min(
                        *gathering_since.get_or_insert_with(Instant::now) + LONGEST_GATHERING,
                    ));
                    live.take_in(input);
                }
                None if Instant::now() >= stint.deadline => {
                    return Err(Outcome::time_limit(self.record.limits.timeout_seconds));
                }
                None if flush_at.take().is_some() => {
                    gathering_since = None;
                    live.conversation.flush(&mut live.outbox);
                }
                None => {
                    return Err(
                        Outcome::silence_limit(silence_seconds).detail(&live.stderr_tail.text())
                    );
                }
            }
        }
    }

    /// Acts on a signal that never changes the run's course, and hands back any other.
    fn obey(&mut self, live: &mut Live, signal: Signal) -> Option<Signal> {
        match signal {
            Signal::Write(text) => live.process.write(text.into_bytes()),
            Signal::CloseInput => live.process.close_input(),
            Signal::Event(body) => self.emit(body),
            Signal::Warning(phrase) => self.notice(phrase, true),
            Signal::Used(usage) => {
                self.progress.session_cost += usage.cost_usd.unwrap_or(0.0);
                self.record.usage = self.record.usage.plus(usage);
                self.emit(EventBody::Usage {
                    usage: self.record.usage,
                });
            }
            other => return Some(other),
        }
        None
    }

    fn send(&mut self, protocol: Protocol, live: &mut Live, turn: &Turn) {
        self.emit(EventBody::Prompt {
            text: protocol.messages(turn).join("\n\n"),
        });
        live.in_turn = true;
        live.conversation.send(turn, &mut live.outbox);
    }

    fn with_recap(&self, turn: &Turn) -> Turn {
        let steps = self.plan.steps[..=self.progress.step]
            .iter()
            .map(|step| &step.turn);
        turn.with_recap(
            &steps.chain(&self.progress.follow_ups).collect::<Vec<_>>(),
            &self.progress.replies,
        )
    }

    /// Keeps the agent's last words and cost, then ends its process.
    pub fn hang_up(&mut self, stint: &mut Stint) {
        let Some(mut live) = stint.live.take() else {
            return;
        };
        live.stdout
            .finish()
            .filter(|_| stint.agent.protocol == Protocol::Plain)
            .inspect(|line| live.conversation.read(line, &mut live.outbox));
        live.conversation.flush(&mut live.outbox);
        let mut awaits_end = live.in_turn && live.conversation.interrupt(&mut live.outbox);
        let (deadline, may_save) = (Instant::now() + FAREWELL, awaits_end || !live.in_turn);
        loop {
            while let Some(signal) = live.next_signal() {
                awaits_end &= !matches!(self.obey(&mut live, signal), Some(Signal::Ended(_)));
            }
            let Some(input) = (awaits_end && live.exit.is_none())
                .then(|| live.process.next(deadline))
                .flatten()
            else {
                break;
            };
            live.take_in(input);
        }
        if may_save {
            live.process.close_input();
            live.process.drain(FAREWELL);
        }
    }
}
