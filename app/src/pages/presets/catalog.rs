//! Browses a catalog. Nothing is fetched until the user asks.

use goalpost_model::preset::{CatalogEntry, Origin, PUBLIC_CATALOG, PackageSource, PresetSummary};
use icondata_lu as lu;
use leptos::{ev::SubmitEvent, prelude::*};

use super::add::Adding;
use crate::{
    api::{self, Task},
    browser,
    widgets::{self, Button, Text, Tone, all, badge},
};

const LAST_CATALOG: &str = "goalpost.catalog";

pub fn catalog(adding: Adding) -> AnyView {
    let (address, search, task) = (
        RwSignal::new(PUBLIC_CATALOG.to_owned()),
        RwSignal::new(String::new()),
        Task::new(),
    );
    let (listing, presets) = (
        RwSignal::new(None::<(String, Vec<CatalogEntry>)>),
        api::load(|| Some(api::presets())),
    );
    Effect::new(move || {
        if let Some(last) =
            browser::setting(LAST_CATALOG).filter(|_| address.get_untracked() == PUBLIC_CATALOG)
        {
            address.set(last);
        }
    });
    let browse = move |event: SubmitEvent| {
        event.prevent_default();
        let url = address.get_untracked();
        task.run(api::catalog(url.clone()), move |entries| {
            browser::set_setting(LAST_CATALOG, Some(&url));
            listing.set(Some((url, entries)));
        });
    };
    let entries = widgets::dynamic(move || {
        let Some((url, entries)) = listing.get() else {
            return widgets::note(&t!("Nothing is fetched until you ask."));
        };
        let (wanted, presets) = (
            search.read().trim().to_lowercase(),
            presets.get().unwrap_or_default(),
        );
        let matches = |entry: &&CatalogEntry| {
            [&entry.id, &entry.name, &entry.summary]
                .into_iter()
                .chain(&entry.tags)
                .any(|text| text.to_lowercase().contains(&wanted))
        };
        match entries
            .iter()
            .filter(matches)
            .map(|entry| line(entry, &url, &presets, adding))
            .collect::<Vec<_>>()
        {
            none if none.is_empty() => widgets::empty(lu::LuSearch, t!("No preset matches"), ""),
            rows => widgets::rows(rows),
        }
    });
    view! {
        <form class="inline-form" on:submit=browse>
            {Text::bound("catalog", address).monospace().named(t!("Address of the catalog"))}
            {Button::new(lu::LuStore, t!("Browse")).busy_with(task).submitting()}
        </form>
        {task.error_view()}
        {widgets::when(move || listing.read().is_some(), move || Text::bound("catalog-search", search).search(t!("Search the catalog")))}
        {entries}
    }
    .into_any()
}

fn line(entry: &CatalogEntry, catalog: &str, presets: &[PresetSummary], adding: Adding) -> AnyView {
    // The listing is as old as the last fetch, and the list of presets is current.
    let installed = presets
        .iter()
        .find(|preset| preset.id == entry.id && preset.origin == Origin::Installed);
    let has_update = entry.update_available
        && installed.is_some_and(|preset| preset.version.as_ref() != Some(&entry.version));
    let state = installed.map(|_| {
        if has_update {
            badge(Tone::Accent, Some(lu::LuArrowUp), t!("Update available"))
        } else {
            badge(Tone::Good, Some(lu::LuCheck), t!("Installed"))
        }
    });
    let source = PackageSource {
        source: entry.id.clone(),
        catalog: Some(catalog.to_owned()),
    };
    let label = if has_update {
        t!("Update to %{version}", version = entry.version)
    } else {
        t!("Look")
    };
    let title = view! { <strong>{entry.name.clone()}</strong>{badge(Tone::Neutral, None, entry.version.clone())}{state} };
    let details = view! { <p class="description">{entry.summary.clone()}</p><div class="chips">{all(entry.tags.iter().map(|tag| badge(Tone::Neutral, None, tag.clone())))}</div> };
    widgets::row(
        title.into_any(),
        details.into_any(),
        Button::new(lu::LuEye, label).on_click(move || adding.inspect(&source)),
    )
}
