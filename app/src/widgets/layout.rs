//! Components that arrange others.

use leptos::{html::Details, prelude::*};
use web_sys::Event;

use super::{Icon, Prose, Symbol};
use crate::{browser, title::PageTitle};

const LONGEST_GIST: usize = 200;

/// A page's title, in its tab too. Its children are the page's actions.
#[component]
pub fn PageHeader(
    title: String,
    #[prop(optional)] lead: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let name = title.clone();
    view! {
        <header class="page-header">
            <div>
                <h1>{title}</h1>
                <PageTitle name />
                <p class="lead">
                    <Prose text=lead />
                </p>
            </div>
            <div class="actions" data-commands="">
                {children.map(|children| children())}
            </div>
        </header>
    }
}

#[component]
pub fn Section(title: String, children: Children) -> impl IntoView {
    view! {
        <section class="section">
            <h2>{title}</h2>
            {children()}
        </section>
    }
}

/// Buttons side by side.
#[component]
pub fn Actions(children: Children) -> impl IntoView {
    view! { <div class="actions">{children()}</div> }
}

#[component]
pub fn Chips(children: Children) -> impl IntoView {
    view! { <div class="chips">{children()}</div> }
}

#[component]
pub fn Rows(children: Children) -> impl IntoView {
    view! { <ul class="rows">{children()}</ul> }
}

/// A line of a list: what it is, with actions beside and its children below.
#[component]
pub fn Row(
    title: AnyView,
    #[prop(optional)] actions: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    view! {
        <li class="row">
            <div class="row-main">{title}</div>
            <div class="actions">{actions}</div>
            <div class="row-details">{children()}</div>
        </li>
    }
}

/// Names and values.
#[component]
pub fn Facts(children: Children) -> impl IntoView {
    view! { <dl class="facts">{children()}</dl> }
}

#[component]
pub fn Fact(name: String, children: Children) -> impl IntoView {
    view! {
        <div>
            <dt>{name}</dt>
            <dd>{children()}</dd>
        </div>
    }
}

/// What is rarely needed. Only the user closes it.
#[component]
pub fn Fold(
    title: String,
    /// What is set within, in a few words.
    #[prop(optional, into)]
    gist: Signal<String>,
    #[prop(optional, into)] opens_when: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let fold = NodeRef::<Details>::new();
    Effect::new(move || {
        if let Some(fold) = fold.get().filter(|_| opens_when.get()) {
            fold.set_open(true);
        }
    });
    view! {
        <details class="fold" node_ref=fold open=opens_when.get_untracked()>
            <summary>{title}<span class="note">{gist}</span></summary>
            <div class="fold-content">{children()}</div>
        </details>
    }
}

/// One line that opens: a title, the start of a text, and marks.
#[component]
pub fn FoldedLine(
    symbol: Symbol,
    title: String,
    #[prop(into)] gist: String,
    #[prop(optional)] marks: Option<AnyView>,
    #[prop(optional)] is_open: bool,
    children: Children,
) -> impl IntoView {
    let first_line = gist.trim_start().lines().next().unwrap_or_default();
    let gist: String = first_line.chars().take(LONGEST_GIST).collect();
    view! {
        <details class="entry folded" open=is_open>
            <summary>
                <Icon symbol />
                <strong>{title}</strong>
                <code>{gist}</code>
                {marks}
            </summary>
            {children()}
        </details>
    }
}

/// More buttons under an arrow. It closes at the next click anywhere else, and at Escape.
#[component]
pub fn Menu(name: String, #[prop(optional)] shows_name: bool, children: Children) -> impl IntoView {
    let menu = NodeRef::<Details>::new();
    let close = move || _ = menu.get_untracked().map(|menu| menu.set_open(false));
    browser::listen("click", move |click: Event| {
        if browser::around_target(&click, ".menu > summary").is_none() {
            close();
        }
    });
    browser::listen("keyup", move |key: leptos::ev::KeyboardEvent| {
        if key.key() == "Escape" {
            close();
        }
    });
    view! {
        <details class="menu" node_ref=menu>
            <summary
                class=if shows_name { "button" } else { "button primary" }
                aria-label=name.clone()
                title=name.clone()
            >
                {shows_name.then(|| name.clone())}
                <Icon symbol=icondata_lu::LuChevronDown />
            </summary>
            <div>{children()}</div>
        </details>
    }
}
