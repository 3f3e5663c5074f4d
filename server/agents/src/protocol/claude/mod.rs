//! Claude Code's stream-json.

mod goal_log;
mod messages;
mod meter;

use std::{collections::VecDeque, mem};

use goalpost_support::{random_uuid, text::path_text};
use serde_json::{Value, json};

use self::{
    messages::{
        Assistant, Block, ControlRequest, ErrorKind, Event, Outcome, StopReason, System,
        SystemKind, User,
    },
    meter::Meter,
};
use super::{
    conversation::Conversation,
    draft::Draft,
    failure::{Failure, RETRIES_ALLOWED},
    json::tool_input,
    outbox::Outbox,
    reset::Reset,
    setup::{ConversationId, Setup},
    signal::Signal,
    warning::AgentWarning,
    wording::Source,
};
use crate::{
    turn::{Picture, Turn},
    verdict::Verdict,
};

const ARGUMENTS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --permission-mode acceptEdits \
    --allowedTools Bash,Read,Edit,Write,WebFetch,WebSearch,Skill,Agent";
/// Without a boundary, what would need the user's leave is denied.
const NO_QUESTIONS: &str = "--permission-prompts none";
/// With one, the boundary decides, and so each question gets a yes. The user's `deny` rules still hold.
const QUESTIONS_TO_GOALPOST: &str =
    "--permission-prompt-tool stdio --disallowedTools AskUserQuestion,EnterPlanMode";
/// With no more than this many retries, it is left to give up by itself.
const FEW_RETRIES: u64 = 4;
const MODELS_REQUEST: &str = "models";
const BUDGET_SPENT: &str = "error_max_budget_usd";
/// A retry that is this far off follows the provider's word on when the limit ends.
const LONG_DELAY_MS: u64 = 30_000;

pub fn arguments(setup: &Setup, model: Option<&str>) -> Vec<String> {
    let mut words: Vec<String> = ARGUMENTS.split_whitespace().map(str::to_owned).collect();
    let questions = if setup.confined {
        QUESTIONS_TO_GOALPOST
    } else {
        NO_QUESTIONS
    };
    words.extend(questions.split(' ').map(str::to_owned));
    for folder in &setup.other_folders {
        words.extend(["--add-dir".to_owned(), path_text(&folder.path)]);
    }
    words.extend(["--settings".to_owned(), settings(setup).to_string()]);
    if let Some(model) = model {
        words.extend(["--model".to_owned(), model.to_owned()]);
    }
    if let Some(effort) = &setup.effort {
        words.extend(["--effort".to_owned(), effort.clone()]);
    }
    if let Some(file) = &setup.system_file {
        words.extend(["--append-system-prompt-file".to_owned(), path_text(file)]);
    }
    if let Some(id) = &setup.conversation {
        words.extend(["--resume".to_owned(), id.0.clone()]);
    }
    if let Some(budget) = setup.budget_usd {
        words.extend(["--max-budget-usd".to_owned(), budget.to_string()]);
    }
    words
}

fn settings(setup: &Setup) -> Value {
    // A task left in the background would end the turn before its work is done. And only when it
    // gives up does it pass on the provider's words, so it is to do that within seconds.
    let mut settings = json!({ "env": { "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1", "CLAUDE_CODE_MAX_RETRIES": "4" } });
    if setup.confined {
        // Its own sandbox cannot start inside the boundary.
        settings["sandbox"] = json!({ "enabled": false });
    }
    settings
}

/// A slash line works only at the very start of a message, so it follows the body as a message of
/// its own.
pub fn slash_line(turn: &Turn) -> Option<String> {
    if let Some(skill) = &turn.skill {
        return Some(format!("/{}", skill.name));
    }
    let condition = turn.goal.as_ref()?;
    Some(format!("/goal {condition}"))
}

fn user_message(content: &str) -> Value {
    json!({ "type": "user", "message": { "role": "user", "content": content } })
}

