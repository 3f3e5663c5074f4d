//! Codex's `app-server`.

mod items;
mod messages;

use goalpost_model::run::Usage;
use goalpost_support::{random_word, text::path_text};
use serde_json::{Value, json};

use self::messages::{
    Approval, GoalStatus, Item, Models, Notification, OpenedThread, Request, Scope, TurnError,
    TurnState, TurnStatus,
};
use super::{
    conversation::Conversation,
    draft::Draft,
    failure::{Failure, RETRIES_ALLOWED},
    json::read,
    outbox::Outbox,
    reset::Reset,
    rpc::{self, Incoming, Rpc, RpcError},
    setup::Setup,
    signal::Signal,
    warning::AgentWarning,
    wording::Source,
};
use crate::{turn::Turn, verdict::Verdict};

/// Codex loads the skill for any `$name` in a turn's input. So a body that has a `$` goes into the
/// history by another way, and this short message starts the turn.
pub fn trigger(turn: &Turn) -> Option<String> {
    if let Some(skill) = &turn.skill {
        return Some(format!("${}", skill.name));
    }
    if turn.text.contains('$') {
        return Some("Carry out the request above.".to_owned());
    }
    None
}

#[derive(Default)]
pub struct Codex {
    setup: Setup,
    model: Option<String>,
    rpc: Rpc<Request>,
    thread: String,
    is_in_turn: bool,
    turn_id: String,
    /// The id and input of each message that was added to the turn, and that it has not taken up.
    steered: Vec<(String, Vec<Value>)>,
    /// A turn ended before its goal was set, and is yet to be judged.
    awaits_judgement: bool,
    draft: Draft,
    /// The input of a turn that has not started yet.
    input: Vec<Value>,
    /// A goal to set once the turn has started.
    objective: Option<String>,
    /// The status of this turn's goal, if it has one.
    goal_status: Option<GoalStatus>,
    retries: u64,
    reset: Option<Reset>,
}

impl Codex {
    pub fn new(setup: Setup, model: Option<&str>) -> Self {
        Self {
            setup,
            model: model.map(str::to_owned),
            ..Self::default()
        }
    }

    fn read_success(&mut self, request: Request, result: &Value, out: &mut Outbox) {
        match request {
            Request::Initialize => self.finish_greeting(out),
            Request::ClearGoalBeforeResuming => self.open_thread(out),
            Request::StartThread | Request::ResumeThread => {
                let opened: OpenedThread = read(result);
                self.thread = opened.thread.id;
                out.identified(&self.thread);
                let remembers = request == Request::ResumeThread;
                out.push(Signal::Ready { remembers });
            }
            Request::InjectItems => self.start_turn(out),
            Request::StartTurn => self.set_goal(out),
            Request::SetGoal => self.goal_was_answered(GoalStatus::Active, out),
            Request::ListModels => out.push(Signal::Models(read::<Models>(result).into())),
            Request::ClearGoal | Request::Steer => {}
        }
    }

    fn read_refusal(&mut self, request: Request, error: &RpcError, out: &mut Outbox) {
        let detail = error.text();
        match request {
            Request::ClearGoalBeforeResuming => self.open_thread(out),
            Request::ResumeThread => {
                tracing::info!("Codex cannot resume its thread, and starts another: {detail}");
                self.setup.conversation = None;
                self.open_thread(out);
            }
            Request::SetGoal => {
                tracing::info!("Codex refused the goal, so Goalpost keeps the loop: {detail}");
                self.goal_was_answered(GoalStatus::Inactive, out);
            }
            // A message that is refused is offered to the next turn.
            Request::ClearGoal | Request::Steer => {}
            Request::Initialize
            | Request::ListModels
            | Request::StartThread
            | Request::InjectItems
            | Request::StartTurn => {
                out.fail(Failure::of_error(None, &detail, Source::Cli));
            }
        }
    }

    fn finish_greeting(&mut self, out: &mut Outbox) {
        out.write(&json!({ "jsonrpc": "2.0", "method": "initialized" }));
        let Some(thread) = &self.setup.conversation else {
            self.open_thread(out);
            return;
        };
        // A thread with an active goal would start a turn by itself on resuming.
        let params = json!({ "threadId": thread });
        self.rpc
            .call(Request::ClearGoalBeforeResuming, &params, out);
    }

    fn open_thread(&mut self, out: &mut Outbox) {
        let mut params = thread_settings(&self.setup, self.model.as_deref());
        if let Some(thread) = &self.setup.conversation {
            params["threadId"] = json!(thread);
            params["excludeTurns"] = json!(true);
            self.rpc.call(Request::ResumeThread, &params, out);
        } else {
            self.rpc.call(Request::StartThread, &params, out);
        }
    }

