//! The data that most pages need. It is loaded once, and provided as a context.

use goalpost_model::{agent::Agent, folder::Folder, preset::PresetSummary};
use leptos::prelude::*;

use super::{
    call::Call,
    load::{Data, Loaded, Pending, load},
};
use crate::live::Live;

#[derive(Clone, Copy)]
pub struct Common {
    pub agents: Loaded<Vec<Agent>>,
    pub presets: Loaded<Vec<PresetSummary>>,
    pub folders: Loaded<Vec<Folder>>,
    /// How many runs wait for the user.
    pub count_of_news: Loaded<u32>,
}

impl Common {
    pub fn provide() {
        provide_context(Self {
            agents: load_for_each_page(super::agents),
            presets: load_for_each_page(super::presets),
            folders: load_for_each_page(super::folders),
            count_of_news: load_for_each_page(super::count_of_news),
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn pending(self) -> [Pending; 4] {
        [
            self.agents.pending(),
            self.presets.pending(),
            self.folders.pending(),
            self.count_of_news.pending(),
        ]
    }
}

fn load_for_each_page<T: Data>(call: fn() -> Call<T>) -> Loaded<T> {
    let page_opened = Live::get().page_opened;
    load(move || {
        page_opened.track();
        Some(call())
    })
}
