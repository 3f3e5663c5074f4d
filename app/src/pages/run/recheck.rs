//! Has the checks judge an ended run again, which costs no token.

use goalpost_model::run::{Recheck, Run};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    widgets::{Actions, Button, TaskError},
};

pub fn can_recheck(run: &Run) -> bool {
    run.status.is_final()
        && !run.is_decided()
        && !run.is_merged_task()
        && run
            .evidence
            .as_ref()
            .is_some_and(|evidence| evidence.has_judged_work() || evidence.is_outdated)
}

#[component]
pub fn RecheckButton(id: String, allow_old_failures: bool) -> impl IntoView {
    let task = Task::new();
    let recheck = move || task.run(api::recheck_run(&id, Recheck { allow_old_failures }), drop);
    let (icon, label) = if allow_old_failures {
        (lu::LuCheck, t!("These failed before: accept"))
    } else {
        (lu::LuFlaskConical, t!("Check again"))
    };
    view! {
        <Actions>
            <Button icon label is_busy=task.busy on_click=recheck />
        </Actions>
        <TaskError task />
    }
}
