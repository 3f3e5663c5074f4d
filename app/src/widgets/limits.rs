//! The boxes for a run's limits.

use goalpost_model::{
    limit_text::{Limit, TypedLimits, read_limits},
    limits::Limits,
};
use leptos::prelude::*;

use super::{Binding, Fold, Note, TextField};
use crate::{api::Task, language::translate};

#[component]
pub fn LimitFields(
    typed: Binding<TypedLimits>,
    /// What holds where a box is left empty.
    #[prop(into)]
    usual: Signal<Limits>,
    /// The task that sends them, and may be refused for one.
    task: Task,
    #[prop(optional)] hint: String,
    #[prop(optional, into)] opens_when: Signal<bool>,
) -> impl IntoView {
    let error_of = move |limit: Limit| {
        let (_, faults) = read_limits(&typed.get());
        let own = faults.iter().find(|(other, _)| *other == limit);
        own.map(|(_, fault)| translate(fault))
            .or_else(|| task.fault_of(limit.name()))
    };
    let field = move |limit: Limit| {
        let text = Binding::new(
            move || typed.get()[limit as usize].clone(),
            move |text| typed.update(|typed| typed[limit as usize] = text),
        );
        let placeholder = Memo::new(move |_| match limit.text_in(usual.get().into()) {
            text if text.is_empty() => t!("None"),
            text => text,
        });
        let error = Memo::new(move |_| error_of(limit).unwrap_or_default());
        view! { <TextField id=limit.name() label=translate(&limit.label()) text placeholder error /> }
    };
    let gist = Memo::new(move |_| {
        let limits = usual.get().with(read_limits(&typed.get()).0);
        let minutes = limits.timeout_seconds.div_ceil(60);
        let cost = limits.max_cost_usd.map(|cost| format!(" · ${cost}"));
        t!(
            "Rounds: %{rounds} · %{minutes} min",
            rounds = limits.max_rounds,
            minutes
        ) + &cost.unwrap_or_default()
    });
    let needs_attention = Memo::new(move |_| {
        opens_when.get()
            || Limit::ALL
                .into_iter()
                .any(|limit| error_of(limit).is_some())
    });
    view! {
        <Fold title=t!("Limits") gist opens_when=needs_attention>
            <Note text=hint />
            <div class="limits">{Vec::from(Limit::ALL.map(field))}</div>
        </Fold>
    }
}
