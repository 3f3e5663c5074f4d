//! The embedded wasm, scripts and styles, under a content hash, and the package format's schemas.

use axum::{
    Json, Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use goalpost_library::package::spec;

use super::headers::header_text;

struct Asset {
    name: &'static str,
    media_type: &'static str,
    plain: &'static [u8],
    /// Empty in a debug build.
    brotli: &'static [u8],
}

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn router() -> Router {
    Router::new()
        .route(&format!("{FOLDER}/{{name}}"), get(asset))
        .route("/worker.js", get(worker))
        .route("/schemas", get(list_schemas))
        .route("/schemas/{name}", get(schema))
}

async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Result<Response, StatusCode> {
    let Some(asset) = ASSETS.iter().find(|asset| asset.name == name) else {
        return Err(StatusCode::NOT_FOUND);
    };
    let encodings = header_text(&headers, header::ACCEPT_ENCODING).unwrap_or_default();
    let takes_brotli = encodings.split(',').any(|name| name.trim() == "br");
    let about = [
        (header::CONTENT_TYPE, asset.media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    if takes_brotli && !asset.brotli.is_empty() {
        let encoding = [(header::CONTENT_ENCODING, "br")];
        return Ok((about, encoding, asset.brotli).into_response());
    }
    Ok((about, asset.plain).into_response())
}

/// A service worker serves the addresses beside and below its own.
async fn worker() -> impl IntoResponse {
    let about = [
        (header::CONTENT_TYPE, "text/javascript"),
        (
            header::CONTENT_SECURITY_POLICY,
            "default-src 'none'; connect-src 'self'",
        ),
    ];
    (about, include_str!("../../assets/worker.js"))
}

async fn list_schemas() -> Json<[String; 5]> {
    Json(spec::schemas().map(|(name, _)| format!("/schemas/{name}")))
}

/// Open to all, since an editor has no token.
async fn schema(Path(name): Path<String>) -> Result<Response, StatusCode> {
    for (file, schema) in spec::schemas() {
        if file == name {
            return Ok(Json(schema).into_response());
        }
    }
    Err(StatusCode::NOT_FOUND)
}
