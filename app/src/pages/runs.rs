//! All runs, searched and filtered. The address holds the filter, so it survives a reload.

use goalpost_model::{copy::short_size, run::Status, share::filled_address};
use icondata_lu as lu;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use crate::{
    api, browser,
    live::Live,
    status_word::status_word,
    widgets::{self, Button, Text, run_list::run_list},
};

pub fn runs() -> AnyView {
    let (query, live) = (use_query_map().get_untracked(), Live::get());
    let [typed, state, preset, agent, before] = ["search", "status", "preset", "agent", "before"]
        .map(|name| RwSignal::new(query.get(name).unwrap_or_default()));
    let search = browser::settled(typed.into());
    let filter = move || {
        [
            ("search", search.get()),
            ("status", state.get()),
            ("preset", preset.get()),
            ("agent", agent.get()),
            ("before", before.get()),
        ]
    };
    let page = api::load(move || {
        live.track_runs();
        Some(api::runs(
            &filter()
                .each_ref()
                .map(|(name, value)| (*name, value.as_str())),
        ))
    });
    Effect::new(move |earlier: Option<()>| {
        let address = filled_address(
            "/runs",
            &filter()
                .each_ref()
                .map(|(name, value)| (*name, value.as_str())),
        );
        earlier.inspect(|()| browser::show_address(&address));
    });

    let narrow = move |signal: RwSignal<String>, value| {
        before.set(String::new());
        signal.set(value);
    };
    let choice =
        move |id, any: String, signal: RwSignal<String>, options: Vec<(String, String)>, name| {
            widgets::select(
                id,
                Some(name),
                [(String::new(), any)].into_iter().chain(options).collect(),
                signal.into(),
                move |value| narrow(signal, value),
            )
        };
    let presets = api::load(|| Some(api::presets()));
    let agents = api::load(|| Some(api::agents()));
    let preset_choice = widgets::dynamic(move || {
        let presets = presets.get().into_iter().flatten();
        let options = presets.map(|preset| (preset.id, preset.name));
        choice(
            "preset",
            t!("Any preset"),
            preset,
            options.collect(),
            t!("Preset"),
        )
    });
    let agent_choice = widgets::dynamic(move || {
        let options = agents
            .get()
            .into_iter()
            .flatten()
            .filter(|agent| agent.path.is_some())
            .map(|agent| (agent.name, agent.label));
        choice(
            "agent",
            t!("Any agent"),
            agent,
            options.collect(),
            t!("Agent"),
        )
    });
    let states = Status::ALL.map(|state| (state.name().to_owned(), status_word(state)));
    let list = page.view(move |page| {
        let pager = pager(before, page.next);
        let is_filtered = filter().iter().any(|(_, value)| !value.is_empty());
        let list = if page.runs.is_empty() {
            no_runs(is_filtered)
        } else {
            run_list(page.runs)
        };
        widgets::all([list, pager])
    });
    view! {
        {widgets::page_header(t!("Runs"), &t!("From the browser, the command line and the API."), widgets::link_button("button primary", lu::LuPlus, t!("New run"), "/".into()))}
        <div class="toolbar filters">
            {Text::new("run-search", typed.into(), move |words| narrow(typed, words)).search(t!("Search runs"))}
            {choice("status", t!("Any state"), state, states.into(), t!("State"))}
            {preset_choice}
            {agent_choice}
        </div>
        {list}
        {copy_usage(live)}
    }
    .into_any()
}

fn pager(before: RwSignal<String>, next: Option<i64>) -> AnyView {
    let newest = (!before.get().is_empty()).then(|| {
        Button::new(lu::LuArrowLeft, t!("Newest")).on_click(move || before.set(String::new()))
    });
    let older = next.map(|next| {
        Button::new(lu::LuArrowRight, t!("Older")).on_click(move || before.set(next.to_string()))
    });
    view! { <div class="actions pager">{newest}{older}</div> }.into_any()
}

fn copy_usage(live: Live) -> AnyView {
    let usage = api::load_later(move || {
        live.track_runs();
        Some(api::copy_usage())
    });
    widgets::dynamic(move || {
        let usage = usage.get().filter(|usage| usage.count > 0);
        let text = usage.map(|usage| {
            t!(
                "Private copies: %{count}, taking %{size}. Keep or discard a run to free its copy.",
                count = usage.count,
                size = short_size(usage.bytes)
            )
        });
        text.as_deref().map(widgets::note).into_any()
    })
}

fn no_runs(is_filtered: bool) -> AnyView {
    if is_filtered {
        let next_step = t!("Try other words, or widen the filters.");
        return widgets::empty(lu::LuSearch, t!("No run matches"), &next_step);
    }
    let next_step = t!("Pick a preset and press Start. The run shows up here.");
    widgets::empty(lu::LuInbox, t!("No runs yet"), &next_step)
}