    fn start_turn(&mut self, out: &mut Outbox) {
        let params = json!({ "threadId": self.thread, "input": self.input });
        self.input.clear();
        self.rpc.call(Request::StartTurn, &params, out);
    }

    fn set_goal(&mut self, out: &mut Outbox) {
        if let Some(objective) = self.objective.take() {
            let goal =
                json!({ "threadId": self.thread, "objective": objective, "status": "active" });
            self.rpc.call(Request::SetGoal, &goal, out);
        }
    }

    fn goal_was_answered(&mut self, status: GoalStatus, out: &mut Outbox) {
        // A notification may have overtaken the answer.
        if self.goal_status.is_none() {
            self.update_goal(status);
        }
        if self.awaits_judgement {
            self.awaits_judgement = false;
            self.judge_turn(out);
        }
    }

    fn update_goal(&mut self, status: GoalStatus) {
        let is_of_earlier_turn = self.rpc.awaits(Request::ClearGoal);
        if !is_of_earlier_turn {
            self.goal_status = Some(status);
        }
    }

    fn read_notification(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        // Subagents report on threads of their own.
        let Scope { thread_id } = read(params);
        if thread_id.is_some_and(|thread| thread != self.thread) {
            return;
        }
        match Notification::new(method, params) {
            Notification::TurnStarted(notice) => {
                self.is_in_turn = true;
                self.turn_id = notice.turn.id;
                for (id, input) in self.steered.clone() {
                    self.add_to_turn(&id, &input, out);
                }
            }
            Notification::TurnCompleted(notice) => self.end_turn(&notice.turn, out),
            Notification::ItemStarted(notice) => items::start(notice.item, &mut self.draft, out),
            Notification::ItemCompleted(notice) => {
                self.retries = 0;
                self.note_if_heard(&notice.item, out);
                items::complete(notice.item, &mut self.draft, out);
            }
            // Resuming a thread reports its old usage, outside any turn.
            Notification::TokensUsed(notice) if self.is_in_turn => out.used(Usage {
                input_tokens: notice.token_usage.last.input,
                output_tokens: notice.token_usage.last.output,
                cost_usd: None,
            }),
            Notification::GoalUpdated(notice) => self.update_goal(notice.goal.status),
            Notification::LimitsUpdated(notice) => self.reset = notice.rate_limits.reset(),
            Notification::Error(notice) if notice.will_retry => self.read_retry(&notice.error, out),
            _ => {}
        }
    }

    fn add_to_turn(&mut self, id: &str, input: &[Value], out: &mut Outbox) {
        let params = json!({
            "threadId": self.thread,
            "expectedTurnId": self.turn_id,
            "clientUserMessageId": id,
            "input": input,
        });
        self.rpc.call(Request::Steer, &params, out);
    }

    fn note_if_heard(&mut self, item: &Item, out: &mut Outbox) {
        if let Item::UserMessage {
            client_id: Some(heard),
        } = item
            && self.steered.first().is_some_and(|(id, _)| id == heard)
        {
            self.steered.remove(0);
            out.push(Signal::Heard);
        }
    }

    fn read_retry(&mut self, error: &TurnError, out: &mut Outbox) {
        self.retries += 1;
        let failure = self.failure(error);
        if failure.is_lasting() && self.retries > RETRIES_ALLOWED {
            out.fail(failure);
        } else {
            out.warn(AgentWarning::Retrying {
                detail: error.text(),
            });
        }
    }

    fn end_turn(&mut self, turn: &TurnState, out: &mut Outbox) {
        self.is_in_turn = false;
        if let Some(cause) = turn.error.cut_short_by() {
            self.draft.cut_short(cause, out);
            return;
        }
        let goal_is_on_its_way = self.objective.is_some() || self.rpc.awaits(Request::SetGoal);
        match turn.status {
            TurnStatus::Completed if goal_is_on_its_way => self.awaits_judgement = true,
            TurnStatus::Completed => self.judge_turn(out),
            TurnStatus::Interrupted if turn.error.text().is_empty() => {
                self.draft.cut_short("interrupted", out);
            }
            TurnStatus::Interrupted | TurnStatus::Failed => out.fail(self.failure(&turn.error)),
        }
    }

    fn judge_turn(&mut self, out: &mut Outbox) {
        let Some(status) = self.goal_status else {
            self.draft.end(None, out);
            return;
        };
        match status {
            GoalStatus::Active if self.draft.has_replied() => out.push(Signal::NextRound),
            GoalStatus::Active | GoalStatus::Inactive => {
                self.draft.end(Some(Verdict::Continue), out);
            }
            GoalStatus::Complete => self.draft.end(Some(Verdict::Met), out),
            GoalStatus::Blocked => self.draft.end(Some(Verdict::Blocked), out),
            GoalStatus::BudgetLimited => self.draft.cut_short("budgetLimited", out),
            GoalStatus::UsageLimited => out.fail(Failure::RateLimited {
                detail: "usage limit".to_owned(),
                reset: self.reset,
            }),
        }
    }

