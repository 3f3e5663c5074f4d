//! The document around the app, which only the server renders.

use goalpost_model::{Locale, phrase};
use leptos::{
    nonce::{Nonce, use_nonce},
    prelude::*,
};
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

/// Brings the key where no header can. It stands last in an address.
pub const KEY_PARAMETER: &str = "goalpostKey";

/// Moves the key from the address into this port's own storage, and defines `withKey`.
fn key_script() -> String {
    format!(
        "const [query, brought] = location.search.split(/[?&]{KEY_PARAMETER}=/);
        if (brought) history.replaceState(null, '', location.pathname + query + location.hash);
        function storedKey() {{ return localStorage.getItem('{KEY_SETTING}') }}
        function withKey(address) {{
            const url = new URL(address, location.href);
            url.search += (url.search ? '&' : '') + '{KEY_PARAMETER}=' + storedKey();
            return url.href;
        }}"
    )
}

/// The worker adds the key from then on. Until it is there, a picture is asked for again with the key.
fn signed_in_script() -> String {
    format!(
        "{}
        if (brought) localStorage.setItem('{KEY_SETTING}', brought);
        if (storedKey()) navigator.serviceWorker?.register('/worker.js?' + storedKey()).catch(() => {{}});
        addEventListener('error', ({{ target }}) => {{
            const address = target.localName === 'img' ? target.getAttribute('src') : '';
            if (address.startsWith('/api/')) target.src = withKey(address);
        }}, true);",
        key_script()
    )
}

/// A forced reload goes past the worker, and some browsers have none.
fn signed_out_script() -> String {
    format!(
        "{} if (storedKey() && !brought) location.replace(withKey(location.href));",
        key_script()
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
                <script nonce=use_nonce() inner_html=signed_in_script()></script>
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

pub fn signed_out_page(assets: &'static str, locale: Locale, nonce: Nonce) -> String {
    let page = view! {
        <!DOCTYPE html>
        <html lang=locale.tag()>
            <head>
                <meta charset="utf-8" />
                <script nonce=nonce inner_html=signed_out_script()></script>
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
