//! Gives a run's goal to another agent, and lists the runs that share it.

use goalpost_model::{copy::SecondOpinion, run::Run};
use icondata_lu as lu;
use leptos::prelude::*;
use leptos_router::{NavigateOptions, hooks::use_navigate};

use crate::{
    api::{self, Task},
    widgets::{self, Button, all, run_list, status},
};

pub fn second_opinion(run: &Run) -> AnyView {
    if status::is_damaged(run) {
        return ().into_any();
    }
    let id = StoredValue::new(run.id.clone());
    let own_agent = run.agent.clone();
    let task = Task::new();
    let navigate = use_navigate();
    let open = Callback::new(move |id: String| {
        navigate(&run_list::address(&id), NavigateOptions::default());
    });
    let agents = api::load(|| Some(api::agents()));
    let buttons = widgets::dynamic(move || {
        let installed = agents
            .get()
            .into_iter()
            .flatten()
            .filter(|agent| agent.path.is_some());
        let others: Vec<_> = installed.filter(|agent| agent.name != own_agent).collect();
        if others.is_empty() {
            return widgets::note(&t!("No other agent is installed."));
        }
        widgets::actions(all(others.into_iter().map(|agent| {
            let opinion = SecondOpinion { agent: agent.name };
            Button::new(lu::LuPlay, agent.label).on_click(move || {
                task.run(
                    api::second_opinion(&id.read_value(), &opinion),
                    move |run| open.run(run.id),
                );
            })
        })))
    });
    let sibling = |id: &String| {
        widgets::link_button("chip", lu::LuArrowRight, id.clone(), run_list::address(id))
    };
    let has_siblings = !run.siblings.is_empty();
    view! {
        <details class="fold" open=has_siblings>
            <summary>{t!("Second opinion")}</summary>
            <div class="fold-content section">
                {has_siblings.then(|| view! { <div class="chips">{all(run.siblings.iter().map(sibling))}</div> })}
                {widgets::note(&t!("Another agent gets the same goal, in a copy that starts where this run did."))}
                {buttons}
                {task.error_view()}
            </div>
        </details>
    }
    .into_any()
}
