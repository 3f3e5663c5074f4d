//! What the boundary has refused a run, and the click that allows it.

use goalpost_model::{
    allowance::{AllowRequest, Allowance, Denial},
    run::Run,
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Task},
    widgets::{Actions, Binding, Button, Callout, Checkbox, Prose, TaskError, Tone, toggled},
};

#[component]
pub fn Denials(run: Run) -> impl IntoView {
    let can_go_on = run.status.is_final() && !run.is_decided();
    let mut offered = run.denied.clone();
    offered.retain(|denial| denial.can_allow && can_go_on);
    // Of several, one may be a secret that the agent merely came across.
    let only_one = offered.first().filter(|_| offered.len() == 1);
    let chosen = RwSignal::new(Vec::from_iter(only_one.map(|denial| denial.text.clone())));
    let (id, task, is_a_choice) = (run.id, Task::new(), offered.len() > 1);

    let row = move |denial: Denial| {
        let text = StoredValue::new(denial.text);
        let words = move || view! { <Prose text=text.get_value() /> };
        let checked = Binding::new(
            move || chosen.read().contains(&text.read_value()),
            move |is_on| {
                chosen.set(toggled(
                    chosen.get_untracked(),
                    text.get_value(),
                    is_on,
                    true,
                ));
            },
        );
        if is_a_choice && denial.can_allow {
            view! { <Checkbox checked>{words()}</Checkbox> }.into_any()
        } else {
            view! { <p>{words()}</p> }.into_any()
        }
    };
    let button = (!offered.is_empty()).then(|| {
        let allow = move || {
            let ticked = offered
                .iter()
                .filter(|denial| chosen.read_untracked().contains(&denial.text));
            let denied = ticked
                .map(|denial| Allowance {
                    kind: denial.kind,
                    what: denial.what.clone(),
                })
                .collect();
            task.run(api::allow_run(&id, &AllowRequest { denied }), drop);
        };
        view! {
            <Actions>
                <Button
                    icon=lu::LuShieldCheck
                    label=t!("Allow for this project, and go on")
                    is_busy=task.busy
                    on_click=allow
                />
            </Actions>
            <TaskError task />
        }
    });
    (!run.denied.is_empty()).then(|| {
        view! {
            <Callout tone=Tone::Warning text=t!("The boundary refused this run:")>
                <div class="denials">{run.denied.into_iter().map(row).collect_view()} {button}</div>
            </Callout>
        }
    })
}