fn body_of(turn: &Turn) -> Value {
    let mut body = user_message(&turn.message());
    // Keeps the CLI from inlining the files that `@path` names.
    body["client_composed"] = json!(true);
    if !turn.pictures.is_empty() {
        let picture = |picture: &Picture| {
            let source = json!({ "type": "base64", "media_type": picture.media_type, "data": picture.base64 });
            json!({ "type": "image", "source": source })
        };
        let text = json!({ "type": "text", "text": turn.message() });
        body["message"]["content"] = turn.pictures.iter().map(picture).chain([text]).collect();
    }
    body
}

/// Who says whether the present turn has met its goal.
#[derive(Clone, Copy, Default)]
enum Judge {
    #[default]
    Goalpost,
    Claude,
    /// The turn was sent as a native goal, and refused as one.
    StatusLine,
}

#[derive(Default)]
pub struct Claude {
    setup: Setup,
    draft: Draft,
    meter: Meter,
    /// The turn's messages that are still to be sent. Each is answered by one result.
    unsent: VecDeque<Value>,
    /// The ids of the messages that were added to the turn.
    steered: Vec<String>,
    judge: Judge,
    awaits_log: bool,
    /// A goal outlives errors and resumes, and would take over the next turn.
    may_have_goal: bool,
    /// The CLI's own latest message.
    own_words: String,
    /// The error that it reported, unless the model has spoken since.
    error_kind: Option<ErrorKind>,
    reset: Option<Reset>,
}

impl Claude {
    pub fn new(setup: Setup) -> Self {
        Self {
            may_have_goal: setup.conversation.is_some(),
            meter: Meter::new(setup.conversation_cost),
            setup,
            ..Self::default()
        }
    }

    fn read_system(&mut self, event: System, out: &mut Outbox) {
        match event.subtype {
            SystemKind::Init if !event.session_id.is_empty() => {
                out.identified(&event.session_id);
                self.setup.conversation = Some(ConversationId(event.session_id));
            }
            SystemKind::ApiRetry => self.read_retry(&event, out),
            SystemKind::Init | SystemKind::Other => {}
        }
    }

    fn read_retry(&self, retry: &System, out: &mut Outbox) {
        let detail = match retry.error_status {
            Some(status) => format!("{status} {}", retry.error.0),
            None => retry.error.0.clone(),
        };
        let mut reset = self.reset;
        if reset.is_none() && retry.retry_delay_ms >= LONG_DELAY_MS {
            reset = Some(Reset::AfterSeconds(retry.retry_delay_ms.div_ceil(1000)));
        }
        let failure = Failure::of_retried_call(retry.error_status, detail.trim());
        let gives_up_soon = retry.max_retries.is_some_and(|most| most <= FEW_RETRIES);
        let has_had_enough = retry.attempt > RETRIES_ALLOWED && !gives_up_soon;
        if failure.is_lasting() && (has_had_enough || reset.is_some()) {
            out.fail(failure.with_reset(reset));
        } else {
            out.warn(AgentWarning::Retrying { detail });
        }
    }

    fn read_assistant(&mut self, event: &Assistant, out: &mut Outbox) {
        self.error_kind = event.error;
        if event.message.is_synthetic() {
            self.own_words = event.message.text();
            return;
        }
        out.used(self.meter.count_message(&event.message));
        let is_subagent = event.parent_tool_use_id.is_some();
        for block in event.message.blocks() {
            match block {
                Block::Text { text } if is_subagent => out.thinking(text),
                Block::Text { text } => self.draft.message(&text, out),
                Block::Thinking { thinking } => out.thinking(thinking),
                Block::ToolUse(tool) => {
                    self.draft
                        .tool_call(tool.id.0, &tool.name, tool_input(&tool.input), out);
                }
                Block::ToolResult(_) | Block::Other => {}
            }
        }
    }

