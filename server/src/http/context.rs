//! What every handler starts from: the engine, and the reader's language.

use std::{convert::Infallible, error::Error, sync::Arc};

use axum::{
    Json,
    extract::FromRequestParts,
    http::{Method, StatusCode, Uri, request::Parts},
};
use goalpost_engine::Engine;
use goalpost_model::{Locale, Problem, ProblemKind};

use super::{
    changes::Changes,
    headers::locale_of,
    refusal::{Answer, Refusal},
};

/// The router's state.
#[derive(Clone)]
pub struct Shared {
    engine: Arc<Engine>,
    pub changes: Changes,
}

impl Shared {
    pub fn new(engine: Arc<Engine>) -> Self {
        let changes = Changes::of(&engine);
        Self { engine, changes }
    }
}

/// One request's way to the engine.
pub struct Context {
    engine: Arc<Engine>,
    locale: Locale,
    method: Method,
    uri: Uri,
}

impl Context {
    /// Calls the engine, which blocks, on a thread meant for that.
    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine, Locale) -> Result<T, Problem> + Send + 'static,
    ) -> Answer<T> {
        let engine = Arc::clone(&self.engine);
        let locale = self.locale;
        match tokio::task::spawn_blocking(move || work(&engine, locale)).await {
            Ok(Ok(answer)) => Ok(Json(answer)),
            Ok(Err(problem)) => Err(self.refuse(problem)),
            Err(panic) => Err(self.refuse(Problem::internal(panic))),
        }
    }

    /// For work that has nothing to report.
    pub async fn order(
        &self,
        work: impl FnOnce(&Engine) -> Result<(), Problem> + Send + 'static,
    ) -> Result<StatusCode, Refusal> {
        let Json(()) = self.ask(|engine, _| work(engine)).await?;
        Ok(StatusCode::NO_CONTENT)
    }

    /// Also logs a problem that is Goalpost's own, with its causes.
    pub fn refuse(&self, problem: Problem) -> Refusal {
        if problem.kind == ProblemKind::Internal {
            let error: &(dyn Error + 'static) = &problem;
            let path = self.uri.path();
            tracing::error!(method = %self.method, path, error, "a request failed");
        }
        Refusal::new(problem, self.locale)
    }
}

impl FromRequestParts<Shared> for Context {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, shared: &Shared) -> Result<Self, Infallible> {
        Ok(Self {
            engine: Arc::clone(&shared.engine),
            locale: locale_of(&parts.headers),
            method: parts.method.clone(),
            uri: parts.uri.clone(),
        })
    }
}
