//! Kinds of text.

use goalpost_model::markup::{Piece, pieces_of};
use leptos::prelude::*;

/// Goalpost's own words, in which code stands between backticks.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let draw = |piece| match piece {
        Piece::Words(words) => words.to_owned().into_any(),
        Piece::Code(text) => view! { <Code text /> }.into_any(),
    };
    pieces_of(&text).into_iter().map(draw).collect_view()
}

/// Secondary prose. An empty one is left out.
#[component]
pub fn Note(#[prop(into)] text: String) -> impl IntoView {
    (!text.is_empty()).then(|| {
        view! {
            <p class="note">
                <Prose text />
            </p>
        }
    })
}

#[component]
pub fn Code(#[prop(into)] text: String) -> impl IntoView {
    view! { <code>{text}</code> }
}

/// A program's words, line for line. It can be scrolled, so it takes the focus. An empty one is left out.
#[component]
pub fn Output(#[prop(into)] text: String) -> impl IntoView {
    (!text.is_empty()).then(|| {
        view! {
            <pre class="output" tabindex="0">
                <span>{text}</span>
            </pre>
        }
    })
}

/// HTML that the server made from Markdown, with nothing but text and web links in it.
#[component]
pub fn Markdown(html: String) -> impl IntoView {
    view! { <div class="markdown" inner_html=html></div> }
}
