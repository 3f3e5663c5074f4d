//! A preset's own page: its store page, requirements, diagnostics and routing table.

use goalpost_model::{
    preset::{Origin, Preset, Routing, RoutingRow},
    requirement::Requirement,
    share::{join_words, segment},
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api,
    widgets::{
        self, Tone, all, badge,
        presets::{badges, diagnostics},
        section,
    },
};

pub fn preset(id: &str) -> AnyView {
    let id = id.to_owned();
    api::load(move || Some(api::preset_details(&id))).or_not_found().view(|details| {
        let summary = &details.preset.summary;
        let open = summary.enabled.then(|| {
            widgets::link_button("button primary", lu::LuPlay, t!("Use"), format!("/presets/{}", segment(&summary.id)))
        });
        let folder = (summary.origin != Origin::Bundled).then(|| widgets::code(&details.path));
        let found = if summary.diagnostics.is_empty() {
            widgets::callout(Tone::Good, &t!("No errors and no warnings."))
        } else {
            diagnostics(&summary.diagnostics)
        };
        let routing = details.routing.as_ref().map_or_else(
            || widgets::note(&t!("This preset has no variants: every agent gets the same templates.")),
            routing,
        );
        view! {
            {widgets::page_header(summary.name.clone(), &summary.description, open.into_any())}
            <div class="chips">{badges(summary)}{folder}</div>
            {section(t!("Diagnostics"), found)}
            {section(t!("Requirements"), requirements(&details.preset))}
            {section(t!("Routing"), routing)}
            {details.store_page_html.clone().map(|html| section(t!("About"), widgets::markdown(html)))}
        }
        .into_any()
    })
}

pub fn requirements(preset: &Preset) -> AnyView {
    let line = |requirement: &Requirement| {
        let probe = (!requirement.probe.is_empty()).then(|| {
            all([
                badge(Tone::Warning, Some(lu::LuTerminal), t!("Goalpost will run")),
                widgets::code(&join_words(&requirement.probe)),
            ])
        });
        let bound = Some(requirement.bound_by(&preset.form.commands))
            .filter(|commands| !commands.is_empty());
        let details = bound.map(|commands| {
            widgets::note(&t!("Used by: %{commands}", commands = commands.join(", ")))
        });
        let source = requirement
            .source
            .as_ref()
            .map(|source| widgets::note(&t!("Its source is `%{source}`.", source)));
        widgets::row(
            all([
                widgets::requirement_title(&requirement.kind, &requirement.name),
                probe.into_any(),
            ]),
            all([details.into_any(), source.into_any()]),
            ().into_any(),
        )
    };
    if preset.requirements.is_empty() {
        widgets::note(&t!("It needs nothing but an agent."))
    } else {
        widgets::rows(preset.requirements.iter().map(line))
    }
}

fn routing(routing: &Routing) -> AnyView {
    let row = |row: &RoutingRow| {
        let agents = if row.families.is_empty() {
            t!("Any other agent")
        } else {
            row.families.join(", ")
        };
        view! { <tr><th scope="row">{agents}</th>{all(row.variants.iter().map(|variant| view! { <td>{widgets::code(variant)}</td> }.into_any()))}</tr> }.into_any()
    };
    let languages = all(routing
        .languages
        .iter()
        .map(|language| view! { <th scope="col">{language.clone()}</th> }.into_any()));
    let unreachable = (!routing.unreachable.is_empty()).then(|| {
        widgets::note(&t!(
            "Never chosen: %{variants}",
            variants = routing.unreachable.join(", ")
        ))
    });
    view! {
        <div class="table" tabindex="0">
            <table><thead><tr><th scope="col">{t!("Family")}</th>{languages}</tr></thead><tbody>{all(routing.rows.iter().map(row))}</tbody></table>
        </div>
        {unreachable}
    }
    .into_any()
}
