//! Issues, and the review of a run's pull request.

use axum::extract::Path;
use goalpost_engine::submit;
use goalpost_model::{
    forge::{FollowRequest, Issue, IssueQuery},
    run::Run,
};
use goalpost_support::RunId;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    input::Body,
    refusal::Answer,
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(read_issues))
        .routes(routes!(address_review))
        .routes(routes!(follow_pull_request, stop_following))
}

/// Fetches issues with their comments. They can go in a submission's `issues`.
#[utoipa::path(post, path = "/api/issues", request_body = IssueQuery, responses((status = 200, body = Vec<Issue>)))]
async fn read_issues(context: Context, Body(query): Body<IssueQuery>) -> Answer<Vec<Issue>> {
    let issues: Vec<Issue> = query.issues.into_iter().map(Issue::named).collect();
    context
        .ask(move |engine, _| submit::read_issues(&engine.planner, &query.project, &issues))
        .await
}

/// Continues the run with its pull request's unresolved comments and failed checks.
#[utoipa::path(post, path = "/api/runs/{id}/address", request_body = Option<FollowRequest>, responses((status = 200, body = Run)))]
async fn address_review(
    context: Context,
    Path(id): Path<String>,
    Body(request): Body<FollowRequest>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| Ok(engine.reviews.address(&id, &request.heed)?.run(locale)))
        .await
}

/// Answers the pull request's review unattended, and pushes work whose checks pass.
#[utoipa::path(post, path = "/api/runs/{id}/follow", request_body = Option<FollowRequest>, responses((status = 200, body = Run)))]
async fn follow_pull_request(
    context: Context,
    Path(id): Path<String>,
    Body(request): Body<FollowRequest>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            engine.reviews.follow(&id, &request)?;
            engine.history.run(&id, locale)
        })
        .await
}

/// It is safe to repeat.
#[utoipa::path(delete, path = "/api/runs/{id}/follow", responses((status = 200, body = Run)))]
async fn stop_following(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| {
            engine.reviews.stop_following(&id)?;
            engine.history.run(&id, locale)
        })
        .await
}
