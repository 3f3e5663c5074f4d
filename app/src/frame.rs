//! What surrounds every page.

use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    keyboard::listen_to_keys,
    language,
    live::Live,
    overlays::{Overlay, Overlays},
    parts,
    reactive::{dynamic, memo},
    route::Route,
    router::Router,
    title::Title,
    widgets::{Button, Callout, Icon, Look, Tone, When},
};

#[component]
pub fn App(address: String, title: Title) -> impl IntoView {
    let live = Live::provide();
    Router::provide(address);
    title.provide();
    let router = Router::get();
    let overlay = RwSignal::new(None);
    listen_to_keys(overlay);
    let page = dynamic(move || {
        router.visits.track();
        untrack(|| parts::draw(router.route()))
    });
    view! {
        <a class="skip" href="#main">
            {t!("Skip to the content")}
        </a>
        <TopBar overlay />
        <div class="connection" role="status">
            <When holds=move || !live.is_connected.get()>
                <Callout
                    tone=Tone::Warning
                    text=t!("The connection to Goalpost is lost. Trying again…")
                />
            </When>
        </div>
        <main id="main" tabindex="-1">
            {page}
        </main>
        <Overlays overlay />
    }
}

#[component]
fn TopBar(overlay: RwSignal<Option<Overlay>>) -> impl IntoView {
    let (other_language, its_name) = language::other();
    let links = Route::places().map(|(address, label)| view! { <PlaceLink address label /> });
    view! {
        <header class="top-bar">
            <a class="brand" href="/">
                <svg
                    class="icon"
                    viewBox="4 4 24 24"
                    aria-hidden="true"
                    inner_html=GOALPOST_SHAPE
                ></svg>
                "Goalpost"
            </a>
            <nav aria-label=t!("Main")>{Vec::from(links)}</nav>
            <div class="actions">
                <Button
                    icon=lu::LuSearch
                    label=t!("Jump to…")
                    look=Look::Quiet
                    on_click=move || overlay.set(Some(Overlay::Palette))
                />
                <button
                    type="button"
                    class="button quiet"
                    lang=other_language.tag()
                    on:click=move |_| language::switch_to(other_language)
                >
                    <Icon symbol=lu::LuLanguages />
                    {its_name}
                </button>
            </div>
        </header>
    }
}

const GOALPOST_SHAPE: &str = r#"<path d="M9 7v10h14V7M16 17v9" stroke-width="3" />"#;

#[component]
fn PlaceLink(address: &'static str, label: String) -> impl IntoView {
    let router = Router::get();
    let current = memo(move || (router.route().place() == Route::of(address)).then_some("page"));
    view! {
        <a href=address aria-current=current>
            {label}
        </a>
    }
}
