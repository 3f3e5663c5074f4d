//! The parts of a form that most visits do without. Their wasm is fetched when one is first shown.
#![expect(clippy::unnecessary_wraps, reason = "`wasm_split` adds the error")]

use leptos::{
    prelude::*,
    task::spawn_local,
    wasm_split::{SplitLoaderError, wasm_split},
};

use super::{backlog::BacklogPreview, later::LaterFields, state::State};
use crate::reactive::{Binding, dynamic, on_shown};

#[derive(Clone, Copy)]
pub enum Extra {
    Later,
    /// Of this text.
    Backlog(Binding<String>),
}

type Draw = fn(State, Extra) -> AnyView;

#[component]
pub fn Fetched(state: State, extra: Extra) -> impl IntoView {
    let draw = RwSignal::new(None::<Draw>);
    on_shown(move || {
        spawn_local(async move {
            match extras().await {
                Ok(fetched) => _ = draw.try_set(Some(fetched)),
                // A newer Goalpost has taken the port, or none answers. The draft is stored.
                Err(_) => _ = location().reload(),
            }
        });
    });
    dynamic(move || draw.get().map(|draw| untrack(|| draw(state, extra))))
}

#[wasm_split(extras, wasm_split_path = leptos::wasm_split, fallible)]
fn extras() -> Result<Draw, SplitLoaderError> {
    Ok(|state, extra| match extra {
        Extra::Later => view! { <LaterFields state /> }.into_any(),
        Extra::Backlog(text) => view! { <BacklogPreview state text /> }.into_any(),
    })
}