    fn read_result(&mut self, mut outcome: Outcome, out: &mut Outbox) {
        out.used(self.meter.count_result(&outcome));
        for denial in mem::take(&mut outcome.permission_denials) {
            out.warn(AgentWarning::PermissionDenied {
                action: denial.tool_name,
            });
        }
        if let Some(cause) = self.reported_limit(&outcome) {
            self.unsent.clear();
            self.draft.cut_short(cause, out);
            return;
        }
        if self.is_error(&outcome) {
            self.unsent.clear();
            out.fail(self.failure(&outcome));
            return;
        }
        if let Some(message) = self.unsent.pop_front() {
            out.write(&message);
            return;
        }
        match outcome.stop_reason {
            StopReason::Refusal => out.fail(Failure::Refused),
            StopReason::MaxTokens => self.draft.cut_short("max_tokens", out),
            StopReason::ModelContextWindowExceeded => {
                self.draft.cut_short("model_context_window_exceeded", out);
            }
            StopReason::PauseTurn => self.draft.cut_short("pause_turn", out),
            StopReason::Other => self.judge_turn(out),
        }
    }

    fn is_error(&self, outcome: &Outcome) -> bool {
        let has_signs_of_error = outcome.api_error_status.is_some() || self.error_kind.is_some();
        outcome.subtype.starts_with("error") || outcome.is_error.unwrap_or(has_signs_of_error)
    }

    /// The limit that cut a turn short, where the CLI reports that as an error.
    fn reported_limit(&self, outcome: &Outcome) -> Option<&'static str> {
        if outcome.subtype == "error_max_turns" {
            return Some("max_turns");
        }
        if self.error_kind == Some(ErrorKind::MaxOutputTokens) && outcome.subtype != BUDGET_SPENT {
            return Some("max_output_tokens");
        }
        None
    }

    fn failure(&self, outcome: &Outcome) -> Failure {
        if outcome.subtype == BUDGET_SPENT {
            return Failure::BudgetSpent;
        }
        let detail = outcome.error_text();
        if detail.starts_with("No conversation found") {
            return Failure::ConversationLost;
        }
        if self.error_kind == Some(ErrorKind::ModelNotFound) {
            return Failure::ModelUnknown(detail.to_owned());
        }
        let status = self
            .error_kind
            .and_then(ErrorKind::http_status)
            .or(outcome.api_error_status);
        Failure::of_error(status, detail, Source::Cli).with_reset(self.reset)
    }

    fn judge_turn(&mut self, out: &mut Outbox) {
        let has_replied = self.draft.has_replied();
        if !has_replied && !self.own_words.is_empty() {
            let text = mem::take(&mut self.own_words);
            out.warn(AgentWarning::CliNotice { text });
        }
        match self.judge {
            Judge::Goalpost => self.draft.end(None, out),
            Judge::StatusLine => self.end_goal(Verdict::of_reply(self.draft.final_message()), out),
            Judge::Claude if has_replied => self.ask_for_verdict(out),
            Judge::Claude => {
                // Where hooks are switched off it refuses the goal, so Goalpost keeps the loop.
                self.judge = Judge::StatusLine;
                out.write(&user_message(&Turn::carry_on(true).message()));
            }
        }
    }

    fn ask_for_verdict(&mut self, out: &mut Outbox) {
        let Some(query) = goal_log::query(&self.setup) else {
            tracing::warn!("Claude's conversation file is not known, so its goal has no verdict");
            self.end_goal(Verdict::Continue, out);
            return;
        };
        self.awaits_log = true;
        out.push(Signal::ReadLog(query));
    }

    fn end_goal(&mut self, verdict: Verdict, out: &mut Outbox) {
        self.may_have_goal = verdict != Verdict::Met;
        self.draft.end(Some(verdict), out);
    }
}

