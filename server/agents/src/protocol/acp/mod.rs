//! The Agent Client Protocol.

mod choices;
mod failed_calls;
mod gatherer;
mod ledger;
mod messages;
mod meter;
mod quirks;

use goalpost_model::run::Usage;
use goalpost_support::{now, text::path_text};
use serde_json::{Value, json};

pub use self::quirks::Quirks;
use self::{
    choices::{Choices, Offer},
    failed_calls::{FailedCalls, kimi_log, last_in_kimi_log, logged_error},
    gatherer::Gatherer,
    ledger::Ledger,
    messages::{
        AuthMethod, Capabilities, Greeting, NewSession, OptionKind, PermissionRequest, Request,
        SessionEvent, SessionEventKind, StopReason, Tokens, ToolStatus, TurnEnd, Update,
        UpdateNotice,
    },
    meter::Meter,
};
use super::{
    conversation::Conversation,
    draft::Draft,
    failure::Failure,
    json::read,
    outbox::Outbox,
    rpc::{self, Incoming, Rpc, RpcError},
    setup::{ConversationId, Setup},
    signal::Signal,
    warning::AgentWarning,
    wording::{Source, TOO_MANY_REQUESTS},
};
use crate::turn::Turn;

const AUTHENTICATION_REQUIRED: i64 = -32000;
/// A CLI that announces its retries gives this code to any error that has no status.
const ANY_ERROR: i64 = 500;
/// An extension by which a CLI that reports errors as text can be asked to send events too.
const SESSION_EVENTS: &str = "github.com/copilot";
/// Vibe's extension.
const RETRY_NOTICE: &str = "_session/retrying";
/// Reasonix's extension.
const STATUS_NOTICE: &str = "_reasonix.io/session/status_update";

pub fn arguments(setup: &Setup, quirks: &Quirks) -> Vec<String> {
    let mut words = Vec::new();
    if let (Some(flag), Some(effort)) = (quirks.effort_flag, &setup.effort) {
        words.extend([flag.to_owned(), effort.clone()]);
    }
    if let Some(server) = &setup.server {
        words.extend(["--port".to_owned(), server.port().to_string()]);
    }
    let Some(flag) = quirks.folder_flag else {
        return words;
    };
    for folder in &setup.other_folders {
        let path = path_text(&folder.path);
        // The flag takes a comma for a separator.
        if !path.contains(',') {
            words.extend([flag.to_owned(), path]);
        }
    }
    words
}

pub struct Acp {
    setup: Setup,
    /// These two, until they are set.
    model: Option<String>,
    effort: Option<String>,
    choices: Choices,
    abilities: Capabilities,
    /// The way to sign in that is left to try, should the agent ask for it.
    sign_in: Option<String>,
    /// What the agent said when it asked.
    sign_in_refusal: String,
    quirks: Quirks,
    rpc: Rpc<Request>,
    draft: Draft,
    gatherer: Gatherer,
    /// Whether the conversation was loaded, and so has its earlier turns.
    remembers: bool,
    meter: Meter,
    /// Whether the call that is under way sets the model.
    is_setting_model: bool,
    is_cancelled: bool,
    failed_calls: FailedCalls,
    /// In milliseconds since 1970.
    turn_began_at: i64,
    /// A failure that was reported beside the turn, which itself will seem to end well.
    failure: Option<Failure>,
    /// The CLI's own latest words, which it is about to repeat as if they were the model's.
    own_words: String,
}

impl Acp {
    pub fn new(setup: Setup, model: Option<&str>, quirks: &Quirks) -> Self {
        Self {
            model: model.map(str::to_owned),
            effort: setup
                .effort
                .clone()
                .filter(|_| quirks.effort_flag.is_none()),
            choices: Choices::default(),
            abilities: Capabilities::default(),
            sign_in: None,
            sign_in_refusal: String::new(),
            meter: Meter::new(setup.conversation_cost, quirks),
            setup,
            quirks: *quirks,
            rpc: Rpc::default(),
            draft: Draft::default(),
            gatherer: Gatherer::default(),
            remembers: false,
            is_setting_model: false,
            is_cancelled: false,
            failed_calls: FailedCalls::default(),
            turn_began_at: 0,
            failure: None,
            own_words: String::new(),
        }
    }

