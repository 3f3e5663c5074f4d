//! Sends a file that a user or an agent made, so that a browser runs nothing of it.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use goalpost_diff::picture_type;
use goalpost_model::share;

/// A picture is shown, and anything else is downloaded.
pub fn inert(name: &str, bytes: Vec<u8>) -> Response {
    let (media_type, manner) = match picture_type(&bytes) {
        Some(picture) => (picture, "inline"),
        None => ("application/octet-stream", "attachment"),
    };
    let disposition = format!("{manner}; filename*=UTF-8''{}", share::segment(name));
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_DISPOSITION, &disposition),
        (
            header::CONTENT_SECURITY_POLICY,
            "default-src 'none'; sandbox",
        ),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, bytes).into_response()
}
