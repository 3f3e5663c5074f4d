//! The JSON API. Each route is declared once, for both the router and the OpenAPI document.

mod agents;
mod events;
mod folders;
mod presets;
mod runs;
mod skills;

use axum::{Json, Router, http::Uri, routing::any};
use goalpost_model::{ApiError, Problem, phrase};
use utoipa::{
    OpenApi,
    openapi::{
        Content, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

use super::context::{Context, Refusal, Shared};

#[derive(OpenApi)]
#[openapi(info(title = "Goalpost"), components(schemas(ApiError)), security(("token" = [])))]
struct Description;

fn routes() -> OpenApiRouter<Shared> {
    let parts = [
        presets::routes(),
        runs::routes(),
        events::routes(),
        agents::routes(),
        skills::routes(),
        folders::routes(),
    ];
    parts
        .into_iter()
        .fold(
            OpenApiRouter::with_openapi(Description::openapi()),
            OpenApiRouter::merge,
        )
        .routes(utoipa_axum::routes!(describe_api))
}

pub fn router(shared: Shared) -> Router {
    Router::from(routes())
        .route("/api/{*rest}", any(no_route))
        .method_not_allowed_fallback(no_route)
        .with_state(shared)
}

/// This document.
#[utoipa::path(get, path = "/api/openapi.json", responses((status = 200, description = "OpenAPI 3.1")))]
async fn describe_api() -> Json<utoipa::openapi::OpenApi> {
    let mut document = routes().into_openapi();
    let error = ResponseBuilder::new()
        .description("A refusal")
        .content(
            "application/json",
            Content::new(Some(Ref::from_schema_name("ApiError"))),
        )
        .build();
    for item in document.paths.paths.values_mut() {
        for operation in [
            &mut item.get,
            &mut item.post,
            &mut item.put,
            &mut item.delete,
        ]
        .into_iter()
        .flatten()
        {
            operation
                .responses
                .responses
                .insert("default".to_owned(), error.clone().into());
        }
    }
    document
        .components
        .get_or_insert_default()
        .add_security_scheme(
            "token",
            SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)),
        );
    Json(document)
}

async fn no_route(context: Context, method: axum::http::Method, uri: Uri) -> Refusal {
    let problem = Problem::not_found(
        "route-unknown",
        phrase!(
            "There is no route %{method} %{path}.",
            method,
            path = uri.path()
        ),
    );
    Refusal(
        problem.hint(phrase!("/api/openapi.json describes each request.")),
        context.locale,
    )
}