    fn failure(&self, error: &TurnError) -> Failure {
        if error.is_of_unknown_model() {
            return Failure::ModelUnknown(error.text());
        }
        Failure::of_error(error.http_status(), &error.text(), Source::Cli).with_reset(self.reset)
    }
}

fn input_of(text: &str, turn: &Turn) -> Vec<Value> {
    let mut input = vec![json!({ "type": "text", "text": text })];
    for picture in &turn.pictures {
        input.push(json!({ "type": "localImage", "path": picture.path }));
    }
    input
}

fn thread_settings(setup: &Setup, model: Option<&str>) -> Value {
    let sandbox = if setup.confined {
        "danger-full-access"
    } else {
        "workspace-write"
    };
    let instructions = if setup.system.is_empty() {
        None
    } else {
        Some(&setup.system)
    };
    let mut settings = json!({
        "cwd": path_text(&setup.project),
        "model": model,
        "approvalPolicy": "never",
        "sandbox": sandbox,
        "developerInstructions": instructions,
    });
    let mut writable = Vec::new();
    for folder in &setup.other_folders {
        if folder.is_writable {
            writable.push(path_text(&folder.path));
        }
    }
    if !setup.confined && !writable.is_empty() {
        settings["config"]["sandbox_workspace_write.writable_roots"] = json!(writable);
    }
    if let Some(effort) = &setup.effort {
        settings["config"]["model_reasoning_effort"] = json!(effort);
    }
    settings
}

/// Nobody is there to approve or answer anything.
fn decline(id: &Value, method: &str, params: &Value, out: &mut Outbox) {
    let refusal = match method {
        "item/commandExecution/requestApproval" | "item/fileChange/requestApproval" => {
            json!({ "decision": "decline" })
        }
        "item/permissions/requestApproval" => json!({ "permissions": {} }),
        "item/tool/requestUserInput" => json!({ "answers": {} }),
        "mcpServer/elicitation/request" => json!({ "action": "decline" }),
        _ => {
            rpc::answer_unknown(id, out);
            return;
        }
    };
    let Approval { command } = read(params);
    let action = command.unwrap_or_else(|| method.to_owned());
    out.warn(AgentWarning::PermissionDenied { action });
    rpc::answer(id, &refusal, out);
}

impl Conversation for Codex {
    fn open(&mut self, out: &mut Outbox) {
        let capabilities = json!({ "experimentalApi": true });
        let params = json!({ "clientInfo": rpc::client_info(), "capabilities": capabilities });
        self.rpc.call(Request::Initialize, &params, out);
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        if self.goal_status.is_some() || self.rpc.awaits(Request::SetGoal) {
            let params = json!({ "threadId": self.thread });
            self.rpc.call(Request::ClearGoal, &params, out);
        }
        self.goal_status = None;
        self.objective.clone_from(&turn.goal);
        self.draft = Draft::for_turn(turn);

        let Some(trigger) = trigger(turn) else {
            self.input = input_of(&turn.message(), turn);
            self.start_turn(out);
            return;
        };
        self.input = input_of(&trigger, turn);
        if let Some(skill) = &turn.skill {
            let path = format!("{}/SKILL.md", skill.folder);
            self.input
                .push(json!({ "type": "skill", "name": skill.name, "path": path }));
        }
        let content = json!([{ "type": "input_text", "text": turn.message() }]);
        let body = json!({ "type": "message", "role": "user", "content": content });
        let params = json!({ "threadId": self.thread, "items": [body] });
        self.rpc.call(Request::InjectItems, &params, out);
    }

    fn steer(&mut self, message: &Turn, out: &mut Outbox) {
        let (id, input) = (random_word(), input_of(&message.message(), message));
        self.add_to_turn(&id, &input, out);
        self.steered.push((id, input));
    }

    fn ask_for_models(&mut self, out: &mut Outbox) {
        self.rpc.call(Request::ListModels, &json!({}), out);
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        match self.rpc.read(line) {
            Some(Incoming::Success { call, result }) => self.read_success(call, &result, out),
            Some(Incoming::Refusal { call, error }) => self.read_refusal(call, &error, out),
            Some(Incoming::Notification { method, params }) => {
                self.read_notification(&method, &params, out);
            }
            Some(Incoming::Request { id, method, params }) => decline(&id, &method, &params, out),
            None => out.unknown(line),
        }
    }
}
