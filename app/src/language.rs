//! The reader's language. The server settles it for each page, so switching loads the page again.

use std::sync::OnceLock;

use goalpost_model::{Locale, Phrase};
use leptos::{prelude::*, wasm_bindgen::JsCast};

use crate::side::ON_SERVER;

pub const LOCALE_COOKIE: &str = "goalpost_locale";

pub fn current() -> Locale {
    static OF_PAGE: OnceLock<Locale> = OnceLock::new();
    if ON_SERVER {
        return use_context().unwrap_or_default();
    }
    *OF_PAGE.get_or_init(|| {
        Locale::negotiate(
            &document()
                .document_element()
                .and_then(|html| html.get_attribute("lang"))
                .unwrap_or_default(),
        )
    })
}

#[cfg(not(feature = "hydrate"))]
pub fn translate(phrase: &Phrase) -> String {
    phrase.text(current())
}

/// Only a reader who needs the translations fetches them, so they are not in the wasm.
#[cfg(feature = "hydrate")]
pub fn translate(phrase: &Phrase) -> String {
    use leptos::wasm_bindgen::{self, prelude::wasm_bindgen};

    #[wasm_bindgen(wasm_bindgen = wasm_bindgen)]
    extern "C" {
        /// From `boot.js`.
        #[wasm_bindgen(js_name = translationOf)]
        fn translation_of(template: &str) -> Option<String>;
    }
    phrase.text_by(&translation_of)
}

/// The language that is not shown, and its own name for itself.
pub fn other() -> (Locale, &'static str) {
    match current() {
        Locale::English => (Locale::Chinese, "中文"),
        Locale::Chinese => (Locale::English, "English"),
    }
}

pub fn switch_to(locale: Locale) {
    let cookie = format!(
        "{LOCALE_COOKIE}={}; path=/; max-age=31536000; samesite=lax",
        locale.tag()
    );
    let _ = document()
        .unchecked_into::<web_sys::HtmlDocument>()
        .set_cookie(&cookie);
    let _ = location().reload();
}
