//! Home: the presets, and what is running or has ended.

use goalpost_model::{
    preset::{PresetSummary, Trust},
    run::Run,
    share::segment,
};
use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api, browser,
    live::{Live, NOTIFY_SETTING},
    widgets::{self, Button, Text, Tone, all, run_list::run_list},
};

/// The preset that stands first.
const FEATURED: &str = "goal";
const LAST_VISIT: &str = "goalpost.lastVisit";

pub fn home() -> AnyView {
    let (presets, agents) = (
        api::load(|| Some(api::presets())),
        api::load(|| Some(api::agents())),
    );
    let search = RwSignal::new(String::new());
    let featured = widgets::dynamic(move || {
        presets
            .get()
            .into_iter()
            .flatten()
            .find(|preset| preset.id == FEATURED && preset.enabled)
            .map(feature)
            .into_any()
    });
    let cards = presets.view(move |presets| {
        widgets::dynamic(move || {
            let wanted = search.read().trim().to_lowercase();
            let matches = |preset: &&PresetSummary| {
                [&preset.id, &preset.name, &preset.description]
                    .iter()
                    .any(|text| text.to_lowercase().contains(&wanted))
            };
            let listed = presets.iter().filter(|preset| {
                !preset.turned_off
                    && (preset.id != FEATURED || !preset.enabled || !wanted.is_empty())
            });
            match listed.filter(matches).map(card).collect::<Vec<_>>() {
                none if none.is_empty() => widgets::empty(
                    lu::LuSearch,
                    t!("No preset matches"),
                    &t!("Try other words, or add one on the Presets page."),
                ),
                cards => view! { <ul class="cards">{cards}</ul> }.into_any(),
            }
        })
    });
    let has_no_agent = move || {
        agents
            .get()
            .is_some_and(|agents| agents.iter().all(|agent| agent.path.is_none()))
    };
    let get_an_agent = || {
        let how = widgets::link_button("button", lu::LuBot, t!("How to get one"), "/agents".into());
        view! { <div class="banner">{widgets::callout(Tone::Warning, &t!("No coding agent is installed yet. Goalpost needs one to work."))}{how}</div> }.into_any()
    };
    let of_teams = api::load(|| Some(api::team_presets()));
    let has_untrusted = move || {
        of_teams
            .get()
            .into_iter()
            .flatten()
            .any(|preset| preset.trust != Trust::Trusted)
    };
    let look_them_over = || {
        let link = widgets::link_button("button", lu::LuEye, t!("Look"), "/presets".into());
        view! { <div class="banner">{widgets::callout(Tone::Neutral, &t!("A project of yours has presets that you have not trusted yet."))}{link}</div> }.into_any()
    };
    view! {
        {widgets::tab_title(t!("Home").into())}
        <h1 class="visually-hidden">"Goalpost"</h1>
        {widgets::when(has_no_agent, get_an_agent)}
        {widgets::when(has_untrusted, look_them_over)}
        <div class="home">
            <div class="home-presets">
                {featured}
                <header class="toolbar"><h2>{t!("Presets")}</h2>{Text::bound("preset-search", search).search(t!("Search presets"))}</header>
                {cards}
            </div>
            <aside class="home-runs" aria-label=t!("Runs")>{runs()}{notifications()}</aside>
        </div>
    }
    .into_any()
}

fn feature(preset: PresetSummary) -> AnyView {
    view! {
        <a class="feature" href=format!("/presets/{}", segment(&preset.id))>
            {widgets::preset_icon(preset.icon.as_deref())}
            <div><h2>{preset.name}</h2><p>{preset.description}</p></div>
            <span class="button primary">{t!("Write a goal")}{widgets::icon(lu::LuArrowRight)}</span>
        </a>
    }
    .into_any()
}

