//! Plans and their tasks. A plan is started, read and kept like any run.

use axum::{
    extract::Path,
    http::{HeaderMap, StatusCode},
    response::IntoResponse,
};
use goalpost_library::task_list;
use goalpost_model::{
    plan::{PlanText, TaskEdit, TaskList},
    run::Run,
    submission::Submission,
};
use goalpost_support::RunId;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    headers::idempotency_key,
    input::Body,
    refusal::{Answer, Refusal},
};

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(read_plan))
        .routes(routes!(draft_plan))
        .routes(routes!(skip_task))
        .routes(routes!(accept_task))
        .routes(routes!(edit_task))
}

/// The tasks in a text, with their order and their checks. It starts nothing.
#[utoipa::path(post, path = "/api/plans/preview", request_body = PlanText, responses((status = 200, body = TaskList)))]
async fn read_plan(context: Context, Body(plan): Body<PlanText>) -> Answer<TaskList> {
    context
        .ask(move |engine, locale| {
            let mut list = task_list::read(&plan.text, plan.split, locale)?;
            engine.planner.add_commands(
                &mut list,
                plan.agent.as_deref(),
                plan.project.as_deref(),
                locale,
            )?;
            Ok(list)
        })
        .await
}

/// Starts a run that only reads. Its answer is a plan for the submission's goal.
#[utoipa::path(
    post, path = "/api/plans/draft", request_body = Submission, responses((status = 201, body = Run)),
    params(("Idempotency-Key" = Option<String>, Header, description = "A repeated submission returns the first run")),
)]
async fn draft_plan(
    context: Context,
    headers: HeaderMap,
    Body(submission): Body<Submission>,
) -> Result<impl IntoResponse, Refusal> {
    let key = idempotency_key(&headers);
    let started = context.ask(move |engine, locale| {
        Ok(engine
            .submitter
            .draft_plan(&submission, key.as_deref())?
            .run(locale))
    });
    Ok((StatusCode::CREATED, started.await?))
}

/// Lets a plan go on without this task. The answer is the plan.
#[utoipa::path(post, path = "/api/runs/{id}/skip", responses((status = 200, body = Run)))]
async fn skip_task(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| Ok(engine.task_desk.skip(&id)?.run(locale)))
        .await
}

/// Lets a plan go on with a task that is doubtful or has changed tests. The answer is the plan.
#[utoipa::path(post, path = "/api/runs/{id}/accept", responses((status = 200, body = Run)))]
async fn accept_task(context: Context, Path(id): Path<String>) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| Ok(engine.task_desk.accept(&id)?.run(locale)))
        .await
}

/// Gives a task another goal or other checks, and lets its plan go on. The answer is the plan.
#[utoipa::path(post, path = "/api/runs/{id}/edit", request_body = TaskEdit, responses((status = 200, body = Run)))]
async fn edit_task(
    context: Context,
    Path(id): Path<String>,
    Body(edit): Body<TaskEdit>,
) -> Answer<Run> {
    let id = RunId::from(id.as_str());
    context
        .ask(move |engine, locale| Ok(engine.task_desk.edit(&id, &edit)?.run(locale)))
        .await
}
