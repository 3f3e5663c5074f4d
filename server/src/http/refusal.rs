//! A problem as an HTTP answer.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use goalpost_model::{Locale, Problem, ProblemKind};

pub type Answer<T> = Result<Json<T>, Refusal>;

pub struct Refusal {
    problem: Problem,
    locale: Locale,
}

impl Refusal {
    pub fn new(problem: Problem, locale: Locale) -> Self {
        Self { problem, locale }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.problem.kind {
            ProblemKind::BadInput => StatusCode::BAD_REQUEST,
            ProblemKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ProblemKind::NotFound => StatusCode::NOT_FOUND,
            ProblemKind::Conflict | ProblemKind::RequirementUnmet => StatusCode::CONFLICT,
            ProblemKind::Unauthorized => StatusCode::UNAUTHORIZED,
            ProblemKind::Forbidden => StatusCode::FORBIDDEN,
            ProblemKind::Unreachable => StatusCode::BAD_GATEWAY,
            ProblemKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (status, Json(self.problem.localize(self.locale))).into_response()
    }
}
