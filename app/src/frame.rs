//! The app: its navigation and its routes.

use goalpost_model::Locale;
use icondata_lu as lu;
use leptos::prelude::*;
use leptos_meta::provide_meta_context;
use leptos_router::{
    components::{FlatRoutes, Route, Router},
    hooks::use_location,
    path,
};

use crate::{
    api::Replies,
    language,
    live::Live,
    pages,
    side::ON_SERVER,
    widgets::{self, Tone, icon},
};

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    if !ON_SERVER {
        Replies::provide_from_page();
    }
    let live = Live::provide();
    let connection_lost = move || {
        widgets::callout(
            Tone::Warning,
            &t!("The connection to Goalpost is lost. Trying again…"),
        )
    };
    view! {
        <Router>
            <a class="skip" href="#main" rel="external">{t!("Skip to the content")}</a>
            {top_bar()}
            <div class="connection" role="status">{widgets::when(move || !live.connected.get(), connection_lost)}</div>
            <main id="main" tabindex="-1">
                <FlatRoutes fallback=pages::not_found>
                    <Route path=path!("/") view=pages::home />
                    <Route path=path!("/runs") view=pages::runs />
                    <Route path=path!("/runs/:id") view=|| pages::by_id(pages::run) />
                    <Route path=path!("/presets") view=pages::presets />
                    <Route path=path!("/presets/:id") view=|| pages::by_id(crate::form::page) />
                    <Route path=path!("/presets/:id/about") view=|| pages::by_id(pages::preset) />
                    <Route path=path!("/skills") view=pages::skills />
                    <Route path=path!("/skills/install") view=pages::install />
                    <Route path=path!("/projects") view=pages::projects />
                    <Route path=path!("/agents") view=pages::agents />
                </FlatRoutes>
            </main>
        </Router>
    }
}

#[component]
fn Navigation() -> impl IntoView {
    let path = use_location().pathname;
    let link = move |(address, label): (&'static str, String)| {
        let is_current = move || {
            path.with(|path| {
                if address == "/" {
                    path == "/"
                } else {
                    path.starts_with(address)
                }
            })
        };
        view! { <a href=address aria-current=move || is_current().then_some("page")>{label}</a> }
    };
    let places = [
        ("/", t!("Home")),
        ("/runs", t!("Runs")),
        ("/presets", t!("Presets")),
        ("/skills", t!("Skills")),
        ("/projects", t!("Projects")),
        ("/agents", t!("Agents")),
    ];
    view! { <nav aria-label=t!("Main")>{places.into_iter().map(link).collect_view()}</nav> }
}

fn top_bar() -> AnyView {
    let (other, its_name) = if language::current() == Locale::English {
        (Locale::Chinese, "中文")
    } else {
        (Locale::English, "English")
    };
    view! {
        <header class="top-bar">
            <a class="brand" href="/"><svg class="icon" viewBox="4 4 24 24" aria-hidden="true"><path d="M9 7v10h14V7M16 17v9" stroke-width="3" /></svg> "Goalpost"</a>
            <Navigation />
            <button type="button" class="button quiet" lang=other.tag() on:click=move |_| language::switch_to(other)>
                {icon(lu::LuLanguages)} {its_name}
            </button>
        </header>
    }
    .into_any()
}
