//! The plain parts that the other widgets are made of.

use leptos::prelude::*;

use super::icons::{Icon, icon};

/// A part that is drawn again when the signals it reads change.
pub fn dynamic(draw: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(draw: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        draw.into_any()
    }
    erased(Box::new(draw))
}

/// A part that is there while a condition holds.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    draw: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let holds = flag(condition);
    dynamic(move || holds.get().then(|| untrack(&draw)).into_any())
}

/// A condition that tells its readers only when it flips.
pub fn flag(condition: impl Fn() -> bool + Send + Sync + 'static) -> Signal<bool> {
    fn erased(condition: Box<dyn Fn() -> bool + Send + Sync>) -> Signal<bool> {
        Memo::new(move |_| condition()).into()
    }
    erased(Box::new(condition))
}

/// The same for text.
pub fn text_of(source: impl Fn() -> String + Send + Sync + 'static) -> Signal<String> {
    fn erased(source: Box<dyn Fn() -> String + Send + Sync>) -> Signal<String> {
        Memo::new(move |_| source()).into()
    }
    erased(Box::new(source))
}

pub fn all(views: impl IntoIterator<Item = AnyView>) -> AnyView {
    views.into_iter().collect::<Vec<_>>().into_any()
}

pub fn section(title: String, content: AnyView) -> AnyView {
    view! { <section class="section"><h2>{title}</h2>{content}</section> }.into_any()
}

/// Buttons side by side.
pub fn actions(buttons: AnyView) -> AnyView {
    view! { <div class="actions">{buttons}</div> }.into_any()
}

/// A line of a list: what it is, with details below and actions beside.
pub fn row(main: AnyView, details: AnyView, actions: AnyView) -> AnyView {
    view! {
        <li class="row">
            <div class="row-main">{main}</div>
            <div class="actions">{actions}</div>
            <div class="row-details">{details}</div>
        </li>
    }
    .into_any()
}

pub fn rows(rows: impl IntoIterator<Item = AnyView>) -> AnyView {
    fn erased(rows: AnyView) -> AnyView {
        view! { <ul class="rows">{rows}</ul> }.into_any()
    }
    erased(all(rows))
}

pub fn fold(summary: AnyView, content: AnyView) -> AnyView {
    view! { <details class="fold"><summary>{summary}</summary><div class="fold-content">{content}</div></details> }
        .into_any()
}

pub fn note(text: &str) -> AnyView {
    view! { <p class="note">{prose(text)}</p> }.into_any()
}

pub fn code(text: &str) -> AnyView {
    view! { <code>{text.to_owned()}</code> }.into_any()
}

/// It can be scrolled, so it takes the focus.
pub fn preformatted(text: &str) -> AnyView {
    view! { <pre class="output" tabindex="0"><span>{text.to_owned()}</span></pre> }.into_any()
}

/// HTML that the server made from Markdown, with nothing but text and web links in it.
pub fn markdown(html: String) -> AnyView {
    view! { <div class="markdown" inner_html=html></div> }.into_any()
}

/// Names and values.
pub fn facts(facts: Vec<(String, AnyView)>) -> AnyView {
    let fact = |(name, value)| view! { <div><dt>{name}</dt><dd>{value}</dd></div> }.into_any();
    view! { <dl class="facts">{all(facts.into_iter().map(fact))}</dl> }.into_any()
}

/// Goalpost's own words, in which a command stands between backticks.
pub fn prose(text: &str) -> AnyView {
    let part = |(number, part): (usize, &str)| {
        if number % 2 == 1 {
            code(part)
        } else {
            part.to_owned().into_any()
        }
    };
    all(text
        .split('`')
        .enumerate()
        .filter(|(_, part)| !part.is_empty())
        .map(part))
}

/// One line that opens: a title, the start of a text, and a mark.
pub fn folded(symbol: Icon, title: String, gist: &str, mark: AnyView, content: AnyView) -> AnyView {
    let gist: String = gist
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .chars()
        .take(200)
        .collect();
    view! {
        <details class="entry folded">
            <summary>{icon(symbol)}<strong>{title}</strong><code>{gist}</code>{mark}</summary>
            {content}
        </details>
    }
    .into_any()
}
