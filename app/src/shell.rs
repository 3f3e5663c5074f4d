//! The document around the app, which only the server renders.

use goalpost_model::{Locale, phrase};
use leptos::{nonce::use_nonce, prelude::*};
use leptos_meta::MetaTags;

use crate::{api::KEY_SETTING, app::App, language};

#[component]
fn HeadStart(assets: &'static str) -> impl IntoView {
    view! {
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
pub fn shell(assets: &'static str) -> AnyView {
    view! {
        <!DOCTYPE html>
        <html lang=language::current().tag()>
            <head>
                <meta charset="utf-8" />
                // Before the stylesheet, or it would wait for that.
                <script nonce=use_nonce() inner_html=key_script()></script>
                <HeadStart assets />
                <link rel="modulepreload" href=format!("{assets}/goalpost.js") />
                <script type="module" src=format!("{assets}/boot.js")></script>
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
    .into_any()
}

pub fn signed_out_page(assets: &'static str, locale: Locale) -> String {
    let page = view! {
        <!DOCTYPE html>
        <html lang=locale.tag()>
            <head>
                <meta charset="utf-8" />
                <title>"Goalpost"</title>
                <HeadStart assets />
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
