//! A page's title, in its tab and above it.

use leptos::{prelude::*, text_prop::TextProp};
use leptos_meta::Title;

use super::layout::prose;
use crate::{live::Live, side::ON_SERVER};

/// The tab's title. The end of a run that the user has not seen takes its place.
pub fn tab_title(title: Signal<String>) -> AnyView {
    let live = Live::get();
    let text = move || {
        let unseen = live.unseen_ending.get().map(|ending| format!("● {ending}"));
        format!(
            "{} · Goalpost",
            unseen.or_else(|| title.try_get()).unwrap_or_default()
        )
    };
    // The server writes a title as it is, and at a time when signals can no longer be read.
    let text: TextProp = if ON_SERVER {
        html_escape::encode_text(&text()).into_owned().into()
    } else {
        text.into()
    };
    view! { <Title text /> }.into_any()
}

pub fn page_header(title: String, lead: &str, actions: AnyView) -> AnyView {
    view! {
        {tab_title(title.clone().into())}
        <header class="page-header">
            <div><h1>{title}</h1><p class="lead">{prose(lead)}</p></div>
            <div class="actions">{actions}</div>
        </header>
    }
    .into_any()
}