fn card(preset: &PresetSummary) -> AnyView {
    let disabled =
        (!preset.enabled).then(|| widgets::badge(Tone::Bad, Some(lu::LuCircleX), t!("Disabled")));
    view! {
        <li>
            <a class="card" href=format!("/presets/{}", segment(&preset.id))>
                {widgets::preset_icon(preset.icon.as_deref())}
                <h3>{preset.name.clone()}</h3>
                <p>{preset.description.clone()}</p>
                {disabled}
            </a>
        </li>
    }
    .into_any()
}

fn runs() -> AnyView {
    let live = Live::get();
    let list = move |status: &'static str, limit: &'static str| {
        api::load(move || {
            live.track_runs();
            Some(api::runs(&[("status", status), ("limit", limit)]))
        })
    };
    let (active, latest) = (list("queued,running,waiting", "50"), list("", "30"));
    let last_visit = RwSignal::new(i64::MAX);
    Effect::new(move |earlier: Option<()>| {
        if earlier.is_none() {
            last_visit.set(
                browser::setting(LAST_VISIT)
                    .and_then(|time| time.parse().ok())
                    .unwrap_or(i64::MAX),
            );
        }
        // A run that ends while the user looks on has been seen.
        live.track_runs();
        if earlier.is_none() || document().has_focus().unwrap_or(false) {
            browser::set_setting(LAST_VISIT, Some(&crate::live::clock().to_string()));
        }
    });
    latest.view(move |page| {
        if page.runs.is_empty() {
            return widgets::section(
                t!("Runs"),
                widgets::empty(
                    lu::LuInbox,
                    t!("No runs yet"),
                    &t!("Pick a preset and press Start. The run shows up here."),
                ),
            );
        }
        widgets::dynamic(move || {
            let ended = page
                .runs
                .iter()
                .filter(|run| run.status.is_final())
                .cloned();
            let (news, mut recent): (Vec<Run>, Vec<Run>) =
                ended.partition(|run| run.ended_at > Some(last_visit.get()));
            recent.truncate(8);
            let groups = [
                (
                    t!("Active"),
                    active.get().map(|page| page.runs).unwrap_or_default(),
                ),
                (t!("Ended since your last visit"), news),
                (t!("Recent"), recent),
            ];
            let groups = groups
                .into_iter()
                .filter(|(_, runs)| !runs.is_empty())
                .map(|(title, runs)| widgets::section(title, run_list(runs)));
            all(groups.chain([widgets::link_button(
                "button quiet",
                lu::LuList,
                t!("All runs"),
                "/runs".into(),
            )]))
        })
    })
}

fn notifications() -> AnyView {
    use web_sys::{Notification, NotificationPermission};
    let (is_on, is_blocked) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || {
        is_on.set(
            browser::setting(NOTIFY_SETTING).is_some()
                && Notification::permission() == NotificationPermission::Granted,
        );
    });
    let switch = move || {
        let wanted = !is_on.get_untracked();
        leptos::task::spawn_local(async move {
            if let Some(asking) = wanted
                .then(Notification::request_permission)
                .and_then(Result::ok)
            {
                let _ = wasm_bindgen_futures::JsFuture::from(asking).await;
            }
            let is_allowed =
                wanted && Notification::permission() == NotificationPermission::Granted;
            browser::set_setting(NOTIFY_SETTING, is_allowed.then_some("on"));
            is_on.try_set(is_allowed);
            is_blocked.try_set(wanted && !is_allowed);
        });
    };
    let button = widgets::dynamic(move || {
        let button = if is_on.get() {
            Button::new(lu::LuBellOff, t!("Stop notifying me"))
        } else {
            Button::new(lu::LuBell, t!("Notify me when a run ends"))
        };
        button.quiet().on_click(switch)
    });
    all([
        button,
        widgets::when(
            move || is_blocked.get(),
            || {
                widgets::note(&t!(
                    "The browser blocks notifications. Allow them in its settings for this site."
                ))
            },
        ),
    ])
}
