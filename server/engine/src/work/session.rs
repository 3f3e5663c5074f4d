//! One conversation with one process of an agent.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::Path,
    sync::Arc,
    time::Duration,
};

use goalpost_agents::{
    Agent, Launch,
    delivery::Turn,
    protocol::{Conversation, LocalServer, LogQuery, Outbox, Protocol, Setup, Signal},
};
use goalpost_model::{event::EventBody, message::Arrival};
use goalpost_sandbox::{
    AwakeInstant, Exit, Lines, Process, ProcessEvent, Tail, boundary::Launcher,
};
use goalpost_support::text;
use tempfile::NamedTempFile;

use super::local_server::OpenCodeServer;
use crate::agent_probe::as_installed;

/// Text that is being gathered is shown once the agent pauses this long.
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_GATHERING: Duration = Duration::from_secs(15);
/// How long an agent may take to save its state and leave.
const FAREWELL: Duration = Duration::from_secs(2);

/// Dropping it ends the process.
pub struct Session {
    process: Process,
    protocol: Protocol,
    conversation: Box<dyn Conversation>,
    outbox: Outbox,
    signals: VecDeque<Signal>,
    stdout: Lines,
    stderr: Lines,
    stderr_tail: Tail,
    last_heard: AwakeInstant,
    gathering_since: Option<AwakeInstant>,
    is_ready: bool,
    is_in_turn: bool,
    /// Whether the model has answered since the turn was sent. Until then, a message could be mixed up with that.
    has_spoken: bool,
    /// How many messages were added to the turn, and are not known to be taken up.
    unconfirmed: usize,
    exit: Option<Exit>,
    _system_file: Option<NamedTempFile>,
}

