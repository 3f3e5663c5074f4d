//! The command palette: what can be done on this page, and the way to any page, preset or run.

use icondata_lu as lu;
use leptos::prelude::*;

use crate::{
    api::{self, Common},
    browser,
    navigation::Navigation,
    route::{form_address, places, run_address},
    widgets::{Dialog, Highlight, Icon, Note, Symbol, TextInput},
};

/// What a page offers to the palette.
const PAGE_ACTIONS: &str = "[data-commands] :is(a, button):not([data-no-command] *)";

#[derive(Clone)]
enum Deed {
    Go(String),
    /// Clicks the page's action at this place.
    Click(usize),
}

#[derive(Clone)]
struct Offer {
    symbol: Symbol,
    label: String,
    kind: String,
    deed: Deed,
}

#[component]
pub fn Palette(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let search = RwSignal::new(String::new());
    let settled = browser::settled(move || search.get());
    let presets = Common::get().presets;
    let runs = api::load_later(move || Some(api::run_titles(&settled.get())));
    let own = offers_of_page();
    let highlight = Highlight::new("#palette-offers", search.into());
    let list = move || {
        let mut offers = own.clone();
        let enabled = presets
            .get()
            .into_iter()
            .flatten()
            .filter(|preset| preset.enabled);
        offers.extend(enabled.map(|preset| Offer {
            symbol: lu::LuPackage,
            label: preset.name,
            kind: t!("Preset"),
            deed: Deed::Go(form_address(&preset.id)),
        }));
        let wanted = search.get().to_lowercase();
        offers.retain(|offer| offer.label.to_lowercase().contains(wanted.trim()));
        offers.sort_by_key(|offer| !offer.label.to_lowercase().starts_with(wanted.trim()));
        // Runs of an older search would take an early Enter.
        let found = runs
            .get()
            .filter(|_| settled.get() == search.get() && !runs.is_stale());
        let is_complete = found.is_some();
        offers.extend(
            found
                .into_iter()
                .flat_map(|page| page.runs)
                .map(|run| Offer {
                    symbol: lu::LuPlay,
                    label: run.title,
                    kind: t!("Run"),
                    deed: Deed::Go(run_address(&run.id)),
                }),
        );
        let nothing = (is_complete && offers.is_empty()).then(|| {
            view! {
                <li>
                    <Note text=t!("Nothing matches.") />
                </li>
            }
        });
        let lines = offers.into_iter().enumerate().map(
            |(place, offer)| view! { <OfferLine offer current=highlight.mark(place) on_close /> },
        );
        (lines.collect_view(), nothing)
    };
    view! {
        <Dialog title=t!("Jump to…") on_close>
            <div on:keydown=move |event| highlight.obey(&event)>
                <TextInput
                    id="palette"
                    text=search
                    name=t!("Search")
                    placeholder=t!("A page, a preset, a run or an action")
                    has_autofocus=true
                />
            </div>
            <ul id="palette-offers" class="options">
                {list}
            </ul>
        </Dialog>
    }
}

fn offers_of_page() -> Vec<Offer> {
    let actions = browser::find_all(PAGE_ACTIONS)
        .into_iter()
        .enumerate()
        .map(|(place, action)| Offer {
            symbol: lu::LuZap,
            label: action.inner_text().replace('\n', " "),
            kind: t!("On this page"),
            deed: Deed::Click(place),
        });
    let pages = places().map(|(address, label)| Offer {
        symbol: lu::LuArrowRight,
        label,
        kind: t!("Page"),
        deed: Deed::Go(address.to_owned()),
    });
    // The places stand first, so that a stray Enter keeps or deletes nothing.
    pages.into_iter().chain(actions).collect()
}

#[component]
fn OfferLine(
    offer: Offer,
    current: Memo<Option<&'static str>>,
    on_close: Callback<()>,
) -> impl IntoView {
    let Offer {
        symbol,
        label,
        kind,
        deed,
    } = offer;
    let navigation = Navigation::get();
    let own_label = label.clone();
    let choose = move |_| {
        on_close.run(());
        match &deed {
            Deed::Go(address) => navigation.go(address),
            Deed::Click(place) => click_action(*place, own_label.clone()),
        }
    };
    view! {
        <li>
            <button type="button" data-option="" aria-current=current on:click=choose>
                <Icon symbol />
                <strong>{label}</strong>
                <span class="note">{kind}</span>
            </button>
        </li>
    }
}

/// Once the dialog has closed, and only if the page still has that action there.
fn click_action(place: usize, label: String) {
    browser::after(std::time::Duration::ZERO, move || {
        let actions = browser::find_all(PAGE_ACTIONS);
        if let Some(action) = actions
            .get(place)
            .filter(|action| action.inner_text().replace('\n', " ") == label)
        {
            action.click();
        }
    });
}
