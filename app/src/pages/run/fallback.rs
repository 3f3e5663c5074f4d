//! What gets a run going again that waits, or whose agent cannot go on.

use goalpost_model::{
    agent::Agent,
    inbox::Shelf,
    run::{FollowUp, Run, Status},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Common, Task},
    widgets::{Actions, Button, TaskError},
};

/// Those with which another agent may do better.
const AGENTS_REASONS: [&str; 5] = [
    "rate-limited",
    "provider-unavailable",
    "out-of-credit",
    "not-signed-in",
    "agent-missing",
];

#[component]
pub fn Fallbacks(run: Run) -> impl IntoView {
    let is_agents_fault = AGENTS_REASONS.contains(&run.reason_code.as_deref().unwrap_or_default());
    let can_be_handed_over = is_agents_fault && !run.is_decided();
    let waits_for_time = run.shelf == Shelf::Scheduled && run.waiting_until.is_some();
    if !can_be_handed_over && !waits_for_time {
        return None;
    }
    let (id, task, status) = (StoredValue::new(run.id), Task::new(), run.status);
    let retry = waits_for_time.then(|| {
        let label = if status == Status::Waiting {
            t!("Try now")
        } else {
            t!("Start now")
        };
        let retry = move || task.run(api::retry_run(&id.read_value(), None), drop);
        view! { <Button icon=lu::LuPlay label is_busy=task.busy on_click=retry /> }
    });
    let hand_over = move |agent: Agent| {
        let label = t!("Hand over to %{name}", name = agent.label);
        let on_click = move || {
            let agent = Some(agent.name.clone());
            let call = if status.is_final() {
                api::continue_run(
                    &id.read_value(),
                    &FollowUp {
                        agent,
                        ..FollowUp::default()
                    },
                )
            } else {
                api::retry_run(&id.read_value(), agent)
            };
            task.run(call, drop);
        };
        view! { <Button icon=lu::LuArrowRightLeft label on_click /> }
    };
    let agents = Common::get().agents;
    let others = move || {
        let mut agents = agents
            .get()
            .filter(|_| can_be_handed_over)
            .unwrap_or_default();
        agents.retain(|agent| agent.path.is_some() && agent.name != run.agent);
        agents.into_iter().map(hand_over).collect_view()
    };
    Some(view! {
        <Actions>{retry} {others}</Actions>
        <TaskError task />
    })
}