impl Session {
    pub fn start(
        agent: &Agent,
        program: &Path,
        mut setup: Setup,
        launcher: &Launcher,
    ) -> io::Result<Self> {
        let agent = &as_installed(agent, program);
        let mut launcher = launcher.clone();
        for folder in &mut setup.state_folders {
            *folder = launcher.place_of_agent_folder(folder);
        }
        if let Some(conversation) = &setup.conversation {
            launcher = launcher.resuming(&conversation.0);
        }
        let mut system_file = None;
        if !setup.system.is_empty() {
            let mut file = NamedTempFile::with_prefix("goalpost-system-")?;
            file.write_all(setup.system.as_bytes())?;
            setup.system_file = Some(file.path().to_owned());
            launcher = launcher.showing(file.path());
            system_file = Some(file);
        }
        let mut password = None;
        if let Some(variable) = agent.family.quirks.password_variable {
            let server = OpenCodeServer::at_free_port()?;
            password = Some((variable, server.password.clone()));
            // A profile's own port stands.
            let mut own_words = agent.profile.command.iter().chain(&agent.profile.args);
            if !own_words.any(|word| word.starts_with("--port")) {
                launcher = launcher.publishing(server.port());
                setup.server = Some(Arc::new(server));
            }
        }
        let confined = if setup.confined {
            agent.family.confined_variables
        } else {
            &[]
        };
        let Launch {
            mut words,
            mut conversation,
        } = agent.launch(setup);
        words[0] = text::path_text(program);
        tracing::info!(agent = agent.name, program = words[0], "starting the agent");
        let usual = agent.family.variables.iter().copied();
        let process = launcher
            .program(&words)?
            .envs(usual.filter(|(name, _)| launcher.variable(name).is_none()))
            .envs(password)
            .envs(&agent.variables)
            .envs(confined.iter().copied())
            .start()?;

        let mut outbox = Outbox::default();
        conversation.open(&mut outbox);
        Ok(Self {
            process,
            protocol: agent.protocol,
            conversation,
            outbox,
            signals: VecDeque::new(),
            stdout: Lines::default(),
            stderr: Lines::default(),
            stderr_tail: Tail::default(),
            last_heard: AwakeInstant::now(),
            gathering_since: None,
            is_ready: false,
            is_in_turn: false,
            has_spoken: false,
            unconfirmed: 0,
            exit: None,
            _system_file: system_file,
        })
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub fn is_in_turn(&self) -> bool {
        self.is_in_turn
    }

    pub fn exit(&self) -> Option<Exit> {
        self.exit
    }

    pub fn stderr(&self) -> String {
        self.stderr_tail.text()
    }

    pub fn send(&mut self, turn: &Turn) {
        self.is_in_turn = true;
        self.has_spoken = false;
        self.last_heard = AwakeInstant::now();
        self.conversation.send(turn, &mut self.outbox);
    }

    pub fn can_be_steered(&self) -> bool {
        self.is_in_turn
            && self.has_spoken
            && self.protocol.arrival_of_messages() == Arrival::MidTurn
    }

    pub fn steer(&mut self, message: &Turn) {
        self.unconfirmed += 1;
        self.conversation.steer(message, &mut self.outbox);
    }

    pub fn unconfirmed(&self) -> usize {
        self.unconfirmed
    }

    pub fn ask_for_models(&mut self) {
        self.conversation.ask_for_models(&mut self.outbox);
    }

    /// The next signal that concerns the run. Those that concern only the process are obeyed here.
    pub fn next_signal(&mut self) -> Option<Signal> {
        loop {
            self.signals.extend(self.outbox.take());
            match self.signals.pop_front()? {
                Signal::Write(text) => self.process.write(text.into_bytes()),
                Signal::CloseInput => self.process.close_input(),
                Signal::ReadLog(query) => {
                    self.conversation
                        .read_log(&read_log(&query), &mut self.outbox);
                }
                signal => {
                    match &signal {
                        Signal::Ready { .. } => self.is_ready = true,
                        Signal::Event(event) => {
                            self.has_spoken |= !matches!(event, EventBody::Output { .. });
                        }
                        Signal::Heard => self.unconfirmed = self.unconfirmed.saturating_sub(1),
                        // After a failure the CLI may still be retrying.
                        Signal::Ended(ending) => self.is_in_turn = ending.is_err(),
                        _ => {}
                    }
                    return Some(signal);
                }
            }
        }
    }

    /// Waits a moment for output, and returns how long the agent has been silent.
    pub fn wait(&mut self) -> Duration {
        if let Some(event) = self.process.next_event() {
            self.last_heard = AwakeInstant::now();
            self.gathering_since.get_or_insert(self.last_heard);
            self.take_in(event);
        }
        let silence = self.last_heard.elapsed();
        if let Some(since) = self.gathering_since
            && (silence >= PAUSE || since.elapsed() >= LONGEST_GATHERING)
        {
            self.gathering_since = None;
            self.conversation.flush(&mut self.outbox);
        }
        silence
    }

    fn take_in(&mut self, event: ProcessEvent) {
        match event {
            ProcessEvent::Stdout(bytes) => {
                for line in self.stdout.push(&bytes) {
                    self.read(&line);
                }
            }
            ProcessEvent::Stderr(bytes) => {
                self.stderr_tail.push(&bytes);
                for line in self.stderr.push(&bytes) {
                    self.conversation.read_stderr(&line, &mut self.outbox);
                }
            }
            ProcessEvent::Exited(exit) => {
                tracing::info!(%exit, "the agent's process has ended");
                self.read_unfinished_line();
                self.conversation.flush(&mut self.outbox);
                if exit.is_success() {
                    self.conversation.finish(&mut self.outbox);
                }
                self.exit = Some(exit);
            }
        }
    }

    fn read(&mut self, line: &str) {
        tracing::trace!("agent: {line}");
        self.conversation.read(line, &mut self.outbox);
    }

    fn read_unfinished_line(&mut self) {
        if let Some(line) = self.stdout.finish() {
            self.read(&line);
        }
    }

    /// Ends the process. The signals hold the agent's last words and cost.
    pub fn end(mut self) -> Vec<Signal> {
        if self.protocol == Protocol::Plain {
            self.read_unfinished_line();
        }
        self.conversation.flush(&mut self.outbox);
        // A message that came too late for its turn starts one of its own.
        self.is_in_turn |= self.unconfirmed > 0;
        let is_alive = self.exit.is_none();
        let mut awaits_end =
            is_alive && self.is_in_turn && self.conversation.interrupt(&mut self.outbox);
        let may_save_its_state = awaits_end || !self.is_in_turn;

        let asked_at = AwakeInstant::now();
        let mut last_signals = Vec::new();
        loop {
            while let Some(signal) = self.next_signal() {
                awaits_end &= !matches!(signal, Signal::Ended(_));
                last_signals.push(signal);
            }
            if !awaits_end || self.exit.is_some() || asked_at.elapsed() >= FAREWELL {
                break;
            }
            self.wait();
        }
        if may_save_its_state {
            self.process.close_input();
            self.process.wait_for_exit(FAREWELL);
        }
        let may_still_be_at_work = awaits_end || !may_save_its_state;
        if may_still_be_at_work {
            self.process.halt();
        }
        last_signals
    }
}

fn read_log(query: &LogQuery) -> Vec<String> {
    let Ok(folders) = query.folder.read_dir() else {
        return Vec::new();
    };
    let paths = folders
        .flatten()
        .map(|folder| folder.path().join(&query.file_name));
    // Only a regular file, since opening a pipe would wait for ever.
    let mut files = paths.filter(|path| path.is_file());
    let Some(Ok(file)) = files.next().map(File::open) else {
        return Vec::new();
    };
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    let lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
    lines.filter(|line| line.contains(query.mark)).collect()
}
