//! What becomes of a run's changes: Keep, Ask for changes, Discard or Undo.

use goalpost_model::{
    ApiError,
    copy::{KeepAs, KeepRequest, Review, short_size},
    run::{FollowUp, Run},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::shown::ShownRun;
use crate::{
    api::{self, Task},
    browser,
    widgets::{
        Actions, Button, ButtonStyle, ConfirmButton, Field, InlineForm, InputKind, Menu, Note,
        Output, Prose, TaskError, TextInput,
    },
};

/// The choices of one page, and the request that they have led to.
#[derive(Clone, Copy)]
struct Choice {
    id: StoredValue<String>,
    task: Task,
    way: RwSignal<KeepAs>,
    branch: RwSignal<String>,
}

impl Choice {
    fn keep(self, way: KeepAs, unchecked: bool) {
        if self.task.busy.get_untracked() {
            return;
        }
        self.way.set(way);
        let branch = Some(self.branch.get_untracked())
            .filter(|name| way != KeepAs::Files && !name.is_empty());
        let request = KeepRequest {
            way: Some(way),
            branch,
            unchecked,
        };
        self.task
            .run(api::keep_run(&self.id.read_value(), &request), drop);
    }
}

#[component]
pub fn Decision(run: Run) -> impl IntoView {
    let choice = Choice {
        id: StoredValue::new(run.id.clone()),
        task: Task::new(),
        way: RwSignal::new(KeepAs::Files),
        branch: RwSignal::new(String::new()),
    };
    let text = situation(&run).filter(|_| run.status.is_final() && run.task.is_none())?;
    let is_pending = run.review == Some(Review::Pending);
    let is_kept = run.review == Some(Review::Kept);
    let can_keep = is_pending || (is_kept && run.undone);
    let can_discard = is_pending || (run.review.is_none() && run.copy_bytes.is_some());
    let ask = || browser::focus_soon("#follow-up");
    let undoing = Task::new();
    let (can_undo, is_undone) = (run.can_undo, run.undone);
    let undo = move |force| {
        let call = if is_undone {
            api::redo_run
        } else {
            api::undo_run
        };
        undoing.run(call(&choice.id.read_value(), force), drop);
    };
    let (undo_icon, undo_label) = if is_undone {
        (lu::LuRedo2, t!("Redo"))
    } else {
        (lu::LuUndo2, t!("Undo"))
    };
    let (next_keep, is_taken_back) = (run.next_keep, run.is_taken_back());
    let has_other_ways = is_kept && !can_keep && run.kept_with.is_none();
    Some(view! {
        <section class="decision" aria-label=t!("What becomes of the changes")>
            <div class="actions" data-commands="">
                {can_keep.then(|| view! { <KeepButtons choice way=next_keep /> })}
                {is_pending
                    .then(|| {
                        view! {
                            <Button
                                icon=lu::LuMessageSquare
                                label=t!("Ask for changes")
                                on_click=ask
                            />
                        }
                    })}
                {can_discard.then(|| view! { <DiscardButton choice /> })}
                {can_undo
                    .then(|| {
                        view! {
                            <Button
                                icon=undo_icon
                                label=undo_label
                                is_busy=undoing.busy
                                on_click=move || undo(false)
                            />
                        }
                    })}
                <Show when=move || can_undo && !is_undone>
                    <Button
                        icon=lu::LuRedo2
                        label=t!("Put back what is missing")
                        kind=ButtonStyle::Quiet
                        on_click=move || {
                            undoing.run(api::redo_run(&choice.id.read_value(), false), drop);
                        }
                    />
                </Show>
                {has_other_ways.then(|| view! { <OtherWays choice is_alone=true /> })}
                <p class=if is_kept && !is_taken_back { "note kept" } else { "note" }>
                    <Prose text />
                </p>
            </div>
            {(is_pending || is_kept).then(|| view! { <UnsentComments /> })}
            <div role="status">
                <Show when=move || choice.task.busy.get()>
                    <Note text=t!(
                        "If your project has moved on, the done-when command runs on the result first."
                    ) />
                </Show>
            </div>
            <TaskError task=choice.task />
            {move || { choice.task.error.get().map(|refusal| view! { <WayOut choice refusal /> }) }}
            <TaskError task=undoing />
            <Show when=move || undoing.fault_of("force").is_some()>
                <Button
                    icon=lu::LuTriangleAlert
                    label=t!("Go ahead anyway")
                    on_click=move || undo(true)
                />
            </Show>
        </section>
    })
}

#[component]
fn UnsentComments() -> impl IntoView {
    let comments = ShownRun::get().draft.comments();
    move || {
        let count = comments
            .get()
            .iter()
            .filter(|comment| !comment.text.trim().is_empty())
            .count();
        (count > 0).then(|| view! {
            <Note text=t!(
                "Comments that the agent has not got yet: %{count}. They stay in the box below, also after a keep.", count
            ) />
        })
    }
}

/// None if there is nothing to decide and nothing was decided.
fn situation(run: &Run) -> Option<String> {
    Some(match (run.review, &run.branch, run.copy_bytes) {
        (_, Some(name), _) if run.undone => t!(
            "The run's changes are on the branch `%{name}`, and no longer in your files.",
            name
        ),
        (Some(Review::Pending), Some(name), _) if run.next_keep != KeepAs::Files => t!(
            "The later work is in a private copy. Keep adds it to `%{name}`.",
            name
        ),
        (Some(Review::Kept), ..) if run.undone => t!("You took the kept changes out again."),
        (Some(Review::Kept), Some(name), _) => {
            t!("The run's changes were kept on the branch `%{name}`.", name)
        }
        (Some(Review::Kept), None, _) => t!("The run's changes were kept as files."),
        (Some(Review::Discarded), ..) => t!("The run's copy was discarded."),
        (Some(Review::Pending), ..) => {
            t!("The changes are in a private copy. Your files are as you left them.")
        }
        (None, _, Some(bytes)) => t!(
            "The private copy has nothing to keep, and takes %{size}.",
            size = short_size(bytes)
        ),
        (None, ..) if run.undone => t!("You took the kept changes out again."),
        (None, ..) if run.can_undo => {
            t!("The run's changes went into your files without a review.")
        }
        (None, ..) => return None,
    })
}

#[component]
fn KeepButtons(choice: Choice, way: KeepAs) -> impl IntoView {
    let label = if way == KeepAs::Pr {
        t!("Keep and push")
    } else {
        t!("Keep")
    };
    view! {
        <div class="split-button">
            <Button
                icon=lu::LuCheck
                label
                kind=ButtonStyle::Primary
                is_busy=choice.task.busy
                on_click=move || choice.keep(way, false)
            />
            <OtherWays choice has_files=way != KeepAs::Files />
        </div>
    }
}

/// It stands alone beside a run that is kept already.
#[component]
fn OtherWays(
    choice: Choice,
    #[prop(optional)] is_alone: bool,
    #[prop(optional)] has_files: bool,
) -> impl IntoView {
    let ways = [
        (KeepAs::Files, lu::LuFiles, t!("As files")),
        (KeepAs::Commit, lu::LuGitCommitHorizontal, t!("As commits")),
        (KeepAs::Branch, lu::LuGitBranch, t!("As a branch")),
        (KeepAs::Pr, lu::LuGitPullRequest, t!("As a pull request")),
    ];
    let buttons = ways
        .into_iter()
        .filter(|(way, ..)| *way != KeepAs::Files || has_files || is_alone)
        .map(|(way, icon, label)| {
            let keep = move || choice.keep(way, false);
            view! { <Button icon label kind=ButtonStyle::Quiet on_click=keep /> }
        })
        .collect_view();
    view! {
        <Menu name=t!("Other ways to keep") shows_name=is_alone>
            {buttons}
        </Menu>
    }
}

#[component]
fn DiscardButton(choice: Choice) -> impl IntoView {
    let discard = move || {
        choice
            .task
            .run(api::discard_run(&choice.id.read_value()), drop);
    };
    view! {
        <ConfirmButton
            icon=lu::LuX
            label=t!("Discard")
            question=t!("Discard this run's copy?")
            on_confirm=discard
        >
            <p>{t!("Its changes can still be read, but no longer kept.")}</p>
        </ConfirmButton>
    }
}

/// What can be done about a refusal to keep.
#[component]
fn WayOut(choice: Choice, refusal: ApiError) -> impl IntoView {
    let (task, way) = (choice.task, choice.way.get_untracked());
    if refusal.fields.contains_key("branch")
        || ["pull-request-merged", "pull-request-closed", "branch-gone"]
            .contains(&refusal.code.as_str())
    {
        browser::focus_soon("#branch");
        return view! {
            <Field control="branch" label=t!("Branch name")>
                <InlineForm on_submit=move || choice.keep(way, false)>
                    <TextInput id="branch" text=choice.branch kind=InputKind::Code />
                    <Button icon=lu::LuGitBranch label=t!("Try again") />
                </InlineForm>
            </Field>
        }
        .into_any();
    }
    let has_failed_check = refusal.code == "keep-check-failed";
    let is_behind_branch = refusal.code == "branch-conflict";
    let can_sync = is_behind_branch
        || (matches!(way, KeepAs::Files | KeepAs::Commit)
            && (has_failed_check || refusal.code == "keep-conflict"));
    let can_insist =
        has_failed_check || ["keep-protected", "project-busy"].contains(&refusal.code.as_str());
    let output: String = refusal.fields.into_values().collect();
    let sync = move || {
        let follow_up = FollowUp {
            sync: !is_behind_branch,
            ..FollowUp::default()
        };
        task.run(api::continue_run(&choice.id.read_value(), &follow_up), drop);
    };
    view! {
        <Output text=output />
        <Actions>
            {can_sync
                .then(|| {
                    view! {
                        <Button
                            icon=lu::LuRefreshCw
                            label=t!("Bring the run up to date")
                            on_click=sync
                        />
                    }
                })}
            {can_insist
                .then(|| {
                    view! {
                        <Button
                            icon=lu::LuTriangleAlert
                            label=t!("Keep it anyway")
                            on_click=move || choice.keep(way, true)
                        />
                    }
                })}
        </Actions>
    }
    .into_any()
}
