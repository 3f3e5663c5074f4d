//! The presets at hand, and the ways to add one.

mod about;
mod add;
mod catalog;
mod team;

use goalpost_model::{
    preset::{Origin, PresetSummary},
    skill::OwnFiles,
};
use icondata_lu as lu;
use leptos::prelude::*;

pub use self::about::AboutPage;
use self::{
    add::{AddForm, Adding, AddingPreview},
    catalog::Catalog,
    team::UntrustedPresets,
};
use crate::{
    api::{self, Common, Task},
    pages::install::own_files::GoAhead,
    route::{about_address, form_address},
    widgets::{
        AfterLoading, Button, ButtonStyle, ConfirmButton, LinkButton, PageHeader, PresetIcon, Row,
        Rows, Section, TaskError, presets::PresetBadges, show_loaded,
    },
};

#[component]
pub fn PresetsPage() -> impl IntoView {
    let adding = Adding::new();
    let team_presets = api::load(|| Some(api::team_presets()));
    let list = show_loaded(Common::get().presets, move |presets| {
        view! {
            <Rows>
                {presets
                    .into_iter()
                    .map(|preset| view! { <PresetRow preset adding /> })
                    .collect_view()}
            </Rows>
        }
    });
    view! {
        <AfterLoading until=vec![team_presets.pending()]>
            <PageHeader
                title=t!("Presets")
                lead=t!(
                    "A preset is a form, commands and prompts. To write one, run `goalpost preset new`."
                )
            />
            <UntrustedPresets presets=team_presets />
            <AddingPreview adding />
            {list}
            <Section title=t!("Add a preset")>
                <AddForm adding />
            </Section>
            <Section title=t!("Catalog")>
                <Catalog adding />
            </Section>
        </AfterLoading>
    }
}

#[component]
fn PresetRow(preset: PresetSummary, adding: Adding) -> impl IntoView {
    let (id, task) = (StoredValue::new(preset.id.clone()), Task::new());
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
    let turned_off = preset.turned_off;
    let switch = move || task.run(api::switch_preset(&id.read_value(), turned_off), drop);
    let update = preset.installed_from.clone().map(|source| {
        view! {
            <Button
                icon=lu::LuRefreshCw
                label=t!("Check for updates")
                kind=ButtonStyle::Quiet
                on_click=move || adding.inspect(&source)
            />
        }
    });
    let removal = (preset.origin == Origin::Installed).then(|| {
        view! {
            <ConfirmButton
                icon=lu::LuTrash2
                label=t!("Remove")
                question=t!("Remove %{name}?", name = preset.name)
                on_confirm=remove_unless_edited
            >
                <p>{t!("You can install it again from its source.")}</p>
            </ConfirmButton>
        }
    });
    let actions = view! {
        {update}
        <Button
            icon=lu::LuPower
            label=if turned_off { t!("Turn on") } else { t!("Turn off") }
            kind=ButtonStyle::Quiet
            on_click=switch
        />
        {removal}
        {preset
            .enabled
            .then(|| {
                view! {
                    <LinkButton icon=lu::LuPlay label=t!("Use") address=form_address(&preset.id) />
                }
            })}
    }
    .into_any();
    let title = view! {
        <PresetIcon name=preset.icon.clone() />
        <a href=about_address(&preset.id)>
            <strong>{preset.name.clone()}</strong>
        </a>
        <PresetBadges preset=preset.clone() />
    }
    .into_any();
    view! {
        <Row title actions>
            <p class="description">{preset.description}</p>
            <TaskError task />
            <GoAhead
                files=edited
                icon=lu::LuTrash2
                label=t!("Remove, and keep the copies")
                on_click=remove
            />
        </Row>
    }
}