    fn read_success(&mut self, request: Request, result: &Value, out: &mut Outbox) {
        self.flush(out);
        match request {
            Request::Initialize => {
                let greeting: Greeting = read(result);
                self.abilities = greeting.agent_capabilities;
                let mut methods: Vec<AuthMethod> = greeting.auth_methods.into_iter().collect();
                methods.retain(AuthMethod::needs_no_person);
                // Of several, it would be a guess whose account pays. And one that is saved outlasts the run.
                if methods.len() == 1 && !self.quirks.saves_sign_in {
                    self.sign_in = methods.pop().map(|method| method.id);
                }
                self.open_conversation(out);
            }
            Request::Authenticate => self.open_conversation(out),
            Request::NewSession => {
                let NewSession { session_id } = read(result);
                self.setup.conversation = Some(ConversationId(session_id.0));
                self.conversation_opened(result, out);
            }
            Request::LoadSession | Request::ResumeSession => {
                self.remembers = true;
                self.conversation_opened(result, out);
            }
            Request::SetModel => self.set_next_choice(out),
            Request::SetOption => {
                // Another model offers other levels of effort.
                self.choices = read::<Offer>(result).into();
                self.set_next_choice(out);
            }
            Request::Prompt => self.end_turn(read(result), out),
        }
    }

    fn read_refusal(&mut self, request: Request, error: &RpcError, out: &mut Outbox) {
        self.flush(out);
        let detail = error.text();
        // In a turn, this code is also JSON-RPC's code for any error of a server.
        let asks_for_sign_in =
            error.code == Some(AUTHENTICATION_REQUIRED) && request != Request::Prompt;
        if asks_for_sign_in && let Some(method) = self.sign_in.take() {
            self.sign_in_refusal = detail;
            return self
                .rpc
                .call(Request::Authenticate, &json!({ "methodId": method }), out);
        }
        if matches!(request, Request::LoadSession | Request::ResumeSession) {
            tracing::info!("the agent cannot load its conversation, and starts another: {detail}");
            self.setup.conversation = None;
            return self.open_conversation(out);
        }
        if asks_for_sign_in || request == Request::Authenticate {
            let detail = format!("{} {detail}", self.sign_in_refusal);
            return out.fail(Failure::of_sign_in(detail.trim()));
        }
        out.used(self.meter.count_ledger());
        let code = error
            .code
            .filter(|code| *code != ANY_ERROR || !self.quirks.retries_as_thoughts);
        let failure = match (&self.meter.ledger, error.data.class == "APIError") {
            (Some(ledger), true) => ledger.refusal(&detail),
            (None, true) => Failure::of_error(code, &detail, Source::Provider),
            (_, false) => Failure::of_error(code, &detail, Source::Cli),
        };
        out.fail(match failure {
            Failure::Error(said) if self.is_setting_model && request == Request::SetOption => {
                Failure::ModelUnknown(said)
            }
            failure => failure,
        });
    }

    fn open_conversation(&mut self, out: &mut Outbox) {
        let mut params = json!({ "cwd": path_text(&self.setup.project), "mcpServers": [] });
        let session = &self.abilities.session;
        if session.additional_directories.is_object() && self.quirks.folder_flag.is_none() {
            let folders = self.setup.other_folders.iter();
            params["additionalDirectories"] =
                folders.map(|folder| path_text(&folder.path)).collect();
        }
        let request = match &self.setup.conversation {
            Some(_) if self.abilities.load_session => Request::LoadSession,
            Some(_) if session.resume.is_object() => Request::ResumeSession,
            _ => Request::NewSession,
        };
        if request == Request::NewSession {
            self.meter.start_new_conversation();
        } else {
            params["sessionId"] = json!(self.setup.conversation);
        }
        self.rpc.call(request, &params, out);
    }

    fn conversation_opened(&mut self, result: &Value, out: &mut Outbox) {
        if let Some(id) = &self.setup.conversation {
            out.identified(&id.0);
            self.meter.ledger = self
                .setup
                .server
                .as_ref()
                .and_then(|server| Ledger::open(server, id));
        }
        self.choices = read::<Offer>(result).into();
        self.set_next_choice(out);
    }

    /// The model, then the effort. With both set, the conversation is ready.
    fn set_next_choice(&mut self, out: &mut Outbox) {
        self.is_setting_model = self.model.is_some();
        let session = &self.setup.conversation;
        let setting = |option: &str, value: &str| json!({ "sessionId": session, "configId": option, "value": value });
        if let Some(model) = self.model.take() {
            return match &self.choices.model_option {
                Some(option) => self
                    .rpc
                    .call(Request::SetOption, &setting(option, &model), out),
                None => self.rpc.call(
                    Request::SetModel,
                    &json!({ "sessionId": session, "modelId": model }),
                    out,
                ),
            };
        }
        if self.setup.confined
            && let Some((option, value)) = self.quirks.own_sandbox_off.take()
        {
            return self
                .rpc
                .call(Request::SetOption, &setting(option, value), out);
        }
        match (self.effort.take(), &self.choices.effort_option) {
            (Some(effort), Some(option)) => {
                return self
                    .rpc
                    .call(Request::SetOption, &setting(option, &effort), out);
            }
            (Some(effort), None) => out.warn(AgentWarning::EffortIgnored { effort }),
            (None, _) => {}
        }
        out.push(Signal::Ready {
            remembers: self.remembers,
        });
    }

