//! One module for each page.

mod agents;
mod home;
mod install;
mod presets;
mod profile;
mod projects;
mod run;
mod runs;
mod skills;

use icondata_lu as lu;
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

pub use self::{
    agents::agents,
    home::home,
    install::install,
    presets::{preset, presets},
    projects::projects,
    run::run,
    runs::runs,
    skills::skills,
};
use crate::{api::Backend, widgets};

/// A page that starts afresh when the id in its address changes.
pub fn by_id(page: fn(&str) -> AnyView) -> AnyView {
    let parameters = use_params_map();
    let id = widgets::text_of(move || parameters.read().get("id").unwrap_or_default());
    widgets::dynamic(move || id.with(|id| untrack(|| page(id))))
}

pub fn not_found() -> AnyView {
    use_context::<Backend>().inspect(|backend| (backend.not_found)());
    let home = widgets::link_button("button", lu::LuHouse, t!("Home"), "/".into());
    widgets::page_header(
        t!("No such page"),
        &t!("Check the address, or start again from the home page."),
        home,
    )
}
