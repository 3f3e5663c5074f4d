//! Server-sent events. Each reader takes from the database at its own pace, so none holds up another.

use std::time::Duration;

use async_stream::try_stream;
use axum::{
    Json,
    extract::Path,
    http::HeaderMap,
    response::{Sse, sse},
};
use futures::Stream;
use goalpost_engine::runs::Window;
use goalpost_model::event::{Event, Update};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::context::{Context, Params, Refusal, Shared, header_text};

/// Rings that come this close together are answered as one.
const BREATHER: Duration = Duration::from_millis(40);
const PAGE: usize = 200;

pub fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(follow_run))
        .routes(routes!(follow_all))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Resumption {
    /// Stands in for the `Last-Event-ID` header.
    after: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Detail {
    /// Also say when a run has new output, and when a package changed.
    #[serde(default)]
    output: bool,
}

impl Resumption {
    fn last_seen(&self, headers: &HeaderMap) -> Option<u64> {
        header_text(headers, "last-event-id")
            .and_then(|id| id.trim().parse().ok())
            .or(self.after)
    }
}

impl Context {
    /// False when the engine is gone.
    async fn next_ring(&mut self) -> bool {
        let is_alive = self.rings.changed().await.is_ok();
        tokio::time::sleep(BREATHER).await;
        self.rings.mark_unchanged();
        is_alive
    }
}

/// A run's events. `id:` counts up, and the stream ends with the run.
#[utoipa::path(get, path = "/api/runs/{id}/events", params(Resumption), responses((status = 200, body = Event, content_type = "text/event-stream")))]
async fn follow_run(
    mut context: Context,
    Path(id): Path<String>,
    Params(resumption): Params<Resumption>,
    headers: HeaderMap,
) -> Result<Sse<impl Stream<Item = Result<sse::Event, axum::Error>>>, Refusal> {
    let mut seen = resumption.last_seen(&headers).unwrap_or(0);
    let read = async move |context: Context, seen| {
        let id = id.clone();
        context
            .ask(move |engine, locale| engine.events(&id, Window::After(seen), PAGE, locale))
            .await
    };
    let mut page = read.clone()(context.clone(), seen).await?;
    Ok(Sse::new(try_stream! {
        yield sse::Event::default().comment("");
        loop {
            let Json((transcript, status)) = page;
            for event in transcript.events {
                seen = event.seq;
                yield sse::Event::default().id(seen.to_string()).json_data(event)?;
            }
            if seen >= transcript.last && (status.is_final() || !context.next_ring().await) {
                break;
            }
            let Ok(next) = read.clone()(context.clone(), seen).await else { break };
            page = next;
        }
    }))
}

/// Changes of state, for all runs.
#[utoipa::path(get, path = "/api/events", params(Resumption, Detail), responses((status = 200, body = Update, content_type = "text/event-stream")))]
async fn follow_all(
    mut context: Context,
    Params(resumption): Params<Resumption>,
    Params(detail): Params<Detail>,
    headers: HeaderMap,
) -> Result<Sse<impl Stream<Item = Result<sse::Event, axum::Error>>>, Refusal> {
    let Json(present) = context.ask(|engine, _| engine.present_position()).await?;
    let mut position = resumption
        .last_seen(&headers)
        .and_then(|seen| i64::try_from(seen).ok())
        .map_or(present, |seen| seen.min(present));
    let mut reloads = *context.rings.borrow();
    Ok(Sse::new(try_stream! {
        yield sse::Event::default().comment("");
        while let Ok(Json(mut updates)) = context.ask(move |engine, locale| engine.updates(position, locale)).await {
            position = updates.last().map_or(position, |(reached, _)| *reached);
            if std::mem::replace(&mut reloads, *context.rings.borrow()) != reloads {
                updates.push((position, Update::Presets));
            }
            for (reached, update) in updates {
                if detail.output || matches!(update, Update::Run(_)) {
                    yield sse::Event::default().id(reached.to_string()).json_data(update)?;
                }
            }
            if !context.next_ring().await {
                break;
            }
        }
    }))
}
