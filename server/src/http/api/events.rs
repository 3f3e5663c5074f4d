//! Server-sent events. Each reader takes from the database at its own pace, so none holds up
//! another.

use async_stream::try_stream;
use axum::{
    Json,
    extract::{Path, State},
    http::HeaderMap,
    response::{Sse, sse},
};
use futures::Stream;
use goalpost_engine::history::Window;
use goalpost_model::{
    event::{Event, Transcript, Update},
    run::Status,
};
use goalpost_support::RunId;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    context::{Context, Shared},
    headers::header_text,
    input::Params,
    refusal::{Answer, Refusal},
};

const EVENTS_AT_ONCE: usize = 200;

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

impl Resumption {
    fn last_seen(&self, headers: &HeaderMap) -> Option<u64> {
        let header = header_text(headers, "last-event-id").unwrap_or_default();
        header.trim().parse().ok().or(self.after)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Detail {
    /// Also say when a run has new output, and when a package changed.
    #[serde(default)]
    output: bool,
}

/// A run's events. `id:` counts up, and the stream ends with the run.
#[utoipa::path(get, path = "/api/runs/{id}/events", params(Resumption), responses((status = 200, body = Event, content_type = "text/event-stream")))]
async fn follow_run(
    context: Context,
    State(shared): State<Shared>,
    Path(id): Path<String>,
    Params(resumption): Params<Resumption>,
    headers: HeaderMap,
) -> Result<Sse<impl Stream<Item = Result<sse::Event, axum::Error>>>, Refusal> {
    let id = RunId::from(id.as_str());
    let mut changes = shared.changes;
    let mut seen = resumption.last_seen(&headers).unwrap_or(0);
    // Read before the stream opens, so that an unknown run is refused.
    let mut page = events_after(&context, id.clone(), seen).await?;
    Ok(Sse::new(try_stream! {
        yield opening();
        loop {
            let Json((transcript, status)) = page;
            for event in transcript.events {
                seen = event.seq;
                yield sse::Event::default().id(seen.to_string()).json_data(event)?;
            }
            let has_caught_up = seen >= transcript.last;
            if has_caught_up && (status.is_final() || !changes.wait().await) {
                break;
            }
            let Ok(next_page) = events_after(&context, id.clone(), seen).await else {
                break;
            };
            page = next_page;
        }
    }))
}

async fn events_after(context: &Context, id: RunId, seen: u64) -> Answer<(Transcript, Status)> {
    context
        .ask(move |engine, locale| {
            let window = Window::After(seen);
            engine.history.events(&id, window, EVENTS_AT_ONCE, locale)
        })
        .await
}

/// Changes of state, for all runs.
#[utoipa::path(get, path = "/api/events", params(Resumption, Detail), responses((status = 200, body = Update, content_type = "text/event-stream")))]
async fn follow_all(
    context: Context,
    State(shared): State<Shared>,
    Params(resumption): Params<Resumption>,
    Params(detail): Params<Detail>,
    headers: HeaderMap,
) -> Result<Sse<impl Stream<Item = Result<sse::Event, axum::Error>>>, Refusal> {
    let mut changes = shared.changes;
    let Json(mut position) = context
        .ask(|engine, _| engine.history.present_position())
        .await?;
    if let Some(seen) = resumption.last_seen(&headers)
        && let Ok(seen) = i64::try_from(seen)
    {
        position = position.min(seen);
    }
    let mut known = changes.counts();
    Ok(Sse::new(try_stream! {
        yield opening();
        while let Ok(Json(mut updates)) = updates_after(&context, position).await {
            if let Some((reached, _)) = updates.last() {
                position = *reached;
            }
            let counts = changes.counts();
            if counts.presets != known.presets {
                updates.push((position, Update::Presets));
            }
            if counts.lists != known.lists {
                updates.push((position, Update::Lists));
            }
            known = counts;
            for (reached, update) in updates {
                if detail.output || matches!(update, Update::Run(_)) {
                    yield sse::Event::default().id(reached.to_string()).json_data(update)?;
                }
            }
            if !changes.wait().await {
                break;
            }
        }
    }))
}

async fn updates_after(context: &Context, position: i64) -> Answer<Vec<(i64, Update)>> {
    context
        .ask(move |engine, locale| engine.history.updates(position, locale))
        .await
}

/// Tells the reader at once that the stream is open.
fn opening() -> sse::Event {
    sse::Event::default().comment("")
}
