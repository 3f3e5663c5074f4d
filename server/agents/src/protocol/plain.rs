//! Any program: the prompt on stdin, the reply on stdout, and one process per turn.

use std::mem;

use super::{conversation::Conversation, draft::Draft, outbox::Outbox, signal::Signal};
use crate::turn::Turn;

/// Lines are gathered into messages of about this size.
const MESSAGE_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct Plain {
    draft: Draft,
    gathered: String,
}

impl Conversation for Plain {
    fn open(&mut self, out: &mut Outbox) {
        out.push(Signal::Ready { remembers: false });
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        self.draft = Draft::for_turn(turn);
        out.push(Signal::Write(turn.message() + "\n"));
        out.push(Signal::CloseInput);
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        if self.gathered.len() + line.len() > MESSAGE_BYTES {
            self.flush(out);
        }
        self.gathered.push_str(line);
        self.gathered.push('\n');
    }

    fn flush(&mut self, out: &mut Outbox) {
        let text = mem::take(&mut self.gathered);
        self.draft.more_of_message(&text, out);
    }

    fn finish(&mut self, out: &mut Outbox) {
        self.flush(out);
        self.draft.end(None, out);
    }
}
