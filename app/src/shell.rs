//! The document around the app, which only the server renders.

use goalpost_model::{Locale, phrase};
use leptos::{nonce::use_nonce, prelude::*};
use leptos_meta::MetaTags;

use crate::{
    App,
    api::{KEY_SETTING, Replies},
};

fn head_start(assets: &str) -> impl IntoView + use<> {
    view! {
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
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

/// `assets` is the folder under which the wasm, scripts and styles are served.
pub fn shell(assets: &'static str, locale: Locale) -> impl IntoView {
    let replies = Replies::default();
    provide_context(locale);
    provide_context(replies.clone());
    view! {
        <!DOCTYPE html>
        <html lang=locale.tag()>
            <head>
                // First, since a script after the stylesheet would wait for it.
                <script nonce=use_nonce() inner_html=key_script()></script>
                {head_start(assets)}
                <link rel="modulepreload" href=format!("{assets}/goalpost.js") />
                <script type="module" src=format!("{assets}/boot.js")></script>
                <MetaTags />
            </head>
            <body>
                <App />
                // Last, and a closure, so that the page has been rendered by then.
                <script type="application/json" id=Replies::ELEMENT_ID inner_html=move || replies.embedded()></script>
            </body>
        </html>
    }
}

pub fn signed_out_page(assets: &str, locale: Locale) -> String {
    let page = view! {
        <!DOCTYPE html>
        <html lang=locale.tag()>
            <head>{head_start(assets)} <title>"Goalpost"</title></head>
            <body>
                <main class="signed-out">
                    <img src=format!("{assets}/icon.svg") alt="" width="40" height="40" />
                    <h1>{phrase!("This browser is not signed in").text(locale)}</h1>
                    <p>{phrase!("Open the link that Goalpost printed when it started.").text(locale)}</p>
                </main>
            </body>
        </html>
    };
    page.to_html()
}
