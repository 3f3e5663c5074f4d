//! Home: a composer for the next goal, and the inbox.

mod command_search;
mod composer;
mod inbox;
mod keep_proven;
mod keeping;
mod notifications;
mod setup;
mod spending;

use goalpost_model::preset::PresetSummary;
use icondata_lu as lu;
use leptos::prelude::*;

use self::{composer::Composer, inbox::Inbox, setup::Setup};
use crate::{
    api::{self, Common},
    form::KeptDraft,
    live::Topic,
    route::form_address,
    title::PageTitle,
    widgets::{AfterLoading, Badge, Callout, PresetIcon, Tone, show_loaded},
};

/// The preset that the composer fills in.
const FEATURED: &str = "goal";

#[component]
pub fn HomePage() -> impl IntoView {
    let kept = KeptDraft::own(FEATURED);
    let featured = api::load(|| Some(api::preset(FEATURED)));
    let team_presets = api::load(|| Some(api::team_presets().following(Topic::Packages)));
    let inbox = api::load(|| Some(api::inbox()));
    let spending = api::load(|| Some(api::spending()));
    let composer = show_loaded(featured, move |preset| {
        let field = preset
            .form
            .main_text_field()
            .filter(|_| preset.summary.enabled)
            .cloned();
        match field {
            Some(field) => view! { <Composer preset field kept /> }.into_any(),
            None => view! {
                <Callout text=t!(
                    "The Goal preset cannot be used now. Pick another, or look at it on the Presets page."
                ) />
            }.into_any(),
        }
    });
    view! {
        <AfterLoading until=vec![
            featured.pending(),
            team_presets.pending(),
            inbox.pending(),
            spending.pending(),
        ]>
            <div class="home">
                <h1 class="visually-hidden">"Goalpost"</h1>
                <PageTitle name=t!("Home") />
                <Setup team_presets />
                {composer}
                <OtherPresets />
                <Inbox loaded=inbox spending />
            </div>
        </AfterLoading>
    }
}

#[component]
fn OtherPresets() -> impl IntoView {
    let presets = Common::get().presets;
    let draw = |preset: PresetSummary| {
        let disabled = (!preset.enabled)
            .then(|| view! { <Badge tone=Tone::Bad icon=lu::LuCircleX text=t!("Disabled") /> });
        view! {
            <a class="chip" href=form_address(&preset.id) title=preset.description>
                <PresetIcon name=preset.icon />
                {preset.name}
                {disabled}
            </a>
        }
    };
    let chips = move || {
        let mut presets = presets.get().unwrap_or_default();
        presets.retain(|preset| !preset.turned_off && (preset.id != FEATURED || !preset.enabled));
        presets.into_iter().map(draw).collect_view()
    };
    view! {
        <section class="chips home-presets" aria-label=t!("Presets")>
            <span class="note">{t!("Or start from a preset")}</span>
            {chips}
        </section>
    }
}
