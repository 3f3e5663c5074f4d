//! The wasm is split into parts, and a page fetches only the part that it is in.
#![expect(clippy::unnecessary_wraps, reason = "`wasm_split` adds the error")]

use std::{hint::black_box, sync::OnceLock};

use goalpost_model::preset::Preset;
use leptos::{
    prelude::*,
    wasm_split::{SplitLoaderError, wasm_split},
};

use crate::{api::Loaded, form, pages, route::Route, widgets};

type Draw = fn(Route) -> AnyView;
type Fetched = Result<Draw, SplitLoaderError>;

static AT_HAND: [OnceLock<Draw>; 4] = [const { OnceLock::new() }; 4];

#[derive(Clone, Copy)]
pub enum Part {
    Home,
    Form,
    Run,
    Others,
}

impl Part {
    pub fn of(route: &Route) -> Self {
        match route {
            Route::Home => Self::Home,
            Route::Form(_) => Self::Form,
            Route::Run(..) => Self::Run,
            _ => Self::Others,
        }
    }

    /// Whether it is at hand afterwards. On the server it is ready at once.
    pub async fn fetch(self) -> bool {
        keep_in_main_module();
        let fetched = match self {
            Self::Home => home().await,
            Self::Form => form().await,
            Self::Run => run().await,
            Self::Others => others().await,
        };
        fetched.map(|draw| AT_HAND[self as usize].set(draw)).is_ok()
    }
}

/// Home and the forms both need these. Split off, they would make many small files, which together
/// compress far worse than one.
fn keep_in_main_module() {
    black_box([
        form::State::new as *const (),
        form::KeptDraft::own as *const (),
        form::AgentList as *const (),
        form::AgentTrouble as *const (),
        form::CheckFields as *const (),
        form::ModelFields as *const (),
        form::ProjectField as *const (),
        form::Warnings as *const (),
        widgets::AttachButton as *const (),
        widgets::DropZone as *const (),
        widgets::LinkButton as *const (),
        widgets::PendingFiles as *const (),
        Loaded::<Preset>::result as *const (),
    ]);
}

/// The page's part must have been fetched.
pub fn draw(route: Route) -> Option<AnyView> {
    let draw = AT_HAND[Part::of(&route) as usize].get()?;
    Some(draw(route))
}

#[wasm_split(home, wasm_split_path = leptos::wasm_split, fallible)]
fn home() -> Fetched {
    Ok(|_| view! { <pages::HomePage /> }.into_any())
}

#[wasm_split(form, wasm_split_path = leptos::wasm_split, fallible)]
fn form() -> Fetched {
    Ok(|route| match route {
        Route::Form(preset) => view! { <form::FormPage preset /> }.into_any(),
        _ => ().into_any(),
    })
}

#[wasm_split(run, wasm_split_path = leptos::wasm_split, fallible)]
fn run() -> Fetched {
    Ok(|route| match route {
        Route::Run(id, _) => view! { <pages::RunPage id /> }.into_any(),
        _ => ().into_any(),
    })
}

#[wasm_split(others, wasm_split_path = leptos::wasm_split, fallible)]
fn others() -> Fetched {
    Ok(|route| match route {
        Route::Runs => view! { <pages::RunsPage /> }.into_any(),
        Route::Schedules => view! { <pages::SchedulesPage /> }.into_any(),
        Route::Presets => view! { <pages::PresetsPage /> }.into_any(),
        Route::About(preset) => view! { <pages::AboutPage preset /> }.into_any(),
        Route::Skills => view! { <pages::SkillsPage /> }.into_any(),
        Route::Install => view! { <pages::InstallPage /> }.into_any(),
        Route::Projects => view! { <pages::ProjectsPage /> }.into_any(),
        Route::Agents => view! { <pages::AgentsPage /> }.into_any(),
        _ => view! { <pages::UnknownPage /> }.into_any(),
    })
}
