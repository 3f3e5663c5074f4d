//! Badges, callouts, and the empty, loading and error states.

use goalpost_model::{
    ApiError,
    requirement::{AGENT, CLI, SKILL},
};
use icondata_lu as lu;
use leptos::{html::Div, prelude::*};

use super::{
    icons::{Icon, icon},
    layout::{note, prose},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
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

pub fn badge(tone: Tone, symbol: Option<Icon>, text: String) -> AnyView {
    view! { <span class="badge" data-tone=tone.name()>{symbol.map(icon)}{text}</span> }.into_any()
}

pub fn callout(tone: Tone, text: &str) -> AnyView {
    let symbol = match tone {
        Tone::Good => lu::LuCircleCheck,
        Tone::Warning | Tone::Bad => lu::LuTriangleAlert,
        Tone::Neutral | Tone::Accent => lu::LuInfo,
    };
    view! { <div class="callout" data-tone=tone.name()>{icon(symbol)}<div><p>{prose(text)}</p></div></div> }.into_any()
}

pub fn refusal(error: &ApiError) -> AnyView {
    draw_refusal(error, NodeRef::new())
}

/// For the answer to a click, which may come below the edge of the window.
pub fn refusal_in_sight(error: &ApiError) -> AnyView {
    let place = NodeRef::<Div>::new();
    place.on_load(|place| crate::browser::reveal(&place));
    draw_refusal(error, place)
}

fn draw_refusal(error: &ApiError, place: NodeRef<Div>) -> AnyView {
    let hint = error.hint.as_deref().map(note);
    view! {
        <div class="callout" data-tone="bad" role="alert" node_ref=place>
            {icon(lu::LuCircleAlert)}
            <div><p>{prose(&error.message)}</p>{hint}</div>
        </div>
    }
    .into_any()
}

pub fn empty(symbol: Icon, title: String, next_step: &str) -> AnyView {
    view! { <div class="empty">{icon(symbol)}<strong>{title}</strong>{note(next_step)}</div> }
        .into_any()
}

pub fn loading() -> AnyView {
    view! { <div class="loading" role="status" aria-label=t!("Loading")><span></span><span></span><span></span></div> }
        .into_any()
}

/// A requirement's name, and what kind of thing it is.
pub fn requirement_title(kind: &str, name: &str) -> AnyView {
    let (name, kind) = match kind {
        AGENT if name == "any" => (t!("Any agent"), None),
        AGENT => (name.to_owned(), Some(t!("Agent"))),
        SKILL => (name.to_owned(), Some(t!("Skill"))),
        CLI => (name.to_owned(), Some(t!("Program"))),
        other => (name.to_owned(), Some(other.to_owned())),
    };
    view! { <strong>{name}</strong>{kind.map(|kind| view! { <span class="note">{kind}</span> })} }
        .into_any()
}