    fn end_turn(&mut self, end: TurnEnd, out: &mut Outbox) {
        let count = self.meter.count_turn(end.tokens());
        out.used(count.usage);
        if let Some(failure) = self.failure.take() {
            out.fail(failure);
            return;
        }
        // Words that cost no tokens are not the model's.
        let words = self.draft.final_message();
        let mut openings = self.quirks.error_openings.iter();
        if !count.has_used_tokens && openings.any(|opening| words.starts_with(opening)) {
            out.fail(Failure::of_error(None, words, Source::Cli));
            return;
        }
        if self.quirks.fails_in_silence
            && words.trim().is_empty()
            && matches!(end.stop_reason, StopReason::EndTurn)
            && let Some(log) = kimi_log(&self.setup)
        {
            return out.push(Signal::ReadLog(log));
        }
        match end.stop_reason {
            StopReason::EndTurn => self.draft.end(None, out),
            StopReason::Refusal => out.fail(Failure::Refused),
            StopReason::Cancelled => out.fail(Failure::Error("cancelled".to_owned())),
            StopReason::Other(cause) => self.draft.cut_short(&cause, out),
        }
    }

    fn read_notification(&mut self, method: &str, params: &Value, line: &str, out: &mut Outbox) {
        // Loading a conversation replays its old updates.
        if !self.rpc.awaits(Request::Prompt) {
            return;
        }
        if method == "session/update" {
            let UpdateNotice { update } = read(params);
            self.read_update(update, line, out);
        } else if method.starts_with(SESSION_EVENTS) {
            self.read_session_event(read(params), out);
        } else if method == RETRY_NOTICE {
            self.failed_calls.read_notice(&read(params), out);
        } else if method == STATUS_NOTICE {
            let total: Tokens = read(&params["status"]["usage"]["turn"]);
            self.meter.note_tokens_of_turn(Usage::from(&total));
        } else if !method.starts_with('_') {
            // The protocol has it that an unknown extension is passed over.
            out.unknown(line);
        }
    }

    fn read_update(&mut self, update: Update, line: &str, out: &mut Outbox) {
        match update {
            Update::AgentMessageChunk(chunk) => {
                out.used(self.meter.count_chunk(Usage::from(&chunk.meta.usage)));
                let text = chunk.content.text;
                if !self.own_words.is_empty() && text.ends_with(&self.own_words) {
                    self.own_words.clear();
                    return;
                }
                self.gatherer.add_to_message(&text, &mut self.draft, out);
            }
            Update::AgentThoughtChunk(chunk) => {
                let text = chunk.content.text;
                if self.quirks.retries_as_thoughts && text.trim_start().starts_with("[Retry ") {
                    self.note_failed_call(&text, out);
                    return;
                }
                self.gatherer.add_to_thought(&text, &mut self.draft, out);
            }
            Update::Usage(usage) => {
                out.used(self.meter.count_cost(&usage.cost));
                return;
            }
            Update::Info(info) => {
                if let Some(retry) = info.meta.retry {
                    self.failed_calls.read_retry(&retry, out);
                }
                return;
            }
            Update::ToolCall(call) => {
                let has_ended = matches!(call.status, ToolStatus::Completed | ToolStatus::Failed);
                self.gatherer.read_tool_call(call, &mut self.draft, out);
                if has_ended {
                    // So that a limit on cost holds within a long turn.
                    out.used(self.meter.count_ledger());
                }
            }
            Update::Plan(plan) => self.gatherer.read_plan(plan, &mut self.draft, out),
            Update::Bookkeeping => {}
            Update::Unknown => out.unknown(line),
        }
        self.failed_calls.in_a_row = 0;
    }

    fn read_session_event(&mut self, event: SessionEvent, out: &mut Outbox) {
        let status = event.data.http_status();
        let message = event.data.message.0;
        match event.kind {
            SessionEventKind::CallFailure if status == Some(TOO_MANY_REQUESTS) => {
                let detail = format!("HTTP 429 {}", event.data.error_message.0);
                self.note_failed_call(detail.trim(), out);
            }
            SessionEventKind::Error => {
                self.failure = Some(Failure::of_error(status, &message, Source::Cli));
            }
            SessionEventKind::Notice => out.warn(AgentWarning::CliNotice {
                text: message.clone(),
            }),
            SessionEventKind::CallFailure | SessionEventKind::Other => {}
        }
        self.own_words = message;
    }

