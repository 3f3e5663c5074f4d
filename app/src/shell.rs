//! The document around the app, which only the server renders.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Waker},
};

use goalpost_model::{Locale, phrase};
use leptos::prelude::*;

use crate::{
    api::{Backend, Get, KEY_SETTING, Replies},
    frame::App,
    parts::Part,
    route::Route,
    title::Title,
};

pub struct PageRequest {
    /// The path and the query.
    pub address: String,
    pub locale: Locale,
    /// The folder under which the wasm, scripts and styles are served.
    pub assets: &'static str,
    /// Admits the one script that stands in the page.
    pub nonce: String,
    pub get: Get,
}

pub struct RenderedPage {
    pub html: String,
    pub exists: bool,
}

#[component]
fn HeadStart(assets: &'static str, title: String) -> impl IntoView {
    view! {
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title inner_html=html_escape::encode_text(&title).into_owned()></title>
        <link rel="icon" href=format!("{assets}/icon.svg") />
        <link rel="stylesheet" href=format!("{assets}/goalpost.css") />
    }
}

/// Moves the key, which the printed link brings, from the address into this port's own storage.
fn key_script() -> String {
    format!(
        "if (location.hash.startsWith('#key=')) {{
            const [address, key] = location.href.split('#key=');
            history.replaceState(null, '', address);
            localStorage.setItem('{KEY_SETTING}', key);
        }}"
    )
}

/// It blocks while the API answers.
pub fn render_page(request: PageRequest) -> RenderedPage {
    let part = Part::of(&Route::of(&request.address));
    let _ready_at_once = pin!(part.fetch()).poll(&mut Context::from_waker(Waker::noop()));
    let is_missing = Arc::new(AtomicBool::new(false));
    let owner = Owner::new_root(None);
    provide_context(request.locale);
    provide_context(Backend {
        get: Arc::clone(&request.get),
        is_missing: Arc::clone(&is_missing),
    });
    let html = document_for(request);
    owner.unset_with_forced_cleanup();
    RenderedPage {
        html,
        exists: !is_missing.load(Ordering::Relaxed),
    }
}

fn document_for(request: PageRequest) -> String {
    let assets = request.assets;
    let replies = Replies::default();
    provide_context(replies.clone());
    let title = Title::new();
    // First, since the head tells of what the body was made from.
    let body = view! { <App address=request.address title /> }.to_html();
    let page = view! {
        <!DOCTYPE html>
        <html lang=request.locale.tag()>
            <head>
                <meta charset="utf-8" />
                // Before the stylesheet, or it would wait for that.
                <script nonce=request.nonce inner_html=key_script()></script>
                <HeadStart assets title=untrack(|| title.whole()) />
                <link rel="modulepreload" href=format!("{assets}/goalpost.js") />
                <script type="module" src=format!("{assets}/boot.js")></script>
                <script
                    type="application/json"
                    id=Replies::ELEMENT_ID
                    inner_html=replies.embedded()
                ></script>
            </head>
            <body inner_html=body></body>
        </html>
    };
    page.to_html()
}

pub fn signed_out_page(assets: &'static str, locale: Locale) -> String {
    let page = view! {
        <!DOCTYPE html>
        <html lang=locale.tag()>
            <head>
                <meta charset="utf-8" />
                <HeadStart assets title="Goalpost".to_owned() />
            </head>
            <body>
                <main class="signed-out">
                    <img src=format!("{assets}/icon.svg") alt="" width="40" height="40" />
                    <h1>{phrase!("This browser is not signed in").text(locale)}</h1>
                    <p>
                        {phrase!("Open the link that Goalpost printed when it started.")
                            .text(locale)}
                    </p>
                </main>
            </body>
        </html>
    };
    page.to_html()
}
