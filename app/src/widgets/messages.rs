//! Badges, callouts, and the empty, loading and error states.

use goalpost_model::ApiError;
use icondata_lu as lu;
use leptos::{html::Div, prelude::*};

use super::{Icon, Note, Prose, Symbol};
use crate::{api::Task, browser};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Neutral,
    Accent,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Accent => "accent",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
        }
    }
}

#[component]
pub fn Badge(
    #[prop(optional)] tone: Tone,
    #[prop(optional)] icon: Option<Symbol>,
    #[prop(into)] text: String,
) -> impl IntoView {
    view! {
        <span class="badge" data-tone=tone.name()>
            {icon.map(|symbol| view! { <Icon symbol /> })}
            {text}
        </span>
    }
}

/// Its children stand below its text.
#[component]
pub fn Callout(
    #[prop(optional)] tone: Tone,
    #[prop(into)] text: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let symbol = match tone {
        Tone::Good => lu::LuCircleCheck,
        Tone::Warning | Tone::Bad => lu::LuTriangleAlert,
        Tone::Neutral | Tone::Accent => lu::LuInfo,
    };
    view! {
        <div class="callout" data-tone=tone.name()>
            <Icon symbol />
            <div>
                <p>
                    <Prose text />
                </p>
                {children.map(|children| children())}
            </div>
        </div>
    }
}

#[component]
pub fn Refusal(
    error: ApiError,
    /// For the answer to a click, which may come below the edge of the window.
    #[prop(optional)]
    comes_into_sight: bool,
) -> impl IntoView {
    let place = NodeRef::<Div>::new();
    if comes_into_sight {
        Effect::new(move || _ = place.get().map(|place| browser::reveal(&place)));
    }
    view! {
        <div class="callout" data-tone="bad" role="alert" node_ref=place>
            <Icon symbol=lu::LuCircleAlert />
            <div>
                <p>
                    <Prose text=error.message />
                </p>
                <Note text=error.hint.unwrap_or_default() />
            </div>
        </div>
    }
}

/// Why a task has failed, if it has.
#[component]
pub fn TaskError(task: Task) -> impl IntoView {
    move || {
        task.error
            .get()
            .map(|error| view! { <Refusal error comes_into_sight=true /> })
    }
}

#[component]
pub fn Empty(icon: Symbol, title: String, #[prop(optional)] next_step: String) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon symbol=icon />
            <strong>{title}</strong>
            <Note text=next_step />
        </div>
    }
}

#[component]
pub fn Loading() -> impl IntoView {
    view! {
        <div class="loading" role="status" aria-label=t!("Loading")>
            <span></span>
            <span></span>
            <span></span>
        </div>
    }
}
