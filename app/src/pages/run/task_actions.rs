//! What can be done with a task, so that its plan goes on. The reply box continues it.

use goalpost_model::{
    plan::{Stage, TaskEdit},
    run::Run,
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Call, Done, Task},
    navigation::Navigation,
    route::{Tab, run_address},
    widgets::{
        Actions, Button, ButtonStyle, ConfirmButton, Dialog, InputKind, LinkButton, TaskError,
        TextField,
    },
};

#[component]
pub fn TaskActions(run: Run) -> impl IntoView {
    let further = another_attempt(&run);
    let own = run.task?;
    let code = run.reason_code.unwrap_or_default();
    let can_change = run.status.is_final() || code == "scheduled";
    let is_merged = own.stage == Stage::Merged;
    let can_accept =
        own.stage == Stage::Open && ["doubtful", "tests-changed"].contains(&code.as_str());
    let (id, plan) = (
        StoredValue::new(run.id),
        StoredValue::new(run_address(&own.plan)),
    );
    let (task, navigation, is_editing) = (Task::new(), Navigation::get(), RwSignal::new(false));
    let send = move |call: Call<Done>| {
        let plan = plan.get_value();
        task.run_to_the_end(call, move |_| navigation.go(&plan));
    };

    let accept = can_accept.then(|| {
        view! {
            <Button
                icon=lu::LuCheck
                label=t!("Accept it as it is")
                on_click=move || send(api::accept_task(&id.read_value()))
            />
        }
    });
    let edit = (can_change && !(is_merged && own.checks.is_empty())).then(|| {
        view! { <Button icon=lu::LuPencil label=t!("Edit") on_click=move || is_editing.set(true) /> }
    });
    let skip = (can_change && !is_merged && own.stage != Stage::Skipped).then(|| {
        view! {
            <ConfirmButton
                icon=lu::LuSkipForward
                label=t!("Skip")
                question=t!("Skip this task?")
                on_confirm=move || send(api::skip_task(&id.read_value()))
            >
                <p>{t!("The plan goes on without its work, and so do the tasks that need it.")}</p>
            </ConfirmButton>
        }
    });
    let checks = RwSignal::new(own.checks.join("\n"));
    let earlier = StoredValue::new(own.checks);
    let request =
        api::load_later(move || is_editing.get().then(|| api::run_request(&id.read_value())));
    let goal = RwSignal::new(String::new());
    Effect::new(move || {
        _ = request
            .get()
            .map(|request| goal.set(request.goal.unwrap_or_default()));
    });
    let save = move || {
        let typed: Vec<String> = checks.get_untracked().lines().map(str::to_owned).collect();
        let edit = TaskEdit {
            goal: (!is_merged).then(|| goal.get_untracked()),
            // Left as they were, they give way to any that the new goal names.
            checks: (is_merged || typed != *earlier.read_value()).then_some(typed),
        };
        send(api::edit_task(&id.read_value(), &edit));
    };
    Some(view! {
        <Actions>
            <LinkButton
                icon=lu::LuArrowLeft
                label=t!("The plan of task %{id}", id = own.id)
                address=plan.get_value()
            />
            {accept}
            {further}
            {edit}
            {skip}
        </Actions>
        <Show when=move || is_editing.get() fallback=move || view! { <TaskError task /> }>
            <Dialog title=t!("Edit the task") on_close=move || is_editing.set(false)>
                <Show when=move || !is_merged>
                    <TextField
                        id="task-goal"
                        label=t!("Goal")
                        text=goal
                        kind=InputKind::Paragraphs
                    />
                </Show>
                <TextField
                    id="task-checks"
                    label=t!("Done when")
                    text=checks
                    kind=InputKind::Script
                    hint=t!("One command on each line.")
                />
                <TaskError task />
                <Actions>
                    <Button
                        icon=lu::LuPlay
                        label=t!("Save and go on")
                        kind=ButtonStyle::Primary
                        is_busy=task.busy
                        on_click=save
                    />
                </Actions>
            </Dialog>
        </Show>
    })
}

fn another_attempt(run: &Run) -> Option<impl IntoView + use<>> {
    let address = Tab::Compare.address(&run.id);
    run.is_failed_task()
        .then(|| view! { <LinkButton icon=lu::LuRotateCw label=t!("Another attempt") address /> })
}
