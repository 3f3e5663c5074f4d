//! Who else makes an attempt at the goal.

use goalpost_model::{
    agent::Agent,
    attempts::{Contender, MOST_ATTEMPTS, Ranking},
};
use icondata_lu as lu;
use leptos::prelude::*;

use super::{state::State, usual::admitted};
use crate::{
    language::translate,
    names::Names,
    widgets::{Binding, Button, ButtonStyle, Chips, FieldError, Fold, Note, TextInput},
};

/// All but the first. A link may only count the attempts, and here each has a line.
fn further_contenders(state: State) -> Vec<Contender> {
    let answers = state.answers.read();
    let first = Contender {
        agent: state.agent_name.get(),
        model: answers.model.clone(),
    };
    let named: Vec<Contender> = [first]
        .into_iter()
        .chain(answers.contenders.clone())
        .collect();
    let count = answers
        .attempts
        .map_or(0, |count| count.min(MOST_ATTEMPTS) as usize)
        .max(named.len());
    named.into_iter().cycle().take(count).skip(1).collect()
}

#[component]
pub fn AttemptFields(state: State) -> impl IntoView {
    let names = Names::new();
    let others = Memo::new(move |_| further_contenders(state));
    let edit = move |change: &dyn Fn(&mut Vec<Contender>)| {
        let mut contenders = others.get_untracked();
        change(&mut contenders);
        state.edit(|answers| (answers.contenders, answers.attempts) = (contenders, None));
    };
    let agents = Memo::new(move |_| {
        others
            .read()
            .iter()
            .map(|other| other.agent.clone())
            .collect::<Vec<_>>()
    });
    let line = move |(place, agent): (usize, String)| {
        let model = Binding::new(
            move || {
                others
                    .read()
                    .get(place)
                    .and_then(|other| other.model.clone())
                    .unwrap_or_default()
            },
            move |typed: String| {
                edit(&|all| {
                    all[place].model = Some(typed.clone()).filter(|typed| !typed.is_empty());
                });
            },
        );
        let name = names.agent(&if agent.is_empty() {
            state.agent_name.get()
        } else {
            agent
        });
        view! {
            <div class="contender">
                <span>{format!("{}. {name}", place + 2)}</span>
                <TextInput
                    id=format!("attempt-{place}")
                    text=model
                    name=t!("Model of attempt %{number}", number = place + 2)
                    placeholder=t!("Its own model")
                />
                <Button
                    icon=lu::LuX
                    label=t!("Remove")
                    kind=ButtonStyle::Quiet
                    is_icon_only=true
                    on_click=move || edit(&|all| drop(all.remove(place)))
                />
            </div>
        }
    };
    let offers = move || {
        let installed = admitted(&state.preset.read_value(), state.agents.get())
            .into_iter()
            .filter(|agent| agent.path.is_some());
        let offer = |agent: Agent| {
            let add = move || {
                edit(&|all| {
                    all.push(Contender {
                        agent: agent.name.clone(),
                        model: None,
                    });
                });
            };
            view! { <Button icon=lu::LuPlus label=agent.label kind=ButtonStyle::Chip on_click=add /> }
        };
        installed.map(offer).collect_view()
    };
    let gist = Memo::new(move |_| match agents.read().len() {
        0 => String::new(),
        count => translate(&Ranking::count(count + 1)),
    });
    let error = state.starting.error_of("attempts");
    view! {
        <Fold
            title=t!("Further attempts")
            gist
            opens_when=move || !(gist.get() + &error.get()).is_empty()
        >
            <div class="field">
                <Note text=t!(
                    "Each starts from the same files. Their new tests run on each other's work, and the best one is the result. In a plan, a task that fails goes to the next."
                ) />
                {move || agents.get().into_iter().enumerate().map(line).collect_view()}
                <Chips>{offers}</Chips>
                <div>
                    <FieldError error />
                </div>
            </div>
        </Fold>
    }
}
