//! What surrounds every page.

use icondata_lu as lu;
use leptos::{ev::MouseEvent, prelude::*};
use leptos_router::hooks::use_location;

use crate::{
    browser,
    keyboard::listen_to_keys,
    language,
    live::Live,
    navigation::{Arrival, Navigation},
    overlays::{Overlay, Overlays},
    route::{SETTINGS, is_under, places},
    widgets::{Button, ButtonStyle, Callout, Icon, Tone},
};

#[component]
pub fn Frame(arrival: StoredValue<Arrival>, children: Children) -> impl IntoView {
    Navigation::provide(arrival);
    let live = Live::get();
    let overlay = RwSignal::new(None);
    listen_to_keys(overlay);
    // The router would take the link for one that opens the page afresh.
    let skip = |click: MouseEvent| {
        click.prevent_default();
        let _ = browser::find("main").map(|main| main.focus());
    };
    view! {
        <a class="skip" href="#main" on:click=skip>
            {t!("Skip to the content")}
        </a>
        <TopBar overlay />
        <div class="connection" role="status">
            <Show when=move || !live.is_connected.get()>
                <Callout
                    tone=Tone::Warning
                    text=t!("The connection to Goalpost is lost. Trying again…")
                />
            </Show>
        </div>
        <main id="main" tabindex="-1">
            {children()}
        </main>
        <Overlays overlay />
    }
}

#[component]
fn TopBar(overlay: RwSignal<Option<Overlay>>) -> impl IntoView {
    let (other_language, its_name) = language::other();
    // A phone has no room for it among the others.
    let links = places()
        .into_iter()
        .filter(|(address, _)| *address != SETTINGS);
    let links = links
        .map(|(address, label)| view! { <PlaceLink address label /> })
        .collect_view();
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
            <nav aria-label=t!("Main")>{links}</nav>
            <div class="actions">
                <Button
                    icon=lu::LuSearch
                    label=t!("Jump to…")
                    kind=ButtonStyle::Quiet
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
                <a
                    class="button quiet"
                    href=SETTINGS
                    title=t!("Settings")
                    aria-label=t!("Settings")
                >
                    <Icon symbol=lu::LuSettings />
                </a>
            </div>
        </header>
    }
}

const GOALPOST_SHAPE: &str = r#"<path d="M9 7v10h14V7M16 17v9" stroke-width="3" />"#;

#[component]
fn PlaceLink(address: &'static str, label: String) -> impl IntoView {
    let path = use_location().pathname;
    let current = move || is_under(&path.read(), address).then_some("page");
    view! {
        <a href=address aria-current=current>
            {label}
        </a>
    }
}
