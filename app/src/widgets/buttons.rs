//! Buttons, and links that look like them.

use std::time::Duration;

use icondata_lu as lu;
use leptos::{ev::MouseEvent, prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;

use super::{Icon, Prose, Symbol};
use crate::browser;

const RESULT_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Default)]
pub enum ButtonStyle {
    #[default]
    Plain,
    Primary,
    Quiet,
    /// It destroys something.
    Danger,
    Chip,
}

impl ButtonStyle {
    fn class(self) -> &'static str {
        match self {
            Self::Plain => "button",
            Self::Primary => "button primary",
            Self::Quiet => "button quiet",
            Self::Danger => "button danger",
            Self::Chip => "chip",
        }
    }
}

/// Without `on_click`, it submits its form.
#[component]
pub fn Button(
    icon: Symbol,
    #[prop(into)] label: Signal<String>,
    #[prop(optional)] kind: ButtonStyle,
    #[prop(optional, into)] is_busy: Signal<bool>,
    /// The label is then only read out, and shown under the pointer.
    #[prop(optional)]
    is_icon_only: bool,
    /// For a button that opens a panel.
    #[prop(optional, into)]
    is_expanded: Option<Signal<bool>>,
    #[prop(optional, into)] on_click: Option<Callback<()>>,
) -> impl IntoView {
    let click = move |click: MouseEvent| {
        // By the second half of a double click, another button may be under the pointer.
        if click.detail() > 1 {
            click.prevent_default();
        } else if let Some(on_click) = on_click {
            on_click.run(());
        }
    };
    let busy = Memo::new(move |_| is_busy.get().then_some("true"));
    let expanded = Memo::new(move |_| {
        is_expanded.map(|is_expanded| if is_expanded.get() { "true" } else { "false" })
    });
    view! {
        <button
            type=if on_click.is_some() { "button" } else { "submit" }
            class=kind.class()
            title=is_icon_only.then(|| label.get_untracked())
            aria-busy=busy
            aria-expanded=expanded
            on:click=click
        >
            {move || {
                view! { <Icon symbol=busy.get().map_or(icon, |_| lu::LuLoaderCircle) /> }
            }}
            <span class=if is_icon_only {
                "visually-hidden"
            } else {
                "button-label"
            }>{move || view! { <Prose text=label.get() /> }}</span>
        </button>
    }
}

#[component]
pub fn LinkButton(
    icon: Symbol,
    label: String,
    #[prop(into)] address: Signal<String>,
    #[prop(optional)] kind: ButtonStyle,
) -> impl IntoView {
    view! {
        <a class=kind.class() href=address>
            <Icon symbol=icon />
            {label}
        </a>
    }
}

#[component]
pub fn CopyButton(
    icon: Symbol,
    label: String,
    #[prop(into)] text: Signal<String>,
) -> impl IntoView {
    let result = RwSignal::new(String::new());
    let copy = move || {
        let clipboard = window().navigator().clipboard();
        // A browser has none on a page that it does not trust.
        let writing =
            (!clipboard.is_undefined()).then(|| clipboard.write_text(&text.get_untracked()));
        spawn_local(async move {
            let was_copied = match writing {
                Some(writing) => JsFuture::from(writing).await.is_ok(),
                None => false,
            };
            result.try_set(if was_copied {
                t!("Copied")
            } else {
                t!("The browser refused to copy")
            });
            browser::after(RESULT_TIME, move || _ = result.try_set(String::new()));
        });
    };
    let label = move || {
        Some(result.get())
            .filter(|result| !result.is_empty())
            .unwrap_or_else(|| label.clone())
    };
    view! {
        <span aria-live="polite">
            <Button icon label kind=ButtonStyle::Quiet on_click=copy />
        </span>
    }
}
