//! Agents, their profiles, and what this machine can enforce.

use axum::{extract::Path, http::StatusCode};
use goalpost_engine::{agent_probe, describe_host};
use goalpost_model::agent::{Agent, AgentProbe, Host, Profile};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Body,
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(list_agents))
        .routes(routes!(save_profile, remove_profile))
        .routes(routes!(probe_agent))
        .routes(routes!(show_host))
}

/// Every family and profile, installed or not.
#[utoipa::path(get, path = "/api/agents", responses((status = 200, body = Vec<Agent>)))]
async fn list_agents(context: Context) -> Answer<Vec<Agent>> {
    context
        .ask(|engine, _| {
            let roster = engine.settings.roster()?;
            let agents = roster.all()?;
            Ok(agents.iter().map(|agent| roster.describe(agent)).collect())
        })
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

/// Whether the boundary can be enforced here.
#[utoipa::path(get, path = "/api/host", responses((status = 200, body = Host)))]
async fn show_host(context: Context) -> Answer<Host> {
    context.ask(|_, locale| Ok(describe_host(locale))).await
}
