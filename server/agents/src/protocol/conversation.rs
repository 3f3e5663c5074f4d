//! What every protocol does.

use super::outbox::Outbox;
use crate::turn::Turn;

/// Goalpost's side of the conversation with one process. It answers only through the outbox.
pub trait Conversation: Send {
    /// Starts the handshake, which ends in `Signal::Ready`.
    fn open(&mut self, out: &mut Outbox);

    /// Starts a turn, which ends in `Signal::Ended`.
    fn send(&mut self, turn: &Turn, out: &mut Outbox);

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
