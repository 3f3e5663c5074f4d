//! Presets, their requirements, prompts, and adding packages.

use axum::{extract::Path, http::StatusCode};
use goalpost_library::{
    command_search::find_commands,
    gate::{self, Prober, Probing, Question},
};
use goalpost_model::{
    preset::{
        CatalogAddress, CatalogEntry, FoundCommand, PackageSource, Preset, PresetDetails,
        PresetSummary, PresetSwitch, StagedPresets, TeamPreset, Ticket, TrustRequest,
    },
    prompt::Rendered,
    requirement::Gate,
    skill::OwnFiles,
    submission::Submission,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::{Body, Bytes, Params},
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_presets))
        .routes(routes!(show_preset, remove_preset))
        .routes(routes!(preview_preset_removal))
        .routes(routes!(show_preset_details))
        .routes(routes!(switch_preset))
        .routes(routes!(read_requirements, probe_requirements))
        .routes(routes!(search_commands))
        .routes(routes!(render_prompt))
        .routes(routes!(inspect_package))
        .routes(routes!(upload_package))
        .routes(routes!(preview_package_install))
        .routes(routes!(install_package))
        .routes(routes!(browse_catalog))
        .routes(routes!(list_team_presets, trust_team_preset))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Subject {
    agent: Option<String>,
    project: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Leniency {
    /// Render even though required answers are missing.
    #[serde(default)]
    draft: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Team {
    /// By default, all remembered projects.
    project: Option<String>,
}

/// The presets in projects' `.goalpost/presets`, trusted or not. Nothing of them is run.
#[utoipa::path(get, path = "/api/team-presets", params(Team), responses((status = 200, body = Vec<TeamPreset>)))]
async fn list_team_presets(
    context: Context,
    Params(team): Params<Team>,
) -> Answer<Vec<TeamPreset>> {
    context
        .ask(move |engine, locale| {
            let mut projects = Vec::new();
            match &team.project {
                Some(typed) => projects.push(engine.environment.existing_folder(typed)?),
                None => projects.extend(
                    engine
                        .projects
                        .remembered()?
                        .into_iter()
                        .map(|folder| folder.path.into()),
                ),
            }
            let presets = &engine.library.presets;
            Ok(projects
                .iter()
                .flat_map(|project| presets.of_team(project, locale))
                .collect())
        })
        .await
}

/// Trusts one of them, as it was listed.
#[utoipa::path(post, path = "/api/team-presets", request_body = TrustRequest, responses((status = 204)))]
async fn trust_team_preset(
    context: Context,
    Body(request): Body<TrustRequest>,
) -> Result<StatusCode, Refusal> {
    context
        .order(move |engine| engine.library.presets.trust(&request))
        .await
}

/// All presets, disabled ones too.
#[utoipa::path(get, path = "/api/presets", responses((status = 200, body = Vec<PresetSummary>)))]
async fn list_presets(context: Context) -> Answer<Vec<PresetSummary>> {
    context
        .ask(|engine, locale| Ok(engine.library.presets.list(locale)))
        .await
}

/// A preset with its form, commands and requirements.
#[utoipa::path(get, path = "/api/presets/{id}", responses((status = 200, body = Preset)))]
async fn show_preset(context: Context, Path(id): Path<String>) -> Answer<Preset> {
    context
        .ask(move |engine, locale| engine.library.presets.preset(&id, locale))
        .await
}

/// Removes an installed preset.
#[utoipa::path(delete, path = "/api/presets/{id}", responses((status = 204)))]
async fn remove_preset(context: Context, Path(id): Path<String>) -> Result<StatusCode, Refusal> {
    context
        .order(move |engine| engine.library.preset_installer.remove(&id))
        .await
}

/// The user's own files that removing a preset would delete, and where their copies would be kept.
#[utoipa::path(get, path = "/api/presets/{id}/removal", responses((status = 200, body = OwnFiles)))]
async fn preview_preset_removal(context: Context, Path(id): Path<String>) -> Answer<OwnFiles> {
    context
        .ask(move |engine, _| engine.library.preset_installer.preview_removal(&id))
        .await
}

/// A preset with its store page and routing table.
#[utoipa::path(get, path = "/api/presets/{id}/details", responses((status = 200, body = PresetDetails)))]
async fn show_preset_details(context: Context, Path(id): Path<String>) -> Answer<PresetDetails> {
    context
        .ask(move |engine, locale| engine.library.presets.details(&id, locale))
        .await
}

/// Turns a preset on or off.
#[utoipa::path(put, path = "/api/presets/{id}/enabled", request_body = PresetSwitch, responses((status = 200, body = PresetSummary)))]
async fn switch_preset(
    context: Context,
    Path(id): Path<String>,
    Body(switch): Body<PresetSwitch>,
) -> Answer<PresetSummary> {
    context
        .ask(move |engine, locale| {
            let presets = &engine.library.presets;
            presets.set_enabled(&id, switch.enabled, locale)
        })
        .await
}

/// The requirements, as far as the disk tells.
#[utoipa::path(get, path = "/api/presets/{id}/requirements", params(Subject), responses((status = 200, body = Gate)))]
async fn read_requirements(
    context: Context,
    Path(id): Path<String>,
    Params(subject): Params<Subject>,
) -> Answer<Gate> {
    check_gate(context, id, subject, false).await
}

/// The requirements, after running the programs that the package names as probes.
#[utoipa::path(post, path = "/api/presets/{id}/requirements", params(Subject), responses((status = 200, body = Gate)))]
async fn probe_requirements(
    context: Context,
    Path(id): Path<String>,
    Params(subject): Params<Subject>,
) -> Answer<Gate> {
    check_gate(context, id, subject, true).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    #[serde(default)]
    search: String,
}

/// The first 40 commands, of all presets, that fit some words.
#[utoipa::path(get, path = "/api/commands", params(Search, Subject), responses((status = 200, body = Vec<FoundCommand>)))]
async fn search_commands(
    context: Context,
    Params(words): Params<Search>,
    Params(subject): Params<Subject>,
) -> Answer<Vec<FoundCommand>> {
    context
        .ask(move |engine, locale| {
            let question = Question {
                agent: subject.agent.as_deref(),
                project: subject.project.as_deref(),
                probing: Probing::DiskOnly,
            };
            let roster = engine.settings.roster()?;
            Ok(find_commands(
                &engine.library.presets,
                &roster,
                &words.search,
                &question,
                locale,
            ))
        })
        .await
}

async fn check_gate(
    context: Context,
    id: String,
    subject: Subject,
    runs_probes: bool,
) -> Answer<Gate> {
    context
        .ask(move |engine, locale| {
            let package = engine.library.presets.package(&id)?;
            let prober: Prober =
                &|preset, words, project| engine.boundaries.probe(preset, words, project);
            let question = Question {
                agent: subject.agent.as_deref(),
                project: subject.project.as_deref(),
                probing: if runs_probes {
                    Probing::RunPrograms(prober)
                } else {
                    Probing::DiskOnly
                },
            };
            gate::report(&package, &engine.settings.roster()?, &question, locale)
        })
        .await
}

/// The prompt for a submission, and what its agent would be sent.
#[utoipa::path(post, path = "/api/render", params(Leniency), request_body = Submission, responses((status = 200, body = Rendered)))]
async fn render_prompt(
    context: Context,
    Params(leniency): Params<Leniency>,
    Body(submission): Body<Submission>,
) -> Answer<Rendered> {
    context
        .ask(move |engine, _| engine.planner.render(&submission, leniency.draft))
        .await
}

/// Fetches packages to be looked at. Nothing is installed.
#[utoipa::path(post, path = "/api/packages/inspect", request_body = PackageSource, responses((status = 200, body = StagedPresets)))]
async fn inspect_package(
    context: Context,
    Body(source): Body<PackageSource>,
) -> Answer<StagedPresets> {
    context
        .ask(move |engine, locale| engine.library.preset_installer.inspect(&source, locale))
        .await
}

/// The same for an uploaded zip.
#[utoipa::path(post, path = "/api/packages/upload", request_body(content = Vec<u8>, content_type = "application/zip"), responses((status = 200, body = StagedPresets)))]
async fn upload_package(context: Context, Bytes(zip): Bytes) -> Answer<StagedPresets> {
    context
        .ask(move |engine, locale| engine.library.preset_installer.inspect_upload(&zip, locale))
        .await
}

/// The user's own files that installing would overwrite, and where their copies would be kept.
#[utoipa::path(post, path = "/api/packages/preview", request_body = Ticket, responses((status = 200, body = OwnFiles)))]
async fn preview_package_install(
    context: Context,
    Body(Ticket { ticket }): Body<Ticket>,
) -> Answer<OwnFiles> {
    context
        .ask(move |engine, _| engine.library.preset_installer.preview_install(&ticket))
        .await
}

/// Installs the packages that were looked at.
#[utoipa::path(post, path = "/api/packages/install", request_body = Ticket, responses((status = 200, body = Vec<PresetSummary>)))]
async fn install_package(
    context: Context,
    Body(Ticket { ticket }): Body<Ticket>,
) -> Answer<Vec<PresetSummary>> {
    context
        .ask(move |engine, locale| engine.library.preset_installer.install(&ticket, locale))
        .await
}

/// Fetches a catalog's index.
#[utoipa::path(post, path = "/api/catalog", request_body = CatalogAddress, responses((status = 200, body = Vec<CatalogEntry>)))]
async fn browse_catalog(
    context: Context,
    Body(CatalogAddress { url }): Body<CatalogAddress>,
) -> Answer<Vec<CatalogEntry>> {
    context
        .ask(move |engine, locale| engine.library.preset_installer.browse_catalog(&url, locale))
        .await
}