    fn note_failed_call(&mut self, detail: &str, out: &mut Outbox) {
        self.gatherer.flush(&mut self.draft, out);
        let failure = Failure::of_error(None, detail, Source::Provider);
        self.failed_calls.note(failure, detail, out);
    }

    /// The boundary decides what may be touched, so whatever can be allowed is.
    fn permit(&mut self, id: &Value, request: PermissionRequest, out: &mut Outbox) {
        if self.is_cancelled {
            return rpc::answer(id, &json!({ "outcome": { "outcome": "cancelled" } }), out);
        }
        self.flush(out);
        self.gatherer
            .show_once(&request.tool_call, &mut self.draft, out);
        let best = request.options.into_iter().min_by_key(|option| option.kind);
        let best = best.unwrap_or_default();
        if !matches!(best.kind, OptionKind::AllowOnce | OptionKind::AllowAlways) {
            out.warn(AgentWarning::PermissionDenied {
                action: request.tool_call.title,
            });
        }
        let outcome = if best.kind == OptionKind::Other {
            json!({ "outcome": "cancelled" })
        } else {
            json!({ "outcome": "selected", "optionId": best.option_id })
        };
        rpc::answer(id, &json!({ "outcome": outcome }), out);
    }
}

impl Conversation for Acp {
    fn open(&mut self, out: &mut Outbox) {
        let files = json!({ "readTextFile": false, "writeTextFile": false });
        let mut capabilities = json!({ "fs": files, "terminal": false });
        if self.quirks.session_events {
            let events = [
                "session.error",
                "session.warning",
                "session.info",
                "model.call_failure",
            ];
            capabilities["_meta"] = json!({ SESSION_EVENTS: { "events": events } });
        }
        let params = json!({
            "protocolVersion": 1,
            "clientInfo": rpc::client_info(),
            "clientCapabilities": capabilities,
        });
        self.rpc.call(Request::Initialize, &params, out);
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        self.draft = Draft::for_turn(turn);
        self.turn_began_at = now();
        self.gatherer = Gatherer::default();
        let mut prompt = vec![json!({ "type": "text", "text": turn.message() })];
        for picture in &turn.pictures {
            if self.abilities.prompt.image {
                prompt.push(picture.as_block());
            } else {
                out.warn(AgentWarning::PictureIgnored {
                    path: picture.path.clone(),
                });
            }
        }
        let params = json!({ "sessionId": self.setup.conversation, "prompt": prompt });
        self.rpc.call(Request::Prompt, &params, out);
    }

    fn ask_for_models(&mut self, out: &mut Outbox) {
        out.push(Signal::Models(self.choices.list.clone()));
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        match self.rpc.read(line) {
            Some(Incoming::Success { call, result }) => self.read_success(call, &result, out),
            Some(Incoming::Refusal { call, error }) => self.read_refusal(call, &error, out),
            Some(Incoming::Notification { method, params }) => {
                self.read_notification(&method, &params, line, out);
            }
            Some(Incoming::Request { id, method, params }) => {
                if method == "session/request_permission" {
                    self.permit(&id, read(&params), out);
                } else {
                    rpc::answer_unknown(&id, out);
                }
            }
            None => out.unknown(line),
        }
    }

    fn read_log(&mut self, lines: &[String], out: &mut Outbox) {
        match last_in_kimi_log(lines, self.turn_began_at) {
            Some(failure) => out.fail(failure),
            None => self.draft.end(None, out),
        }
    }

    fn read_stderr(&mut self, line: &str, out: &mut Outbox) {
        if let Some(mark) = self.quirks.error_log_mark
            && self.rpc.awaits(Request::Prompt)
            && let Some(error) = logged_error(line, mark)
        {
            self.note_failed_call(error, out);
        }
    }

    fn flush(&mut self, out: &mut Outbox) {
        self.gatherer.flush(&mut self.draft, out);
        // It has fallen silent after an error, and says nothing of how long it will sleep.
        if self.failed_calls.in_a_row > 0
            && self.rpc.awaits(Request::Prompt)
            && let Some(failure) = self.meter.ledger.as_ref().and_then(Ledger::lasting_retry)
        {
            self.failed_calls.in_a_row = 0;
            out.fail(failure);
        }
    }

    fn interrupt(&mut self, out: &mut Outbox) -> bool {
        out.used(self.meter.count_ledger());
        if !self.rpc.awaits(Request::Prompt) || self.quirks.forgets_cancelled_turn {
            return false;
        }
        self.is_cancelled = true;
        let params = json!({ "sessionId": self.setup.conversation });
        out.write(&json!({ "jsonrpc": "2.0", "method": "session/cancel", "params": params }));
        true
    }
}
