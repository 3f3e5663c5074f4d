//! The JSON API. Each route is declared once, for both the router and the OpenAPI document.

mod agents;
mod attempts;
mod backlog;
mod boundary;
mod changes;
mod copies;
mod events;
mod folders;
mod forge;
mod inbox;
mod messages;
mod notifications;
mod plans;
mod presets;
mod runs;
mod schedules;
mod settings;
mod skills;

use axum::{
    Json, Router,
    http::{Method, Uri},
    routing::any,
};
use goalpost_model::{ApiError, Problem, phrase};
use utoipa::{
    OpenApi, PartialSchema,
    openapi::{
        Content, PathItem, Ref, Required, ResponseBuilder,
        path::{ParameterBuilder, ParameterIn},
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

use super::{
    context::{Context, Shared},
    refusal::Refusal,
};

#[derive(OpenApi)]
#[openapi(info(title = "Goalpost"), components(schemas(ApiError)), security(("token" = [])))]
struct Description;

fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::with_openapi(Description::openapi())
        .merge(presets::routes())
        .merge(runs::routes())
        .merge(backlog::routes())
        .merge(plans::routes())
        .merge(boundary::routes())
        .merge(schedules::routes())
        .merge(notifications::routes())
        .merge(inbox::routes())
        .merge(changes::routes())
        .merge(messages::routes())
        .merge(copies::routes())
        .merge(attempts::routes())
        .merge(forge::routes())
        .merge(events::routes())
        .merge(agents::routes())
        .merge(skills::routes())
        .merge(settings::routes())
        .merge(folders::routes())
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
    for (address, path) in &mut document.paths.paths {
        describe_refusals(path);
        describe_placeholders(address, path);
        // One handler may serve both, and each operation needs an id of its own.
        if let (Some(get), Some(post)) = (&path.get, &mut path.post)
            && get.operation_id == post.operation_id
        {
            post.operation_id = get.operation_id.as_ref().map(|id| format!("{id}_by_post"));
        }
    }
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", bearer);
    Json(document)
}

fn describe_placeholders(address: &str, path: &mut PathItem) {
    let names = address
        .split('/')
        .filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    for name in names {
        let parameter = ParameterBuilder::new()
            .name(name)
            .parameter_in(ParameterIn::Path)
            .required(Required::True)
            .schema(Some(String::schema()));
        path.parameters
            .get_or_insert_default()
            .push(parameter.build().into());
    }
}

/// Every operation refuses in the same format.
fn describe_refusals(path: &mut PathItem) {
    let content = Content::new(Some(Ref::from_schema_name("ApiError")));
    let refusal = ResponseBuilder::new()
        .description("A refusal")
        .content("application/json", content)
        .build();
    let operations = [
        &mut path.get,
        &mut path.post,
        &mut path.put,
        &mut path.delete,
    ];
    for operation in operations.into_iter().flatten() {
        let responses = &mut operation.responses.responses;
        responses.insert("default".to_owned(), refusal.clone().into());
    }
}

async fn no_route(context: Context, method: Method, uri: Uri) -> Refusal {
    let path = uri.path();
    let message = phrase!("There is no route %{method} %{path}.", method, path);
    let hint = phrase!("/api/openapi.json describes each request.");
    context.refuse(Problem::not_found("route-unknown", message).hint(hint))
}
