//! What every protocol does.

use goalpost_model::agent::ModelList;

use super::{outbox::Outbox, signal::Signal};
use crate::turn::Turn;

/// Goalpost's side of the conversation with one process. It answers only through the outbox.
pub trait Conversation: Send {
    /// Starts the handshake, which ends in `Signal::Ready`.
    fn open(&mut self, out: &mut Outbox);

    /// Starts a turn, which ends in `Signal::Ended`.
    fn send(&mut self, turn: &Turn, out: &mut Outbox);

    /// Adds a message to the turn that is under way. `Signal::Heard` follows if the agent takes it up.
    fn steer(&mut self, _message: &Turn, _out: &mut Outbox) {}

    /// For a conversation that is ready. It ends in `Signal::Models`.
    fn ask_for_models(&mut self, out: &mut Outbox) {
        out.push(Signal::Models(ModelList::default()));
    }

    /// Takes a line of the process's stdout.
    fn read(&mut self, line: &str, out: &mut Outbox);

    fn read_stderr(&mut self, _line: &str, _out: &mut Outbox) {}

    /// Takes the answer to `Signal::ReadLog`.
    fn read_log(&mut self, _lines: &[String], _out: &mut Outbox) {}

    /// Hands over text that was being gathered, since no more has come for a while.
    fn flush(&mut self, _out: &mut Outbox) {}

    /// Asks for the turn to end. True if that is worth waiting for, as it brings the turn's cost.
    fn interrupt(&mut self, _out: &mut Outbox) -> bool {
        false
    }

    /// The process exited with status 0.
    fn finish(&mut self, _out: &mut Outbox) {}
}
