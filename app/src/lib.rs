//! Goalpost's interface. It is rendered on the server, hydrated in the browser, and knows only the public API.
#![recursion_limit = "256"]

/// A phrase in the reader's language.
macro_rules! t {
    ($($phrase:tt)*) => { goalpost_model::phrase!($($phrase)*).text($crate::language::current()) };
}

mod api;
mod browser;
mod folder_boxes;
mod form;
mod frame;
mod language;
mod live;
mod pages;
mod shell;
mod side;
mod status_word;
mod transcript;
mod widgets;

pub use self::{
    api::Backend,
    frame::App,
    language::LOCALE_COOKIE,
    shell::{shell, signed_out_page},
};
