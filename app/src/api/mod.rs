//! The typed client: one function for each call that the interface makes.

mod call;
mod common;
mod load;
mod runs;
mod schedules;
mod task;
mod transport;

use goalpost_model::{
    agent::{Agent, AgentProbe, Host, ModelList, Profile},
    allowance::{Consent, Outlook},
    evidence::{CheckTrial, TriedCheck},
    folder::{Folder, FolderKind, Project},
    notification::Delivery,
    preset::{
        CatalogAddress, CatalogEntry, FoundCommand, PackageSource, Preset, PresetDetails,
        PresetSummary, PresetSwitch, StagedPresets, TeamPreset, Ticket, TrustRequest,
    },
    prompt::Rendered,
    requirement::Gate,
    settings::{Settings, SettingsChange},
    share::segment,
    skill::{OwnFiles, Skill, SkillInstall, SkillRequest, SkillSource, SkillUpdate, StagedSkills},
};
use serde::de::IgnoredAny;

pub use self::{
    call::Call,
    common::Common,
    load::{Data, Loaded, Pending, load, load_later},
    runs::*,
    schedules::*,
    task::Task,
    transport::{InProcessApi, KEY_SETTING, Reply, report_missing},
};
use crate::live::Topic;

/// An answer whose content is of no interest.
pub type Done = IgnoredAny;

fn preset_path(id: &str, rest: &str) -> String {
    format!("/api/presets/{}{rest}", segment(id))
}

pub fn presets() -> Call<Vec<PresetSummary>> {
    Call::get("/api/presets")
}

pub fn commands(search: &str, agent: &str, project: &str) -> Call<Vec<FoundCommand>> {
    let query = [("search", search), ("agent", agent), ("project", project)];
    Call::get("/api/commands")
        .query(&query)
        .following(Topic::Machine)
}

pub fn preset(id: &str) -> Call<Preset> {
    Call::get(&preset_path(id, ""))
}

pub fn preset_details(id: &str) -> Call<PresetDetails> {
    Call::get(&preset_path(id, "/details"))
}

pub fn team_presets() -> Call<Vec<TeamPreset>> {
    Call::get("/api/team-presets").following(Topic::Machine)
}

pub fn trust_preset(request: &TrustRequest) -> Call<Done> {
    Call::new("POST", "/api/team-presets").json(request)
}

pub fn switch_preset(id: &str, enabled: bool) -> Call<Done> {
    Call::new("PUT", &preset_path(id, "/enabled")).json(&PresetSwitch { enabled })
}

pub fn preview_preset_removal(id: &str) -> Call<OwnFiles> {
    Call::get(&preset_path(id, "/removal"))
}

pub fn remove_preset(id: &str) -> Call<Done> {
    Call::new("DELETE", &preset_path(id, ""))
}

/// With `probe`, the package's programs are run too.
pub fn requirements(id: &str, agent: &str, project: &str, probe: bool) -> Call<Gate> {
    Call::new(
        if probe { "POST" } else { "GET" },
        &preset_path(id, "/requirements"),
    )
    .query(&[("agent", agent), ("project", project)])
    .following(Topic::Machine)
}

pub fn outlook(id: &str, agent: &str, project: &str) -> Call<Outlook> {
    Call::get(&preset_path(id, "/boundary"))
        .query(&[("agent", agent), ("project", project)])
        .following(Topic::Machine)
}

pub fn give_consent(id: &str, consent: &Consent) -> Call<Done> {
    Call::new("POST", &preset_path(id, "/boundary")).json(consent)
}

/// The submission is given as JSON, in which form it is also compared.
pub fn preview(submission: String) -> Call<Rendered> {
    Call::new("POST", "/api/render?draft=true").text(submission)
}

pub fn inspect_package(source: &PackageSource) -> Call<StagedPresets> {
    Call::new("POST", "/api/packages/inspect").json(source)
}

pub fn upload_package(zip: web_sys::File) -> Call<StagedPresets> {
    Call::new("POST", "/api/packages/upload").file(zip)
}

pub fn preview_package_install(ticket: String) -> Call<OwnFiles> {
    Call::new("POST", "/api/packages/preview").json(&Ticket { ticket })
}

pub fn install_package(ticket: String) -> Call<Vec<PresetSummary>> {
    Call::new("POST", "/api/packages/install").json(&Ticket { ticket })
}

