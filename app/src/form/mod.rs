//! A preset's form, drawn from its panel. Nothing here knows a preset by name.

mod checks;
mod commands;
mod controls;
mod draft;
mod fields;
mod folders;
mod limits;
mod preview;
mod proof;
mod requirements;
mod side;
mod state;
mod workspace;

use goalpost_model::{
    form::{Layout, Section},
    preset::Preset,
    share::segment,
};
use icondata_lu as lu;
use leptos::{ev, prelude::*};

pub use self::limits::Limit;
use self::{draft::Draft, state::State};
use crate::{
    api, browser,
    side::ON_SERVER,
    widgets::{self, Tone, all, presets::diagnostics},
};

pub fn page(id: &str) -> AnyView {
    // The draft outlives the form, which is drawn anew when its package is saved.
    let (draft, id) = (Draft::open(id), id.to_owned());
    api::load(move || Some(api::preset(&id)))
        .or_not_found()
        .view(move |preset| {
            let summary = &preset.summary;
            let about = widgets::link_button(
                "button quiet",
                lu::LuInfo,
                t!("About"),
                format!("/presets/{}/about", segment(&summary.id)),
            );
            let header = widgets::page_header(summary.name.clone(), &summary.description, about);
            let content = match (summary.enabled, summary.turned_off) {
                (true, _) => form(preset, draft),
                (_, true) => widgets::callout(
                    Tone::Warning,
                    &t!("This preset is turned off. Turn it on on the Presets page."),
                ),
                _ => all([
                    widgets::callout(
                        Tone::Bad,
                        &t!("This preset is disabled until its package is corrected."),
                    ),
                    diagnostics(&summary.diagnostics),
                ]),
            };
            all([header, content])
        })
}

fn form(preset: Preset, draft: Draft) -> AnyView {
    let sections = preset.form.sections.clone();
    let state = State::new(preset, draft);
    if !ON_SERVER {
        let keys = window_event_listener(ev::keydown, move |event| {
            if browser::is_submit_key(&event) {
                event.prevent_default();
                state.start();
            }
        });
        on_cleanup(move || keys.remove());
    }
    // No form element: Enter in a text field must not set an agent to work.
    view! {
        <div class="task-form">
            <div class="task-fields">
                {all(sections.into_iter().map(|section| draw_section(state, section)))}
                <section class="form-section">{checks::done_when(state)}{workspace::choice(state)}{proof::choices(state)}{limits::limits(state)}</section>
            </div>
            {side::column(state)}
        </div>
    }
    .into_any()
}

fn draw_section(state: State, section: Section) -> AnyView {
    let layout = match section.layout {
        Layout::Stack => "stack",
        Layout::Split => "split",
        Layout::Sidebar => "sidebar",
    };
    let fields: Vec<AnyView> = section
        .fields
        .iter()
        .filter_map(|field| fields::draw(state, field))
        .collect();
    let view = (!fields.is_empty()).then(|| {
        view! {
            <section class="form-section">
                {section.title.map(|title| view! { <h2>{title}</h2> })}
                {section.description.as_deref().map(widgets::note)}
                <div class="fields" data-layout=layout>{fields}</div>
            </section>
        }
    });
    view.into_any()
}
