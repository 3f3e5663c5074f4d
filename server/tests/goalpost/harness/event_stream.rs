//! Reads server-sent events as they arrive.

use std::io::{BufRead, BufReader, Lines};

use ureq::{Body, BodyReader};

#[derive(Debug, Default)]
pub struct StreamMessage {
    pub id: Option<String>,
    pub data: String,
}

pub struct EventStream {
    lines: Lines<BufReader<BodyReader<'static>>>,
}

impl EventStream {
    pub(super) fn new(body: Body) -> Self {
        Self {
            lines: BufReader::new(body.into_reader()).lines(),
        }
    }
}

impl Iterator for EventStream {
    type Item = StreamMessage;

    fn next(&mut self) -> Option<StreamMessage> {
        let mut message = StreamMessage::default();
        for line in &mut self.lines {
            let line = line.expect("the stream should end cleanly");
            if let Some(id) = line.strip_prefix("id:") {
                message.id = Some(id.trim().to_owned());
            } else if let Some(data) = line.strip_prefix("data:") {
                message.data.push_str(data.trim_start());
            } else if line.is_empty() && !message.data.is_empty() {
                return Some(message);
            }
        }
        None
    }
}