pub fn catalog(url: String) -> Call<Vec<CatalogEntry>> {
    Call::new("POST", "/api/catalog").json(&CatalogAddress { url })
}

/// A page is rendered without the secrets. If a refresh brought them, it would redraw what the
/// user is working in.
pub fn agents() -> Call<Vec<Agent>> {
    Call::get("/api/agents?secrets=false").following(Topic::Machine)
}

pub fn profile(name: &str) -> Call<Profile> {
    Call::get(&format!("/api/agents/{}", segment(name)))
}

pub fn probe_agent(name: &str) -> Call<AgentProbe> {
    Call::new("POST", &format!("/api/agents/{}/probe", segment(name))).following(Topic::Nothing)
}

/// It starts the agent's program, which takes seconds.
pub fn models(agent: &str) -> Call<ModelList> {
    Call::new("POST", &format!("/api/agents/{}/models", segment(agent))).following(Topic::Nothing)
}

pub fn save_profile(name: &str, profile: &Profile) -> Call<Done> {
    Call::new("PUT", &format!("/api/agents/{}", segment(name))).json(profile)
}

pub fn remove_profile(name: &str) -> Call<Done> {
    Call::new("DELETE", &format!("/api/agents/{}", segment(name)))
}

pub fn host() -> Call<Host> {
    Call::get("/api/host").following(Topic::Machine)
}

pub fn skills(project: &str) -> Call<Vec<Skill>> {
    Call::get("/api/skills")
        .query(&[("project", project), ("everywhere", "true")])
        .following(Topic::Machine)
}

pub fn skill_sources(skills: &[String], preset: &str) -> Call<Vec<SkillSource>> {
    Call::get("/api/skill-sources").query(&[("skills", &skills.join(",")), ("preset", preset)])
}

pub fn inspect_skills(request: &SkillRequest) -> Call<StagedSkills> {
    Call::new("POST", "/api/skill-sources").json(request)
}

pub fn install_skills(request: &SkillInstall) -> Call<Done> {
    Call::new("POST", "/api/skills").json(request)
}

pub fn preview_skill_update(name: &str, project: &str) -> Call<SkillUpdate> {
    Call::new("POST", &format!("/api/skills/{}/update", segment(name)))
        .query(&[("project", project)])
}

pub fn update_skill(name: &str, project: &str, ticket: String) -> Call<Done> {
    Call::new("PUT", &format!("/api/skills/{}/update", segment(name)))
        .query(&[("project", project)])
        .json(&Ticket { ticket })
}

pub fn preview_skill_removal(name: &str, project: &str) -> Call<OwnFiles> {
    Call::get(&format!("/api/skills/{}/removal", segment(name))).query(&[("project", project)])
}

pub fn remove_skill(name: &str, project: &str) -> Call<Done> {
    Call::new("DELETE", &format!("/api/skills/{}", segment(name))).query(&[("project", project)])
}

pub fn folders() -> Call<Vec<Folder>> {
    Call::get("/api/folders").following(Topic::Runs)
}

pub fn remember_folder(folder: &Folder) -> Call<Folder> {
    Call::new("POST", "/api/folders").json(folder)
}

pub fn forget_folder(folder: &Folder) -> Call<Done> {
    let kind = if folder.kind == FolderKind::Project {
        "project"
    } else {
        "vault"
    };
    Call::new("DELETE", "/api/folders").query(&[("kind", kind), ("path", &folder.path)])
}

pub fn complete_path(start: &str) -> Call<Vec<String>> {
    Call::get("/api/folders/complete").query(&[("path", start)])
}

pub fn project(path: &str) -> Call<Project> {
    Call::get("/api/project")
        .query(&[("path", path)])
        .following(Topic::Machine)
}

pub fn try_check(trial: &CheckTrial) -> Call<TriedCheck> {
    Call::new("POST", "/api/project/check").json(trial)
}

pub fn settings() -> Call<Settings> {
    Call::get("/api/settings").following(Topic::Machine)
}

pub fn change_settings(change: &SettingsChange) -> Call<Done> {
    Call::new("POST", "/api/settings").json(change)
}

pub fn test_notifications() -> Call<Vec<Delivery>> {
    Call::new("POST", "/api/notify/test")
}