fn read_user(event: &User, out: &mut Outbox) {
    for block in event.message.blocks() {
        if let Block::ToolResult(result) = block {
            let exit_code = result.exit_code();
            out.command_result(
                result.tool_use_id.0,
                result.content.0,
                result.is_error,
                exit_code,
            );
        }
    }
    if event.goal_not_met {
        // The feedback repeats the goal in brackets before it gives the reason.
        let feedback = event.message.text();
        let reason = match feedback.rsplit_once("]: ") {
            Some((_, reason)) => reason.to_owned(),
            None => feedback,
        };
        out.warn(AgentWarning::GoalNotMet { reason });
        out.push(Signal::NextRound);
    }
}

fn answer_request(question: &ControlRequest, is_confined: bool, out: &mut Outbox) {
    let id = &question.request_id;
    let answer = if is_confined && question.request["subtype"] == "can_use_tool" {
        let leave = json!({ "behavior": "allow", "updatedInput": question.request["input"] });
        json!({ "subtype": "success", "request_id": id, "response": leave })
    } else {
        json!({ "subtype": "error", "request_id": id, "error": "Nobody is there." })
    };
    out.write(&json!({ "type": "control_response", "response": answer }));
}

impl Conversation for Claude {
    fn open(&mut self, out: &mut Outbox) {
        let remembers = self.setup.conversation.is_some();
        out.push(Signal::Ready { remembers });
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        self.unsent.clear();
        if self.may_have_goal {
            self.unsent.push_back(user_message("/goal clear"));
        }
        let mut body = body_of(turn);
        if let Some(line) = slash_line(turn) {
            body["shouldQuery"] = json!(false);
            self.unsent.push_back(body);
            self.unsent.push_back(user_message(&line));
        } else {
            self.unsent.push_back(body);
        }

        self.draft = Draft::for_turn(turn);
        self.may_have_goal = turn.goal.is_some();
        self.judge = if turn.goal.is_some() {
            Judge::Claude
        } else {
            Judge::Goalpost
        };
        self.awaits_log = false;
        self.error_kind = None;
        if let Some(first) = self.unsent.pop_front() {
            out.write(&first);
        }
    }

    fn steer(&mut self, message: &Turn, out: &mut Outbox) {
        let id = random_uuid();
        let mut body = body_of(message);
        body["uuid"] = json!(id);
        body["priority"] = json!("next");
        self.steered.push(id);
        out.write(&body);
    }

    fn ask_for_models(&mut self, out: &mut Outbox) {
        let request = json!({ "subtype": "initialize" });
        out.write(
            &json!({ "type": "control_request", "request_id": MODELS_REQUEST, "request": request }),
        );
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        match Event::of_line(line) {
            Event::System(event) => self.read_system(event, out),
            Event::Assistant(event) => self.read_assistant(&event, out),
            Event::User(event) => read_user(&event, out),
            Event::Result(outcome) => self.read_result(outcome, out),
            Event::RateLimit(limit) => self.reset = limit.info.reset(),
            Event::ControlRequest(request) => answer_request(&request, self.setup.confined, out),
            Event::ControlResponse(answer) if answer.response.request_id == MODELS_REQUEST => {
                out.push(Signal::Models(answer.response.response.into()));
            }
            Event::CommandLifecycle(news)
                if news.state == "started" && self.steered.contains(&news.command_uuid) =>
            {
                out.push(Signal::Heard);
            }
            Event::Bookkeeping | Event::ControlResponse(_) | Event::CommandLifecycle(_) => {}
            Event::Unknown => out.unknown(line),
        }
    }

    fn read_log(&mut self, lines: &[String], out: &mut Outbox) {
        if !self.awaits_log {
            return;
        }
        self.awaits_log = false;
        let verdict = goal_log::verdict(lines);
        tracing::debug!(
            ?verdict,
            lines = lines.len(),
            "read Claude's conversation file"
        );
        self.end_goal(verdict, out);
    }

    fn interrupt(&mut self, out: &mut Outbox) -> bool {
        self.unsent.clear();
        let request = json!({ "subtype": "interrupt" });
        out.write(&json!({ "type": "control_request", "request_id": "stop", "request": request }));
        self.meter.awaits_cost()
    }
}
