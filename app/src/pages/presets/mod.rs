//! The presets at hand, and the ways to add one.

mod about;
mod add;
mod catalog;
mod team;

use goalpost_model::{
    preset::{Origin, PresetSummary},
    share::segment,
    skill::OwnFiles,
};
use icondata_lu as lu;
use leptos::prelude::*;

pub use self::about::preset;
use self::add::Adding;
use crate::{
    api::{self, Task},
    pages::install::own_files,
    widgets::{self, Button, all, presets::badges},
};

pub fn presets() -> AnyView {
    let adding = Adding::new();
    let list = api::load(|| Some(api::presets()))
        .view(move |presets| widgets::rows(presets.iter().map(|preset| line(preset, adding))));
    all([
        widgets::page_header(
            t!("Presets"),
            &t!(
                "A preset is a form, commands and prompts. To write one, run `goalpost preset new`."
            ),
            ().into_any(),
        ),
        team::untrusted(),
        adding.preview(),
        list,
        widgets::section(t!("Add a preset"), adding.form()),
        widgets::section(t!("Catalog"), catalog::catalog(adding)),
    ])
}

fn line(preset: &PresetSummary, adding: Adding) -> AnyView {
    let (id, task, turned_off) = (
        StoredValue::new(preset.id.clone()),
        Task::new(),
        preset.turned_off,
    );
    let switch = Button::new(
        lu::LuPower,
        if turned_off {
            t!("Turn on")
        } else {
            t!("Turn off")
        },
    )
    .quiet();
    let edited = RwSignal::new(None::<OwnFiles>);
    let remove = move || task.run(api::remove_preset(&id.read_value()), drop);
    let remove_unless_edited = move || {
        let preview = api::preview_preset_removal(&id.read_value());
        task.run(preview, move |files| {
            if files.paths.is_empty() {
                remove();
            } else {
                edited.set(Some(files));
            }
        });
    };
    let actions = [
        preset.installed_from.clone().map(|source| {
            Button::new(lu::LuRefreshCw, t!("Check for updates"))
                .quiet()
                .on_click(move || adding.inspect(&source))
        }),
        Some(
            switch
                .on_click(move || task.run(api::switch_preset(&id.read_value(), turned_off), drop)),
        ),
        (preset.origin == Origin::Installed).then(|| {
            Button::new(lu::LuTrash2, t!("Remove"))
                .quiet()
                .asking(t!("Really remove?"))
                .on_click(remove_unless_edited)
        }),
        preset.enabled.then(|| {
            widgets::link_button(
                "button",
                lu::LuPlay,
                t!("Use"),
                format!("/presets/{}", segment(&preset.id)),
            )
        }),
    ];
    let title = view! {
        {widgets::preset_icon(preset.icon.as_deref())}
        <a href=format!("/presets/{}/about", segment(&preset.id))><strong>{preset.name.clone()}</strong></a>
        {badges(preset)}
    };
    let details = view! {
        <p class="description">{preset.description.clone()}</p>
        {task.error_view()}
        {own_files::confirm_removal(edited, remove)}
    };
    widgets::row(
        title.into_any(),
        details.into_any(),
        all(actions.into_iter().flatten()),
    )
}
