//! Trying a run's work before keeping it: its preview, the user's editor, and the agent's own interface.

use goalpost_model::{
    copy::Review,
    preview::{Preview, PreviewState},
    run::Run,
    share::segment,
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::recheck::{RecheckButton, can_recheck};
use crate::{
    api::{self, Common, Task},
    widgets::{
        Actions, Button, ButtonStyle, Callout, Code, CopyButton, Icon, Note, Output, TaskError,
        Tone,
    },
};

#[component]
pub fn ByHand(run: Memo<Run>) -> impl IntoView {
    let id = StoredValue::new(run.read_untracked().id.clone());
    let loaded = api::load_later(move || Some(api::dev_server(&id.read_value())));
    let preview = Memo::new(move |_| loaded.get().unwrap_or_default());
    let is_pending = Memo::new(move |_| {
        let run = run.read();
        (run.status.is_final() && run.review == Some(Review::Pending)) || run.is_failed_task()
    });
    let (previewing, opening) = (Task::new(), Task::new());
    let folder = RwSignal::new(None);
    let open = move || {
        opening.run(api::open_for_editor(&id.read_value()), move |opened| {
            folder.set(Some(opened.folder));
        });
    };
    let agents = Common::get().agents;
    let can_take_over = move || {
        let mut agents = agents.get().into_iter().flatten();
        run.read().task_counts.is_none()
            && agents.any(|agent| agent.name == run.read().agent && agent.can_be_taken_over)
    };
    let is_outdated = move || {
        run.with(|run| {
            can_recheck(run)
                && run
                    .evidence
                    .as_ref()
                    .is_some_and(|evidence| evidence.is_outdated)
        })
    };
    let failure = move || {
        let Preview { error, output, .. } = preview.get();
        let text = error.filter(|_| previewing.error.read().is_none() && !previewing.busy.get());
        let output = previewing
            .fault_of("output")
            .or(output.filter(|_| text.is_some()));
        view! {
            {text.map(|text| view! { <Callout tone=Tone::Warning text /> })}
            <TaskError task=previewing />
            <Output text=output.unwrap_or_default() />
        }
    };
    view! {
        <Show when=move || is_pending.get() || preview.read().url.is_some()>
            <section class="decision by-hand" aria-label=t!("Try it by hand")>
                <div class="actions" data-commands="">
                    <PreviewButtons id preview task=previewing />
                    <Show when=move || is_pending.get()>
                        <Button
                            icon=lu::LuFolderOpen
                            label=t!("Open in an editor")
                            kind=ButtonStyle::Quiet
                            is_busy=opening.busy
                            on_click=open
                        />
                        <Show when=can_take_over>
                            <CopyButton
                                icon=lu::LuTerminal
                                label=t!("Copy the takeover command")
                                text=format!("goalpost runs takeover {}", id.read_value())
                            />
                        </Show>
                    </Show>
                </div>
                {failure}
                <TaskError task=opening />
                {move || {
                    folder
                        .get()
                        .filter(|_| is_pending.get())
                        .map(|folder| view! { <EditorFolder folder /> })
                }}
                <Show when=is_outdated>
                    <RecheckButton id=id.get_value() allow_old_failures=false />
                </Show>
            </section>
        </Show>
    }
}

#[component]
fn PreviewButtons(id: StoredValue<String>, preview: Memo<Preview>, task: Task) -> impl IntoView {
    let stopping = Task::new();
    let is_starting = move || task.busy.get() || preview.read().state == PreviewState::Starting;
    let start = move || {
        view! {
            <Button
                icon=lu::LuAppWindow
                label=t!("Preview")
                kind=ButtonStyle::Quiet
                is_busy=is_starting
                on_click=move || task.run(api::switch_dev_server(&id.read_value(), true), drop)
            />
        }
    };
    view! {
        <Show when=move || preview.read().state == PreviewState::Ready fallback=start>
            <a class="button" href=move || preview.get().url target="_blank" rel="noreferrer">
                <Icon symbol=lu::LuAppWindow />
                {t!("Open the preview")}
            </a>
        </Show>
        <Show when=move || preview.read().url.is_some()>
            <Button
                icon=lu::LuCircleStop
                label=t!("Stop the preview")
                kind=ButtonStyle::Quiet
                is_busy=stopping.busy
                on_click=move || stopping.run(api::switch_dev_server(&id.read_value(), false), drop)
            />
        </Show>
    }
}

#[component]
fn EditorFolder(folder: String) -> impl IntoView {
    let shown = folder.clone();
    let address = format!("vscode://file{}", segment(&folder).replace("%2F", "/"));
    view! {
        <Callout text=t!(
            "What you save in this folder becomes part of the run, and is checked before it is kept."
        )>
            <Code text=shown />
            <Actions>
                <CopyButton icon=lu::LuCopy label=t!("Copy the path") text=folder />
                <a class="button quiet" href=address rel="external">
                    <Icon symbol=lu::LuCode />
                    "VS Code"
                </a>
            </Actions>
            <Note text=t!(
                "Your editor is outside the boundary, so read what the agent wrote before you run it there."
            ) />
        </Callout>
    }
}
