//! The box that steers a working run, and carries an ended one on.

use goalpost_model::{
    copy::Review,
    limit_text::read_limits,
    message::{Arrival, Message, pictures_refused},
    review::{Comment, with_comments},
    run::{FollowUp, Run, Status},
};
use icondata_lu as lu;
use leptos::{ev::KeyboardEvent, prelude::*};

use super::{changes::file_address, reply_draft::ReplyDraft};
use crate::{
    api::{self, Common, Task},
    browser,
    language::translate,
    widgets::{
        Actions, AttachButton, Button, ButtonStyle, Code, DropZone, FieldError, Fold, InputKind,
        LimitFields, PendingFiles, TaskError, TextInput, Uploads,
    },
};

/// After these refusals, a run can go on only from the project.
const BRANCH_IS_OVER: [&str; 4] = [
    "pull-request-merged",
    "pull-request-closed",
    "branch-gone",
    "fetch-failed",
];

#[component]
pub fn ReplyBox(run: Memo<Run>, draft: ReplyDraft) -> impl IntoView {
    let agents = Common::get().agents;
    let agent = move || {
        agents
            .get()?
            .into_iter()
            .find(|agent| agent.name == run.read().agent)
    };
    let uploads = Uploads::new(draft.bind(|reply| &mut reply.attachments));
    let refusal = Memo::new(move |_| {
        let blind = agent().filter(|agent| !agent.takes_pictures && uploads.has_pictures());
        blind
            .map(|agent| translate(&pictures_refused(&agent.label)))
            .unwrap_or_default()
    });
    let has_ended = Memo::new(move |_| run.read().status.is_final());
    let (task, is_wanted) = (Task::new(), uploads.is_awaited);
    let receipt = RwSignal::new(String::new());
    Effect::new(move || {
        if is_wanted.get() && !uploads.is_busy() {
            is_wanted.set(false);
            if refusal.get_untracked().is_empty() {
                untrack(|| send(&run.get(), draft, task, receipt, false));
            }
        }
    });
    Effect::watch(
        move || has_ended.get(),
        move |_, _, _| receipt.set(String::new()),
        false,
    );
    browser::listen("keydown", move |event: KeyboardEvent| {
        if browser::is_submit_key(&event) && browser::around_target(&event, ".reply").is_some() {
            is_wanted.set(true);
        }
    });
    let timing = Memo::new(move |_| {
        let is_running = run.read().status == Status::Running;
        let arrival = agent()
            .filter(|_| is_running)
            .map_or(Arrival::NextRound, |agent| agent.arrival);
        Some(receipt.get())
            .filter(|receipt| !receipt.is_empty())
            .unwrap_or_else(|| translate(&arrival.meaning()))
    });
    let placeholder = move || invitation(&run.read());
    let has_hit_a_limit = Memo::new(move |_| has_hit_a_limit(&run.read()));
    view! {
        <section class="reply" aria-label=t!("Follow up")>
            <DropZone uploads class="composer">
                <CommentList run=run.read_untracked().id.clone() draft />
                <TextInput
                    id="follow-up"
                    name=t!("Message")
                    text=draft.bind(|reply| &mut reply.message)
                    kind=InputKind::Paragraphs
                    placeholder
                />
                <PendingFiles uploads />
                <FieldError error=refusal />
                <TaskError task />
                <Show when=move || BRANCH_IS_OVER.iter().any(|code| task.was_refused_as(code))>
                    <Actions>
                        <Button
                            icon=lu::LuRefreshCw
                            label=t!("Bring the run up to date")
                            on_click=move || send(&run.get_untracked(), draft, task, receipt, true)
                        />
                    </Actions>
                </Show>
                <div class="composer-tools">
                    <Show when=move || has_ended.get()>
                        <LimitFields
                            typed=draft.bind(|reply| &mut reply.limits)
                            usual=move || run.read().limits
                            task
                            hint=t!(
                                "Limits count over the whole run. One that is used up and left empty is granted once more."
                            )
                            opens_when=has_hit_a_limit
                        />
                    </Show>
                    <Show when=move || !has_ended.get()>
                        <p class="note" role="status">
                            {timing}
                        </p>
                    </Show>
                    <div class="actions">
                        <AttachButton uploads />
                        <Button
                            icon=lu::LuSend
                            label=move || if has_ended.get() { t!("Continue") } else { t!("Send") }
                            is_busy=move || is_wanted.get() || task.busy.get()
                            on_click=move || is_wanted.set(true)
                        />
                    </div>
                </div>
            </DropZone>
        </section>
    }
}

fn invitation(run: &Run) -> String {
    if run.task_counts.is_some() {
        t!("Say something to the tasks that are left. With none left, it becomes a further task.")
    } else if run.review == Some(Review::Kept) && run.branch.is_some() {
        t!("What should the agent do next? The next keep adds it to the same branch.")
    } else if run.status.is_final() {
        t!("What should the agent do next? This is optional.")
    } else {
        t!("Say something to the agent")
    }
}

fn has_hit_a_limit(run: &Run) -> bool {
    let code = run.reason_code.as_deref();
    code.is_some_and(|code| code.ends_with("-limit"))
}

fn send(run: &Run, draft: ReplyDraft, task: Task, receipt: RwSignal<String>, sync: bool) {
    let (key, reply) = (draft.idempotency_key(), draft.get());
    let message = with_comments(&reply.message, &reply.comments);
    let attachments = reply
        .attachments
        .iter()
        .map(|file| file.path.clone())
        .collect();
    let remove_sent = draft.remover_of(reply.clone());
    if !run.status.is_final() {
        let call = api::say(
            &run.id,
            &Message {
                message,
                attachments,
            },
        );
        return task.run_to_the_end(call.once(key), move |answer| {
            remove_sent();
            receipt.try_set(t!("Sent.") + " " + &translate(&answer.arrival.meaning()));
        });
    }
    let (limits, faults) = read_limits(&reply.limits);
    if !faults.is_empty() {
        return browser::focus_soon(".reply [aria-invalid]");
    }
    let follow_up = FollowUp {
        message: Some(message),
        attachments,
        limits,
        sync,
        ..FollowUp::default()
    };
    task.run_to_the_end(
        api::continue_run(&run.id, &follow_up).once(key),
        move |_| {
            remove_sent();
        },
    );
}

/// All that will be sent, also those whose lines are folded away or have changed since.
#[component]
fn CommentList(run: String, draft: ReplyDraft) -> impl IntoView {
    let comments = draft.comments();
    let written = Memo::new(move |_| {
        comments
            .get()
            .into_iter()
            .filter(|comment| !comment.text.trim().is_empty())
            .collect::<Vec<_>>()
    });
    let run = StoredValue::new(run);
    let draw = move |comment: Comment| {
        let (address, text) = (
            file_address(&run.read_value(), &comment.file),
            comment.text.clone(),
        );
        let place = format!("{}:{}", comment.file, comment.line);
        let remove = move || comments.update(|comments| comments.retain(|other| *other != comment));
        view! {
            <li>
                <a href=address>
                    <Code text=place />
                </a>
                <span>{text}</span>
                <Button
                    icon=lu::LuX
                    label=t!("Remove the comment")
                    is_icon_only=true
                    kind=ButtonStyle::Quiet
                    on_click=remove
                />
            </li>
        }
    };
    let count = Memo::new(move |_| written.read().len().to_string());
    view! {
        <Show when=move || !written.read().is_empty()>
            <Fold title=t!("Comments that go with the message") gist=count>
                <ul class="comment-list">
                    {move || written.get().into_iter().map(draw).collect_view()}
                </ul>
            </Fold>
        </Show>
    }
}
