//! Brings the page that the server has rendered to life.

use leptos::prelude::*;

use crate::{
    api::Replies, frame::App, parts::Part, route::Route, router::present_address, title::Title,
};

/// Whether the page's code is at hand, which `hydrate` needs.
pub async fn prepare() -> bool {
    Part::of(&Route::of(&present_address())).fetch().await
}

pub fn hydrate() {
    hydrate_body(|| {
        Replies::provide_from_page();
        view! { <App address=present_address() title=Title::new() /> }
    });
}
