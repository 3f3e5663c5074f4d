//! A preset's own page: its store page, requirements, diagnostics and routing table.

use goalpost_model::{
    preset::{Origin, Preset, PresetDetails, Routing, RoutingRow},
    requirement::Requirement,
    share::join_words,
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api, navigation,
    route::form_address,
    widgets::{
        AfterLoading, Badge, ButtonStyle, Callout, Chips, Code, LinkButton, Markdown, Note,
        PageHeader, Row, Rows, Section, Tone,
        presets::{Diagnostics, PresetBadges, RequirementTitle, used_by},
        show_loaded,
    },
};

#[component]
pub fn AboutPage() -> impl IntoView {
    let preset = navigation::id_in_path();
    let details = api::load(move || Some(api::preset_details(&preset).or_not_found()));
    let content = show_loaded(details, |details| view! { <About details /> });
    view! { <AfterLoading until=vec![details.pending()]>{content}</AfterLoading> }
}

#[component]
fn About(details: PresetDetails) -> impl IntoView {
    let summary = details.preset.summary.clone();
    let address = form_address(&summary.id);
    let open = summary.enabled.then(
        || view! { <LinkButton icon=lu::LuPlay label=t!("Use") address kind=ButtonStyle::Primary /> },
    );
    let folder = (summary.origin != Origin::Bundled).then(|| view! { <Code text=details.path /> });
    let found = if summary.diagnostics.is_empty() {
        view! { <Callout tone=Tone::Good text=t!("No errors and no warnings.") /> }.into_any()
    } else {
        view! { <Diagnostics all=summary.diagnostics.clone() /> }.into_any()
    };
    let routing = match details.routing {
        Some(routing) => view! { <RoutingTable routing /> }.into_any(),
        None => view! { <Note text=t!("This preset has no variants: every agent gets the same templates.") /> }.into_any(),
    };
    view! {
        <PageHeader title=summary.name.clone() lead=summary.description.clone()>
            {open}
        </PageHeader>
        <Chips>
            <PresetBadges preset=summary />
            {folder}
        </Chips>
        <Section title=t!("Diagnostics")>{found}</Section>
        <Section title=t!("Requirements")>
            <Requirements preset=details.preset />
        </Section>
        <Section title=t!("Routing")>{routing}</Section>
        {details
            .store_page_html
            .map(|html| {
                view! {
                    <Section title=t!("About")>
                        <Markdown html />
                    </Section>
                }
            })}
    }
}

#[component]
pub fn Requirements(preset: Preset) -> impl IntoView {
    if preset.requirements.is_empty() {
        return view! { <Note text=t!("It needs nothing but an agent.") /> }.into_any();
    }
    let commands = preset.form.commands;
    let draw = |requirement: Requirement| {
        let users = used_by(&requirement.bound_by(&commands), &commands);
        view! { <RequirementRow requirement users /> }
    };
    let rows = preset.requirements.into_iter().map(draw).collect_view();
    view! { <Rows>{rows}</Rows> }.into_any()
}

#[component]
fn RequirementRow(requirement: Requirement, users: String) -> impl IntoView {
    let probe = (!requirement.probe.is_empty()).then(|| {
        view! {
            <Badge tone=Tone::Warning icon=lu::LuTerminal text=t!("Goalpost will run") />
            <Code text=join_words(&requirement.probe) />
        }
    });
    let source = requirement
        .source
        .map(|source| t!("Its source is `%{source}`.", source));
    let title = view! {
        <RequirementTitle kind=requirement.kind name=requirement.name />
        {probe}
    }
    .into_any();
    view! {
        <Row title>
            <Note text=users />
            <Note text=source.unwrap_or_default() />
        </Row>
    }
}

#[component]
fn RoutingTable(routing: Routing) -> impl IntoView {
    let draw = |row: RoutingRow| {
        let agents = if row.families.is_empty() {
            t!("Any other agent")
        } else {
            row.families.join(", ")
        };
        let variants = row
            .variants
            .into_iter()
            .map(|text| {
                view! {
                    <td>
                        <Code text />
                    </td>
                }
            })
            .collect_view();
        view! {
            <tr>
                <th scope="row">{agents}</th>
                {variants}
            </tr>
        }
    };
    let languages = routing
        .languages
        .into_iter()
        .map(|language| view! { <th scope="col">{language}</th> })
        .collect_view();
    let variants = routing.unreachable.join(", ");
    view! {
        <div class="table" tabindex="0">
            <table>
                <thead>
                    <tr>
                        <th scope="col">{t!("Family")}</th>
                        {languages}
                    </tr>
                </thead>
                <tbody>{routing.rows.into_iter().map(draw).collect_view()}</tbody>
            </table>
        </div>
        {(!variants.is_empty())
            .then(|| view! { <Note text=t!("Never chosen: %{variants}", variants) /> })}
    }
}
