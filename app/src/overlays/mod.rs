//! The dialogs that any page can open.

mod help;
mod palette;

use leptos::prelude::*;

use self::{help::Help, palette::Palette};

#[derive(Clone, Copy)]
pub enum Overlay {
    Palette,
    Help,
}

#[component]
pub fn Overlays(overlay: RwSignal<Option<Overlay>>) -> impl IntoView {
    let on_close = Callback::new(move |()| overlay.set(None));
    move || {
        overlay.get().map(|shown| match shown {
            Overlay::Palette => view! { <Palette on_close /> }.into_any(),
            Overlay::Help => view! { <Help on_close /> }.into_any(),
        })
    }
}
