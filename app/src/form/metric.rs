//! The number that a run is to improve.

use goalpost_model::metric::{PRESET, Target};
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{Binding, Fold, InputKind, Segmented, TextField};

#[component]
pub fn MetricFields(state: State) -> impl IntoView {
    let is_larger = Memo::new(move |_| state.answers.read().maximize.is_some());
    // An empty command still remembers the direction.
    let set = move |is_larger: bool, command: String| {
        state.edit(|answers| {
            (answers.minimize, answers.maximize) = if is_larger {
                (None, Some(command))
            } else {
                (Some(command).filter(|command| !command.is_empty()), None)
            }
        });
    };
    let command = Binding::new(
        move || {
            state.answers.with(|answers| {
                answers
                    .maximize
                    .clone()
                    .or(answers.minimize.clone())
                    .unwrap_or_default()
            })
        },
        move |typed| set(is_larger.get_untracked(), typed),
    );
    let direction = Binding::new(
        move || if is_larger.get() { "larger" } else { "smaller" }.to_owned(),
        move |way: String| set(way == "larger", command.get_untracked()),
    );
    let target = Binding::new(
        move || match &state.answers.read().target {
            Some(Target::Typed(typed)) => typed.clone(),
            other => other.as_ref().map(Target::text).unwrap_or_default(),
        },
        move |typed: String| {
            state.edit(|answers| {
                answers.target = (!typed.is_empty()).then_some(Target::Typed(typed));
            });
        },
    );
    let [smaller_error, larger_error, target_error] =
        ["minimize", "maximize", "target"].map(|name| state.starting.error_of(name));
    let error = Memo::new(move |_| smaller_error.get() + &larger_error.get());
    let is_required = state.preset.read_value().summary.id == PRESET;
    let is_in_use =
        move || is_required || !(command.get() + &error.get() + &target_error.get()).is_empty();
    let gist = Memo::new(move |_| match direction.get().as_str() {
        _ if command.get().is_empty() => String::new(),
        "larger" => t!("Larger is better"),
        _ => t!("Smaller is better"),
    });
    view! {
        <Fold title=t!("A number to improve") gist opens_when=is_in_use>
            <div class="fields">
                <TextField
                    id="metric"
                    label=t!("Measured by")
                    text=command
                    kind=InputKind::Script
                    hint=t!(
                        "A command whose last line is the number. A round that is no better is taken back."
                    )
                    placeholder="python3 bench.py"
                    error
                    is_required
                />
                <div>
                    <Segmented
                        group="metric-direction"
                        name=t!("Direction")
                        options=vec![
                            ("smaller", t!("Smaller is better")),
                            ("larger", t!("Larger is better")),
                        ]
                        value=direction
                    />
                </div>
                <TextField
                    id="metric-target"
                    label=t!("Target")
                    text=target
                    hint=t!(
                        "A number, or a share of the start such as 50%. Without one, the run goes on while it gains."
                    )
                    error=target_error
                />
            </div>
        </Fold>
    }
}
