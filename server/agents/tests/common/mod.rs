//! Plays the engine's part in one turn.

use goalpost_agents::{
    Agent,
    delivery::Turn,
    family,
    protocol::{Conversation, Failure, Outbox, Reply, Setup, Signal},
};

pub struct Script {
    pub agent: Agent,
    pub turn: Turn,
    pub stdout: Vec<String>,
    /// Read after all of stdout.
    pub stderr: Vec<String>,
    /// The answer to `Signal::ReadLog`.
    pub log: Vec<String>,
}

impl Script {
    pub fn new(family: &str, turn: Turn, stdout: Vec<String>) -> Self {
        Self {
            agent: Agent::of_family(family::find(family).unwrap()),
            turn,
            stdout,
            stderr: Vec::new(),
            log: Vec::new(),
        }
    }

    pub fn play(&self) -> Vec<Signal> {
        let setup = Setup {
            state_folders: vec!["/state".into()],
            ..Setup::default()
        };
        let mut launch = self.agent.launch(setup);
        let conversation = launch.conversation.as_mut();
        let mut out = Outbox::default();
        let mut signals = Vec::new();

        conversation.open(&mut out);
        signals.extend(self.answer(conversation, &mut out));
        for line in &self.stdout {
            conversation.read(line, &mut out);
            signals.extend(self.answer(conversation, &mut out));
        }
        for line in &self.stderr {
            conversation.read_stderr(line, &mut out);
        }
        conversation.finish(&mut out);
        signals.extend(out.take());
        signals
    }

    /// Takes the signals, and answers those that ask for something.
    fn answer(&self, conversation: &mut dyn Conversation, out: &mut Outbox) -> Vec<Signal> {
        let mut signals = out.take();
        for signal in &signals {
            match signal {
                Signal::Ready { .. } => conversation.send(&self.turn, out),
                Signal::ReadLog(_) => conversation.read_log(&self.log, out),
                _ => {}
            }
        }
        signals.extend(out.take());
        signals
    }
}

pub fn endings(signals: &[Signal]) -> Vec<Result<Reply, Failure>> {
    let mut endings = Vec::new();
    for signal in signals {
        if let Signal::Ended(ending) = signal {
            endings.push(ending.clone());
        }
    }
    endings
}
