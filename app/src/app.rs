//! The root component, and which page each address leads to.

use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::{
    components::{ParentRoute, Route, Router, Routes},
    path,
};

use crate::{
    api::Common,
    form::FormPage,
    frame::Frame,
    live::Live,
    navigation::{afresh, watch_arrivals},
    pages::{
        AboutPage, AgentsPage, ChangesTab, ChecksTab, CompareTab, HomePage, InstallPage,
        PresetsPage, ProjectsPage, RunPage, RunsPage, SchedulesPage, SettingsPage, SkillsPage,
        SummaryTab, TranscriptTab, UnknownPage,
    },
};

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    Live::provide();
    Common::provide();
    let arrival = watch_arrivals();
    view! {
        <Title text="Goalpost" />
        <Router>
            <Frame arrival>
                <Routes fallback=UnknownPage>
                    <Route path=path!("/") view=|| afresh(HomePage) />
                    <Route path=path!("/runs") view=|| afresh(RunsPage) />
                    <ParentRoute path=path!("/runs/:id") view=RunPage>
                        <Route path=path!("changes") view=ChangesTab />
                        <Route path=path!("checks") view=ChecksTab />
                        <Route path=path!("transcript") view=TranscriptTab />
                        <Route path=path!("compare") view=CompareTab />
                        <Route path=path!("") view=SummaryTab />
                    </ParentRoute>
                    <Route path=path!("/schedules") view=|| afresh(SchedulesPage) />
                    <Route path=path!("/presets") view=|| afresh(PresetsPage) />
                    <Route path=path!("/presets/:id/about") view=|| afresh(AboutPage) />
                    <Route path=path!("/presets/:id") view=|| afresh(FormPage) />
                    <Route path=path!("/skills/install") view=|| afresh(InstallPage) />
                    <Route path=path!("/skills") view=|| afresh(SkillsPage) />
                    <Route path=path!("/projects") view=|| afresh(ProjectsPage) />
                    <Route path=path!("/agents") view=|| afresh(AgentsPage) />
                    <Route path=path!("/settings") view=|| afresh(SettingsPage) />
                </Routes>
            </Frame>
        </Router>
    }
}
