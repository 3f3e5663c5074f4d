//! Browses a catalog. Nothing is fetched until the user asks.

use goalpost_model::preset::{CatalogEntry, Origin, PUBLIC_CATALOG, PackageSource, PresetSummary};
use icondata_lu as lu;
use leptos::prelude::*;

use super::add::Adding;
use crate::{
    api::{self, Common, Task},
    storage,
    widgets::{
        Badge, Button, Chips, Empty, InlineForm, InputKind, Note, Row, Rows, TaskError, TextInput,
        Tone,
    },
};

const LAST_CATALOG: &str = "goalpost.catalog";

#[component]
pub fn Catalog(adding: Adding) -> impl IntoView {
    let address = RwSignal::new(PUBLIC_CATALOG.to_owned());
    let (search, task) = (RwSignal::new(String::new()), Task::new());
    let listing = RwSignal::new(None::<(String, Vec<CatalogEntry>)>);
    let presets = Common::get().presets;
    Effect::new(move || {
        if let Some(last) =
            storage::setting(LAST_CATALOG).filter(|_| address.get_untracked() == PUBLIC_CATALOG)
        {
            address.set(last);
        }
    });
    let browse = move || {
        let url = address.get_untracked();
        task.run_instead(api::catalog(url.clone()), move |entries| {
            storage::set_setting(LAST_CATALOG, Some(&url));
            listing.set(Some((url, entries)));
        });
    };
    let entries = move || {
        let Some((url, mut entries)) = listing.get() else {
            return view! { <Note text=t!("Nothing is fetched until you ask.") /> }.into_any();
        };
        let wanted = search.read().trim().to_lowercase();
        entries.retain(|entry| {
            let mut texts = [&entry.id, &entry.name, &entry.summary]
                .into_iter()
                .chain(&entry.tags);
            texts.any(|text| text.to_lowercase().contains(&wanted))
        });
        if entries.is_empty() {
            return view! { <Empty icon=lu::LuSearch title=t!("No preset matches") /> }.into_any();
        }
        // The listing is as old as the last fetch, and the list of presets is current.
        let presets = presets.get().unwrap_or_default();
        let draw = |entry: CatalogEntry| {
            let installed = presets
                .iter()
                .find(|preset| preset.id == entry.id && preset.origin == Origin::Installed)
                .cloned();
            view! { <EntryRow entry catalog=url.clone() installed adding /> }
        };
        let rows = entries.into_iter().map(draw).collect_view();
        view! { <Rows>{rows}</Rows> }.into_any()
    };
    view! {
        <InlineForm on_submit=browse>
            <TextInput
                id="catalog"
                text=address
                kind=InputKind::Code
                name=t!("Address of the catalog")
            />
            <Button icon=lu::LuStore label=t!("Browse") />
        </InlineForm>
        <TaskError task />
        <Show when=move || task.busy.get()>
            <Note text=t!("Fetching…") />
        </Show>
        <Show when=move || listing.read().is_some()>
            <TextInput
                id="catalog-search"
                text=search
                kind=InputKind::Search
                name=t!("Search the catalog")
                placeholder=t!("Search the catalog")
            />
        </Show>
        {entries}
    }
}

#[component]
fn EntryRow(
    entry: CatalogEntry,
    catalog: String,
    installed: Option<PresetSummary>,
    adding: Adding,
) -> impl IntoView {
    let is_other_version = installed
        .as_ref()
        .is_some_and(|preset| preset.version.as_ref() != Some(&entry.version));
    let (label, tone, icon, text) = if entry.update_available && is_other_version {
        (
            t!("Update to %{version}", version = entry.version),
            Tone::Accent,
            lu::LuArrowUp,
            t!("Update available"),
        )
    } else {
        (t!("Look"), Tone::Good, lu::LuCheck, t!("Installed"))
    };
    let state = installed.map(|_| view! { <Badge tone icon text /> });
    let source = PackageSource {
        source: entry.id,
        catalog: Some(catalog),
    };
    let title = view! {
        <strong>{entry.name}</strong>
        <Badge text=entry.version />
        {state}
    }
    .into_any();
    let actions =
        view! { <Button icon=lu::LuEye label on_click=move || adding.inspect(&source) /> }
            .into_any();
    view! {
        <Row title actions>
            <p class="description">{entry.summary}</p>
            <Chips>
                {entry.tags.into_iter().map(|text| view! { <Badge text /> }).collect_view()}
            </Chips>
        </Row>
    }
}
