//! Any program: the prompt on stdin, the reply on stdout, and one process per turn.

use std::mem;

use super::{Conversation, Outbox, Signal};
use crate::delivery::Turn;

/// Lines are gathered into messages of about this size.
const MESSAGE_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct Plain {
    gathered: String,
}

impl Conversation for Plain {
    fn open(&mut self, out: &mut Outbox) {
        out.push(Signal::Ready { remembers: false });
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        out.push(Signal::Write(turn.message() + "\n"));
        out.push(Signal::CloseInput);
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        if self.gathered.len() + line.len() > MESSAGE_BYTES {
            self.flush(out);
        }
        self.gathered.extend([line, "\n"]);
    }

    fn flush(&mut self, out: &mut Outbox) {
        out.more_of_message(&mem::take(&mut self.gathered));
    }

    fn finish(&mut self, out: &mut Outbox) {
        self.flush(out);
        out.end(None);
    }
}
