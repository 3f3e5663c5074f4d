//! All runs, searched and filtered. The address holds the filter, so it survives a reload.

use goalpost_model::{
    copy::short_size,
    inbox::Shelf,
    run::{SHOWN_LEVELS, Status},
    share::filled_address,
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Common},
    browser,
    language::translate,
    names::Names,
    navigation::{self, Navigation},
    status_word::status_word,
    widgets::{
        AfterLoading, Binding, Button, ButtonStyle, Empty, InputKind, LinkButton, Loading, Note,
        PageHeader, Refusal, Select, TextInput, run_list::RunList,
    },
};

const PARAMETERS: [&str; 6] = ["search", "shelf", "status", "preset", "agent", "before"];
/// More than anyone types, and little enough for an address.
const LONGEST_SEARCH: usize = 4000;

#[component]
pub fn RunsPage() -> impl IntoView {
    let navigation = Navigation::get();
    let values = PARAMETERS.map(|name| RwSignal::new(navigation::parameter(name)));
    let [typed, shelf, status, preset, agent, before] = values;
    let search = browser::settled(move || typed.get().chars().take(LONGEST_SEARCH).collect());
    let filter = move || {
        let mut filter = values.map(|value| value.get_untracked());
        values[1..].iter().for_each(Track::track);
        filter[0] = search.get();
        filter
    };
    let page = api::load(move || Some(api::runs(&pairs(&filter()))));
    Effect::new(move || navigation.show(&filled_address("/runs", &pairs(&filter()))));
    let narrowing = move |value: RwSignal<String>| {
        let set = move |chosen| {
            before.set(String::new());
            value.set(chosen);
        };
        Binding::new(move || value.get(), set)
    };
    let runs = Memo::new(move |_| page.get().map(|page| page.runs).unwrap_or_default());
    let names = Names::new();
    let placeholder = move || match page.result() {
        None => view! { <Loading /> }.into_any(),
        Some(Err(error)) => view! { <Refusal error /> }.into_any(),
        Some(Ok(page)) => {
            let is_filtered = filter().iter().any(|value| !value.is_empty());
            page.runs
                .is_empty()
                .then(|| view! { <NoRuns is_filtered /> })
                .into_any()
        }
    };
    let next = Memo::new(move |_| {
        page.get()
            .and_then(|page| page.next)
            .map(|next| next.to_string())
            .unwrap_or_default()
    });
    view! {
        <AfterLoading until=vec![page.pending()]>
            <PageHeader title=t!("Runs") lead=t!("From the browser, the command line and the API.")>
                <LinkButton
                    icon=lu::LuPlus
                    label=t!("New run")
                    address="/"
                    kind=ButtonStyle::Primary
                />
            </PageHeader>
            <Filters
                search=narrowing(typed)
                shelf=narrowing(shelf)
                status=narrowing(status)
                preset=narrowing(preset)
                agent=narrowing(agent)
            />
            {placeholder}
            <RunList runs names />
            <div class="actions pager">
                <Show when=move || !before.get().is_empty()>
                    <Button
                        icon=lu::LuArrowLeft
                        label=t!("Newest")
                        on_click=move || before.set(String::new())
                    />
                </Show>
                <Show when=move || !next.get().is_empty()>
                    <Button
                        icon=lu::LuArrowRight
                        label=t!("Older")
                        on_click=move || before.set(next.get_untracked())
                    />
                </Show>
            </div>
            <CopyUsage />
        </AfterLoading>
    }
}

fn pairs(filter: &[String; 6]) -> Vec<(&str, &str)> {
    PARAMETERS
        .into_iter()
        .zip(filter.iter().map(String::as_str))
        .collect()
}

#[component]
fn Filters(
    search: Binding<String>,
    shelf: Binding<String>,
    status: Binding<String>,
    preset: Binding<String>,
    agent: Binding<String>,
) -> impl IntoView {
    let or_any = |any: String, options: Vec<(String, String)>| {
        [vec![(String::new(), any)], options].concat()
    };
    let shelves = Shelf::ALL.map(|shelf| (shelf.name().to_owned(), translate(&shelf.title())));
    let levels = SHOWN_LEVELS.map(|level| (level.name(), translate(&level.title())));
    let others = [
        ("scheduled", t!("Scheduled")),
        ("undone", t!("Undone")),
        ("discarded", t!("Discarded")),
    ];
    let states = levels
        .into_iter()
        .chain(Status::ALL.map(|status| (status.name(), status_word(status))))
        .chain(others);
    let states = states.map(|(name, word)| (name.to_owned(), word)).collect();
    let presets = Common::get().presets;
    let preset_options = move || {
        let presets = presets.get().into_iter().flatten();
        or_any(
            t!("Any preset"),
            presets.map(|preset| (preset.id, preset.name)).collect(),
        )
    };
    let agents = Common::get().agents;
    let agent_options = move || {
        let installed = agents
            .get()
            .into_iter()
            .flatten()
            .filter(|agent| agent.path.is_some());
        or_any(
            t!("Any agent"),
            installed.map(|agent| (agent.name, agent.label)).collect(),
        )
    };
    view! {
        <div class="toolbar filters">
            <TextInput
                id="run-search"
                text=search
                kind=InputKind::Search
                name=t!("Search runs")
                placeholder=t!("Search runs")
            />
            <Select
                id="shelf"
                name=t!("Inbox")
                options=or_any(t!("Whole inbox"), shelves.into())
                value=shelf
            />
            <Select
                id="status"
                name=t!("State")
                options=or_any(t!("Any state"), states)
                value=status
            />
            <Select id="preset" name=t!("Preset") options=preset_options value=preset />
            <Select id="agent" name=t!("Agent") options=agent_options value=agent />
        </div>
    }
}

#[component]
fn CopyUsage() -> impl IntoView {
    let usage = api::load_later(|| Some(api::copy_usage()));
    move || {
        let usage = usage.get().filter(|usage| usage.count > 0)?;
        let text = t!(
            "Private copies: %{count}, taking %{size}. Keep or discard a run to free its copy.",
            count = usage.count,
            size = short_size(usage.bytes)
        );
        Some(view! { <Note text /> })
    }
}

#[component]
fn NoRuns(is_filtered: bool) -> impl IntoView {
    let (icon, title, next_step) = if is_filtered {
        (
            lu::LuSearch,
            t!("No run matches"),
            t!("Try other words, or widen the filters."),
        )
    } else {
        (
            lu::LuInbox,
            t!("No runs yet"),
            t!("Pick a preset and press Start. The run shows up here."),
        )
    };
    view! { <Empty icon title next_step /> }
}
