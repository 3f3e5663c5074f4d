//! Goalpost's interface. It is rendered on the server, hydrated in the browser, and knows only the public API.
#![recursion_limit = "512"]
#![expect(clippy::needless_pass_by_value, reason = "a component owns its props")]
#![allow(
    clippy::large_types_passed_by_value,
    reason = "signals are large only in a debug build"
)]

/// A phrase in the reader's language.
macro_rules! t {
    ($template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::language::translate(&goalpost_model::Phrase::new(
            $template,
            &[$((stringify!($name), &goalpost_model::phrase!(@value $name $($value)?))),*],
        ))
    };
}

mod api;
mod app;
mod browser;
mod form;
mod frame;
mod keyboard;
mod language;
mod live;
mod names;
mod navigation;
mod overlays;
mod pages;
mod route;
mod shell;
mod side;
mod status_word;
mod storage;
mod title;
mod transcript;
mod widgets;

pub use self::{
    api::{InProcessApi, Reply},
    app::App,
    language::LOCALE_COOKIE,
    shell::{KEY_PARAMETER, shell, signed_out_page},
};
