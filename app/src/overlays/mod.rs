//! The dialogs that any page can open. Their code is fetched when one is first asked for.
#![expect(clippy::unnecessary_wraps, reason = "`wasm_split` adds the error")]

mod help;
mod palette;

use leptos::{
    prelude::*,
    task::spawn_local,
    wasm_split::{SplitLoaderError, wasm_split},
};

use self::{help::Help, palette::Palette};
use crate::reactive::{dynamic, effect};

#[derive(Clone, Copy)]
pub enum Overlay {
    Palette,
    Help,
}

type Draw = fn(Overlay, Callback<()>) -> AnyView;

#[wasm_split(others, wasm_split_path = leptos::wasm_split, fallible)]
fn overlays() -> Result<Draw, SplitLoaderError> {
    Ok(|overlay, on_close| match overlay {
        Overlay::Palette => view! { <Palette on_close /> }.into_any(),
        Overlay::Help => view! { <Help on_close /> }.into_any(),
    })
}

#[component]
pub fn Overlays(overlay: RwSignal<Option<Overlay>>) -> impl IntoView {
    let draw = RwSignal::new(None::<Draw>);
    effect(move || {
        if overlay.get().is_some() && draw.get_untracked().is_none() {
            spawn_local(async move { draw.set(overlays().await.ok()) });
        }
    });
    let close = Callback::new(move |()| overlay.set(None));
    dynamic(move || Some(draw.get()?(overlay.get()?, close)))
}
