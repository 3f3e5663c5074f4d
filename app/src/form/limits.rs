//! The limits, which every preset has.

use goalpost_model::limits::{Limits, RequestedLimits};
use leptos::prelude::*;

use super::state::State;
use crate::widgets::{self, Text, all};

pub fn limits(state: State) -> AnyView {
    let requested = Signal::derive(move || state.answers.read().limits);
    let set = Callback::new(move |limits| state.edit(|answers| answers.limits = limits));
    let usual = Memo::new(move |_| Limits::default().with(state.defaults().limits));
    let fields = widgets::dynamic(move || {
        let usual = usual.get();
        untrack(|| {
            all(Limit::ALL
                .map(|limit| limit.field(requested, set, usual, state.error_of(limit.name()))))
        })
    });
    let summary = widgets::text_of(move || {
        let limits = usual.get().with(requested.get());
        let cost = limits
            .max_cost_usd
            .map(|cost| format!(" · ${cost}"))
            .unwrap_or_default();
        t!(
            "Rounds: %{rounds} · %{minutes} min",
            rounds = limits.max_rounds,
            minutes = limits.timeout_seconds.div_ceil(60)
        ) + &cost
    });
    let has_error = widgets::flag(move || requested.get().unusable().next().is_some());
    view! {
        <details class="fold" open=move || state.has_errors() && has_error.get()>
            <summary>{t!("Limits")}<span class="note">{summary}</span></summary>
            <div class="fold-content limits">{fields}</div>
        </details>
    }
    .into_any()
}

#[derive(Clone, Copy)]
pub enum Limit {
    Rounds,
    Time,
    Cost,
    Silence,
    Check,
}

impl Limit {
    pub const ALL: [Self; 5] = [
        Self::Rounds,
        Self::Time,
        Self::Cost,
        Self::Silence,
        Self::Check,
    ];

    pub fn name(self) -> &'static str {
        [
            "maxRounds",
            "timeoutSeconds",
            "maxCostUsd",
            "silenceSeconds",
            "checkSeconds",
        ][self as usize]
    }

    fn label(self) -> String {
        match self {
            Self::Rounds => t!("Rounds"),
            Self::Time => t!("Time (minutes)"),
            Self::Cost => t!("Cost (USD)"),
            Self::Silence => t!("Silence (minutes)"),
            Self::Check => t!("Check (minutes)"),
        }
    }

    /// In the unit of its label.
    fn read(self, limits: RequestedLimits) -> Option<f64> {
        let minutes = |seconds: Option<u64>| {
            seconds.map(|seconds| f64::from(u32::try_from(seconds).unwrap_or(u32::MAX)) / 60.0)
        };
        match self {
            Self::Rounds => limits.max_rounds.map(f64::from),
            Self::Time => minutes(limits.timeout_seconds),
            Self::Cost => limits.max_cost_usd,
            Self::Silence => minutes(limits.silence_seconds),
            Self::Check => minutes(limits.check_seconds),
        }
    }

    /// What is no number counts as zero, which is refused.
    #[allow(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the casts saturate, and zero is refused"
    )]
    fn write(self, mut limits: RequestedLimits, typed: &str) -> RequestedLimits {
        let typed = typed.trim().trim_start_matches('$');
        let number = (!typed.is_empty()).then(|| {
            typed
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .unwrap_or(0.0)
        });
        let seconds = number.map(|minutes| (minutes * 60.0).round() as u64);
        match self {
            Self::Rounds => limits.max_rounds = number.map(|rounds| rounds as u32),
            Self::Time => limits.timeout_seconds = seconds,
            Self::Cost => limits.max_cost_usd = number,
            Self::Silence => limits.silence_seconds = seconds,
            Self::Check => limits.check_seconds = seconds,
        }
        limits
    }

    /// An input that shows `usual` while it is empty.
    pub fn field(
        self,
        requested: Signal<RequestedLimits>,
        set: Callback<RequestedLimits>,
        usual: Limits,
        error: Signal<String>,
    ) -> AnyView {
        let shown = move |limits| {
            self.read(limits)
                .map(|number| ((number * 10_000.0).round() / 10_000.0).to_string())
        };
        // The text stays as typed for as long as it means the present value.
        let typed = RwSignal::new(String::new());
        let value = widgets::text_of(move || {
            let limits = requested.get();
            if self.write(limits, &typed.read()) == limits {
                typed.get()
            } else {
                shown(limits).unwrap_or_default()
            }
        });
        let write = move |text: String| {
            set.run(self.write(requested.get_untracked(), &text));
            typed.set(text);
        };
        Text::new(self.name(), value, write)
            .placeholder(shown(usual.into()).unwrap_or_else(|| t!("None")))
            .error(error)
            .labelled(self.label(), None)
    }
}
