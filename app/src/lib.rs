//! Goalpost's interface. It is rendered on the server, hydrated in the browser, and knows only the public API.
#![recursion_limit = "256"]
#![expect(clippy::needless_pass_by_value, reason = "a component owns its props")]
#![allow(
    clippy::large_types_passed_by_value,
    reason = "signals are large only in a debug build"
)]

/// A phrase in the reader's language.
macro_rules! t {
    ($template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        $crate::language::fill_in(
            $template,
            &[$((stringify!($name), &goalpost_model::phrase!(@value $name $($value)?))),*],
        )
    };
}

mod api;
mod browser;
mod form;
mod frame;
#[cfg(feature = "hydrate")]
mod hydration;
mod json;
mod keyboard;
mod language;
mod live;
mod names;
mod overlays;
mod pages;
mod parts;
mod reactive;
mod route;
mod router;
#[cfg(not(feature = "hydrate"))]
mod shell;
mod side;
mod status_word;
mod storage;
mod title;
mod transcript;
mod widgets;

#[cfg(feature = "hydrate")]
pub use self::hydration::{hydrate, prepare};
pub use self::language::LOCALE_COOKIE;
#[cfg(not(feature = "hydrate"))]
pub use self::shell::{PageRequest, render_page, signed_out_page};
