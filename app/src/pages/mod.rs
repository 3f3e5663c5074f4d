//! One module for each page.

mod agents;
mod home;
mod install;
mod patch;
mod presets;
mod profile;
mod projects;
mod run;
mod runs;
mod schedules;
mod settings;
mod skills;
mod track_records;

use leptos::prelude::*;

pub use self::{
    agents::AgentsPage,
    home::HomePage,
    install::InstallPage,
    presets::{AboutPage, PresetsPage},
    projects::ProjectsPage,
    run::{ChangesTab, ChecksTab, CompareTab, RunPage, SummaryTab, TranscriptTab},
    runs::RunsPage,
    schedules::SchedulesPage,
    settings::SettingsPage,
    skills::SkillsPage,
};
use crate::{
    api,
    widgets::{AfterLoading, missing_page_header},
};

#[component]
pub fn UnknownPage() -> impl IntoView {
    api::report_missing();
    view! { <AfterLoading>{missing_page_header()}</AfterLoading> }
}
