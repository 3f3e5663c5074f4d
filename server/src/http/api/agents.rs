//! Agents, their profiles, and what this machine can enforce.

use axum::{extract::Path, http::StatusCode};
use goalpost_engine::{agent_probe, describe_host};
use goalpost_model::agent::{Agent, AgentProbe, Host, ModelList, Profile};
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
        .routes(routes!(list_agents))
        .routes(routes!(show_profile, save_profile, remove_profile))
        .routes(routes!(probe_agent))
        .routes(routes!(list_models))
        .routes(routes!(show_host))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// False leaves out each profile's command, arguments and environment, which may hold keys.
    secrets: Option<bool>,
}

/// Every family and profile, installed or not.
#[utoipa::path(get, path = "/api/agents", params(Listing), responses((status = 200, body = Vec<Agent>)))]
async fn list_agents(context: Context, Params(listing): Params<Listing>) -> Answer<Vec<Agent>> {
    let shows_secrets = listing.secrets != Some(false);
    context
        .ask(move |engine, locale| {
            let roster = engine.settings.roster()?;
            let mut agents: Vec<Agent> = roster
                .all()
                .iter()
                .map(|agent| roster.describe(agent))
                .collect();
            agents.extend(roster.describe_broken(locale));
            if !shows_secrets {
                for profile in agents.iter_mut().filter_map(|agent| agent.profile.as_mut()) {
                    profile.command.clear();
                    profile.args.clear();
                    profile.env.clear();
                }
            }
            Ok(agents)
        })
        .await
}

/// A whole profile, for editing.
#[utoipa::path(get, path = "/api/agents/{name}", responses((status = 200, body = Profile)))]
async fn show_profile(context: Context, Path(name): Path<String>) -> Answer<Profile> {
    context
        .ask(move |engine, _| Ok(engine.settings.roster()?.agent(&name)?.profile))
        .await
}

/// Adds or replaces a profile in `config.toml`.
#[utoipa::path(put, path = "/api/agents/{name}", request_body = Profile, responses((status = 200, body = Agent)))]
async fn save_profile(
    context: Context,
    Path(name): Path<String>,
    Body(profile): Body<Profile>,
) -> Answer<Agent> {
    context
        .ask(move |engine, _| engine.settings.save_profile(&name, &profile))
        .await
}

/// Removes a profile from `config.toml`.
#[utoipa::path(delete, path = "/api/agents/{name}", responses((status = 204)))]
async fn remove_profile(context: Context, Path(name): Path<String>) -> Result<StatusCode, Refusal> {
    context
        .order(move |engine| engine.settings.remove_profile(&name))
        .await
}

/// Asks the agent's own program for its version and sign-in. This can take seconds.
#[utoipa::path(post, path = "/api/agents/{name}/probe", responses((status = 200, body = AgentProbe)))]
async fn probe_agent(context: Context, Path(name): Path<String>) -> Answer<AgentProbe> {
    context
        .ask(move |engine, _| agent_probe::probe(&engine.settings.roster()?, &name))
        .await
}

/// Asks the agent's own program for its models and levels of effort. This can take seconds.
#[utoipa::path(post, path = "/api/agents/{name}/models", responses((status = 200, body = ModelList)))]
async fn list_models(context: Context, Path(name): Path<String>) -> Answer<ModelList> {
    context
        .ask(move |engine, _| engine.model_lists.of(&name))
        .await
}

/// Whether the boundary can be enforced here.
#[utoipa::path(get, path = "/api/host", responses((status = 200, body = Host)))]
async fn show_host(context: Context) -> Answer<Host> {
    context
        .ask(|engine, locale| Ok(describe_host(&engine.environment, locale)))
        .await
}
