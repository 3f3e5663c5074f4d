//! pi's RPC mode.

mod messages;

use std::mem;

use goalpost_model::{agent::ModelList, form::Choice};
use goalpost_support::text::path_text;
use serde_json::{Value, json};

use self::messages::{Block, Dialog, Event, Message, Response, Role, Settled, StopReason};
use super::{
    conversation::Conversation,
    draft::Draft,
    failure::Failure,
    json::{exit_code_at, readable, tool_input},
    outbox::Outbox,
    setup::Setup,
    signal::Signal,
    warning::AgentWarning,
    wording::Source,
};
use crate::turn::{Picture, Turn};

pub fn arguments(setup: &Setup, model: Option<&str>) -> Vec<String> {
    let mut words = Vec::new();
    if let Some(model) = model {
        words.extend(["--model".to_owned(), model.to_owned()]);
    }
    if let Some(effort) = &setup.effort {
        words.extend(["--thinking".to_owned(), effort.clone()]);
    }
    if let Some(file) = &setup.system_file {
        words.extend(["--append-system-prompt".to_owned(), path_text(file)]);
    }
    if let Some(id) = &setup.conversation {
        words.extend(["--session".to_owned(), id.0.clone()]);
    }
    words
}

/// How a model call ended.
#[derive(Default)]
enum CallEnding {
    #[default]
    Finished,
    CutShort(String),
    Failed(Failure),
}

#[derive(Default)]
pub struct Pi {
    resumes: bool,
    draft: Draft,
    /// How many messages were added to the turn, and not taken up.
    steered: usize,
    /// pi may yet retry a call that failed, so only the last call of a turn counts.
    last_call: CallEnding,
}

impl Pi {
    pub fn new(setup: &Setup) -> Self {
        Self {
            resumes: setup.conversation.is_some(),
            ..Self::default()
        }
    }

    fn read_response(&self, response: Response, out: &mut Outbox) {
        let error = &response.error.0;
        let succeeded = response.success.unwrap_or(error.is_empty());
        if !succeeded {
            out.fail(Failure::of_error(None, error, Source::Cli));
        } else if response.command == "get_state" {
            out.identified(&response.data.session_id.0);
            let remembers = self.resumes && response.data.message_count != Some(0);
            out.push(Signal::Ready { remembers });
        } else if response.command == "get_available_models" {
            let models = response.data.models.into_iter().map(Choice::from).collect();
            out.push(Signal::Models(ModelList {
                models,
                efforts: Vec::new(),
            }));
        }
    }

    fn read_message(&mut self, message: Message, out: &mut Outbox) {
        if message.role == Role::Assistant {
            for block in message.content {
                match block {
                    Block::Text { text } => self.draft.message(&text, out),
                    Block::Thinking { thinking } => out.thinking(thinking),
                    Block::Other => {}
                }
            }
            out.used(message.usage.total());
        }
        if message.role == Role::User && self.steered > 0 {
            self.steered -= 1;
            out.push(Signal::Heard);
        }
        let error = &message.error.0;
        match message.stop_reason {
            StopReason::Other(cause) => self.last_call = CallEnding::CutShort(cause),
            StopReason::Finished if error.is_empty() => {
                if message.role == Role::Assistant {
                    self.last_call = CallEnding::Finished;
                }
            }
            StopReason::Finished | StopReason::Failed => {
                let failure = Failure::of_error(leading_status(error), error, Source::Cli);
                self.last_call = CallEnding::Failed(failure);
            }
        }
    }

    fn end_turn(&mut self, settled: &Settled, out: &mut Outbox) {
        match mem::take(&mut self.last_call) {
            CallEnding::Failed(failure) => out.fail(failure),
            CallEnding::CutShort(cause) => self.draft.cut_short(&cause, out),
            CallEnding::Finished if settled.aborted => self.draft.cut_short("aborted", out),
            CallEnding::Finished => self.draft.end(None, out),
        }
    }
}

fn prompt_of(turn: &Turn) -> Value {
    let mut prompt = json!({ "type": "prompt", "message": turn.message() });
    if !turn.pictures.is_empty() {
        prompt["images"] = turn.pictures.iter().map(Picture::as_block).collect();
    }
    prompt
}

/// pi puts the HTTP status before the provider's words.
fn leading_status(error: &str) -> Option<i64> {
    let first_word = error.split_whitespace().next()?;
    first_word.trim_end_matches(':').parse().ok()
}

/// Nobody is there to answer.
fn cancel_dialog(dialog: Dialog, out: &mut Outbox) {
    if dialog.awaits_answer() {
        out.warn(AgentWarning::PermissionDenied {
            action: dialog.title,
        });
        out.write(&json!({ "type": "extension_ui_response", "id": dialog.id, "cancelled": true }));
    }
}

impl Conversation for Pi {
    fn open(&mut self, out: &mut Outbox) {
        out.write(&json!({ "type": "get_state" }));
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        self.draft = Draft::for_turn(turn);
        out.write(&prompt_of(turn));
    }

    fn steer(&mut self, message: &Turn, out: &mut Outbox) {
        let mut prompt = prompt_of(message);
        prompt["streamingBehavior"] = json!("steer");
        self.steered += 1;
        out.write(&prompt);
    }

    /// If it were only ended, it would tell the model of its killed command, and act on the answer.
    fn interrupt(&mut self, out: &mut Outbox) -> bool {
        out.write(&json!({ "type": "abort" }));
        true
    }

    fn ask_for_models(&mut self, out: &mut Outbox) {
        out.write(&json!({ "type": "get_available_models" }));
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        match Event::of_line(line) {
            Event::Response(response) => self.read_response(response, out),
            Event::MessageEnd(end) => self.read_message(end.message, out),
            Event::ToolExecutionStart(tool) => {
                self.draft
                    .tool_call(tool.id.0, &tool.name, tool_input(&tool.args), out);
            }
            Event::ToolExecutionEnd(tool) => {
                let exit_code = exit_code_at(&tool.result, "/structuredContent/exit_code");
                out.command_result(tool.id.0, readable(&tool.result), tool.is_error, exit_code);
            }
            Event::AutoRetryStart(retry) => out.warn(AgentWarning::Retrying {
                detail: retry.error.0,
            }),
            Event::ExtensionUiRequest(dialog) => cancel_dialog(dialog, out),
            Event::AgentSettled(settled) => self.end_turn(&settled, out),
            Event::Bookkeeping => {}
            Event::Unknown => out.unknown(line),
        }
    }
}
