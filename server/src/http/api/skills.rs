//! Skills.

use axum::{extract::Path, http::StatusCode};
use goalpost_library::skills;
use goalpost_model::{
    preset::Ticket,
    skill::{OwnFiles, Skill, SkillInstall, SkillRequest, SkillSource, SkillUpdate, StagedSkills},
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::{Body, Params},
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_skills, install_skills))
        .routes(routes!(remove_skill))
        .routes(routes!(preview_removal))
        .routes(routes!(preview_update, update_skill))
        .routes(routes!(list_sources, inspect_source))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct InProject {
    /// A project whose skills count too.
    project: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// A project whose skills count too.
    project: Option<String>,
    /// Without a `project`, true adds those that only some remembered project has.
    #[serde(default)]
    everywhere: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wanted {
    /// Names, with commas between.
    #[serde(default)]
    skills: String,
    /// The preset whose word counts first.
    preset: Option<String>,
}

/// Every skill that some agent finds or some preset needs.
#[utoipa::path(get, path = "/api/skills", params(Listing), responses((status = 200, body = Vec<Skill>)))]
async fn list_skills(context: Context, Params(listing): Params<Listing>) -> Answer<Vec<Skill>> {
    context
        .ask(move |engine, _| {
            let roster = engine.settings.roster()?;
            let presets = &engine.library.presets;
            let project = listing.project.as_deref().filter(|path| !path.is_empty());
            if project.is_some() || !listing.everywhere {
                return skills::list(&roster, presets, project);
            }
            let folders = engine.projects.remembered()?.into_iter();
            let projects: Vec<String> = folders.map(|folder| folder.path).collect();
            skills::list_with_projects(&roster, presets, &projects)
        })
        .await
}

/// Installs skills that were looked at, all or none, and lists the folders written.
///
/// Without `replace`, the user's own files are a conflict, whose `fields` name them all.
#[utoipa::path(post, path = "/api/skills", request_body = SkillInstall, responses((status = 200, body = Vec<String>)))]
async fn install_skills(
    context: Context,
    Body(request): Body<SkillInstall>,
) -> Answer<Vec<String>> {
    context
        .ask(move |engine, _| engine.install_skills(&request))
        .await
}

/// The edited files that removing a skill would delete, and where their copies would be kept.
#[utoipa::path(get, path = "/api/skills/{name}/removal", params(InProject), responses((status = 200, body = OwnFiles)))]
async fn preview_removal(
    context: Context,
    Path(name): Path<String>,
    Params(place): Params<InProject>,
) -> Answer<OwnFiles> {
    context
        .ask(move |engine, _| {
            let roster = engine.settings.roster()?;
            let installer = &engine.library.skill_installer;
            installer.preview_removal(&roster, &name, place.project.as_deref())
        })
        .await
}

/// Deletes what Goalpost installed of a skill, and lists the folders.
#[utoipa::path(delete, path = "/api/skills/{name}", params(InProject), responses((status = 200, body = Vec<String>)))]
async fn remove_skill(
    context: Context,
    Path(name): Path<String>,
    Params(place): Params<InProject>,
) -> Answer<Vec<String>> {
    context
        .ask(move |engine, _| {
            let roster = engine.settings.roster()?;
            let installer = &engine.library.skill_installer;
            installer.remove(&roster, &name, place.project.as_deref())
        })
        .await
}

/// Fetches the skill's source again, and says what would change.
#[utoipa::path(post, path = "/api/skills/{name}/update", params(InProject), responses((status = 200, body = SkillUpdate)))]
async fn preview_update(
    context: Context,
    Path(name): Path<String>,
    Params(place): Params<InProject>,
) -> Answer<SkillUpdate> {
    context
        .ask(move |engine, _| {
            let roster = engine.settings.roster()?;
            let installer = &engine.library.skill_installer;
            installer.preview_update(&roster, &name, place.project.as_deref())
        })
        .await
}

/// Installs the update that was looked at.
#[utoipa::path(put, path = "/api/skills/{name}/update", params(InProject), request_body = Ticket, responses((status = 204)))]
async fn update_skill(
    context: Context,
    Path(name): Path<String>,
    Params(place): Params<InProject>,
    Body(staged): Body<Ticket>,
) -> Result<StatusCode, Refusal> {
    context
        .order(move |engine| {
            let roster = engine.settings.roster()?;
            let installer = &engine.library.skill_installer;
            installer.update(&roster, &name, place.project.as_deref(), &staged.ticket)
        })
        .await
}

/// Where skills are known to come from.
#[utoipa::path(get, path = "/api/skill-sources", params(Wanted), responses((status = 200, body = Vec<SkillSource>)))]
async fn list_sources(
    context: Context,
    Params(wanted): Params<Wanted>,
) -> Answer<Vec<SkillSource>> {
    context
        .ask(move |engine, _| {
            let presets = &engine.library.presets;
            let preset = wanted.preset.as_deref();
            let names = wanted.skills.split(',').filter(|name| !name.is_empty());
            Ok(names
                .map(|name| skills::source_of(presets, name, preset))
                .collect())
        })
        .await
}

/// Fetches a source's skills to be looked at. Nothing is installed or run.
#[utoipa::path(post, path = "/api/skill-sources", request_body = SkillRequest, responses((status = 200, body = StagedSkills)))]
async fn inspect_source(
    context: Context,
    Body(request): Body<SkillRequest>,
) -> Answer<StagedSkills> {
    context
        .ask(move |engine, locale| {
            let roster = engine.settings.roster()?;
            engine
                .library
                .skill_installer
                .inspect(&roster, &request, locale)
        })
        .await
}
