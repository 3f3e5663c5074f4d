//! Buttons.

use std::time::Duration;

use icondata_lu as lu;
use leptos::{ev::MouseEvent, prelude::*};

use super::{
    icons::{Icon, icon},
    layout::dynamic,
};

#[derive(Clone)]
pub struct Button {
    label: String,
    symbol: Icon,
    class: &'static str,
    busy: Option<RwSignal<bool>>,
    /// What it says when a second click is needed.
    question: Option<String>,
}

impl Button {
    pub fn new(symbol: Icon, label: String) -> Self {
        Self {
            label,
            symbol,
            class: "button",
            busy: None,
            question: None,
        }
    }

    pub fn primary(self) -> Self {
        Self {
            class: "button primary",
            ..self
        }
    }

    pub fn quiet(self) -> Self {
        Self {
            class: "button quiet",
            ..self
        }
    }

    /// It shows that it is busy while the task is.
    pub fn busy_with(self, task: impl Into<RwSignal<bool>>) -> Self {
        Self {
            busy: Some(task.into()),
            ..self
        }
    }

    pub fn asking(self, question: String) -> Self {
        Self {
            question: Some(question),
            ..self
        }
    }

    pub fn on_click(self, act: impl Fn() + 'static) -> AnyView {
        self.draw("button", Box::new(act))
    }

    pub fn submitting(self) -> AnyView {
        self.draw("submit", Box::new(|| {}))
    }

    fn draw(self, kind: &'static str, act: Box<dyn Fn()>) -> AnyView {
        let Self {
            label,
            symbol,
            class,
            busy,
            question,
        } = self;
        let (is_asking, must_ask) = (RwSignal::new(false), question.is_some());
        let is_busy = move || busy.is_some_and(|busy| busy.get());
        let click = move |click: MouseEvent| {
            // The second half of a double click is no answer to the question.
            if must_ask && click.detail() > 1 {
                return;
            }
            let asks_now = must_ask && !is_asking.get_untracked();
            is_asking.set(asks_now);
            if !asks_now {
                act();
            }
        };
        view! {
            <button
                type=kind
                class=class
                data-asking=move || is_asking.get()
                aria-busy=move || is_busy().then_some("true")
                on:click=click
                on:blur=move |_| _ = is_asking.try_set(false)
            >
                {dynamic(move || icon(if is_busy() { lu::LuLoaderCircle } else { symbol }))}
                {move || question.clone().filter(|_| is_asking.get()).unwrap_or_else(|| label.clone())}
            </button>
        }
        .into_any()
    }
}

pub fn link_button(class: &'static str, symbol: Icon, label: String, address: String) -> AnyView {
    view! { <a class=class href=address>{icon(symbol)}{label}</a> }.into_any()
}

pub fn copy_button(symbol: Icon, label: String, text: impl Fn() -> String + 'static) -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        let _ = window().navigator().clipboard().write_text(&text());
        copied.set(true);
        set_timeout(move || _ = copied.try_set(false), Duration::from_secs(2));
    };
    view! {
        <button type="button" class="button quiet" aria-live="polite" on:click=copy>
            {dynamic(move || icon(if copied.get() { lu::LuCheck } else { symbol }))}
            {move || if copied.get() { t!("Copied") } else { label.clone() }}
        </button>
    }
    .into_any()
}
