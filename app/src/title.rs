//! The tab's title, which counts the runs that wait for the user.

use leptos::{prelude::*, text_prop::TextProp};
use leptos_meta::Title;

use crate::{api::Common, live::Live, side::ON_SERVER};

/// The server counts no further.
const MOST_COUNTED: u32 = 100;

/// Names the page in its tab.
#[component]
pub fn PageTitle(name: String) -> impl IntoView {
    let (waiting, live) = (Common::get().count_of_news, Live::get());
    let whole = move || {
        let count = match waiting.get().unwrap_or(0) {
            0 => String::new(),
            MOST_COUNTED.. => "(99+) ".to_owned(),
            count => format!("({count}) "),
        };
        match live.unseen_ending.get() {
            ending if ending.is_empty() => format!("{count}{name} · Goalpost"),
            ending => format!("{count}● {ending} · {name} · Goalpost"),
        }
    };
    let text = if ON_SERVER {
        // `leptos_meta` writes the title into the HTML as it is.
        TextProp::from(html_escape::encode_text(&untrack(whole)).into_owned())
    } else {
        TextProp::from(whole)
    };
    view! { <Title text /> }
}
