//! Data that a page shows. The server fetches it while it renders and embeds the replies, so that
//! hydration starts from the same data. In the browser it is fetched again whenever it may have changed.

use std::{
    collections::BTreeMap,
    marker::PhantomData,
    sync::{Arc, Mutex},
};

use goalpost_model::ApiError;
use leptos::{prelude::*, task::spawn_local};
use serde::de::DeserializeOwned;

use super::call::{Call, Reply, Request, parse};
use crate::{live::Live, side::ON_SERVER, widgets};

/// What the server lends to a page that it renders.
#[derive(Clone)]
pub struct Backend {
    /// Calls the API in process.
    pub get: Arc<dyn Fn(&str) -> Reply + Send + Sync>,
    /// Gives the page the status 404.
    pub not_found: Arc<dyn Fn() + Send + Sync>,
}

/// The replies that a page was rendered from, by path.
#[derive(Clone, Default)]
pub struct Replies(Arc<Mutex<BTreeMap<String, Reply>>>);

impl Replies {
    pub const ELEMENT_ID: &str = "replies";

    /// JSON that no text in it can break out of a script element from.
    pub fn embedded(&self) -> String {
        self.0
            .lock()
            .ok()
            .and_then(|replies| serde_json::to_string(&*replies).ok())
            .unwrap_or_default()
            .replace('<', "\\u003c")
    }

    /// Provides those of the page for as long as it hydrates.
    pub fn provide_from_page() {
        let json = document()
            .get_element_by_id(Self::ELEMENT_ID)
            .and_then(|element| element.text_content());
        let replies = Self(Arc::new(Mutex::new(
            json.and_then(|json| serde_json::from_str(&json).ok())
                .unwrap_or_default(),
        )));
        provide_context(replies.clone());
        Effect::new(move || drop(replies.0.lock().map(|mut replies| replies.clear())));
    }

    fn at_hand(request: &Request) -> Option<Reply> {
        let replies = use_context::<Self>().filter(|_| request.method == "GET")?;
        let mut replies = replies.0.lock().ok()?;
        if ON_SERVER && !replies.contains_key(&request.path) {
            replies.insert(
                request.path.clone(),
                (use_context::<Backend>()?.get)(&request.path),
            );
        }
        replies.get(&request.path).cloned()
    }
}

pub struct Loaded<T> {
    reply: RwSignal<Option<Reply>>,
    answer: PhantomData<fn() -> T>,
}

impl<T> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Loaded<T> {}

/// Follows the call that `source` makes of the signals it reads. None means that there is nothing to load.
pub fn load<T: 'static>(source: impl Fn() -> Option<Call<T>> + 'static) -> Loaded<T> {
    Loaded {
        reply: follow(Box::new(move || source().map(|call| call.request)), true),
        answer: PhantomData,
    }
}

/// The same for what is too slow or large for the server's HTML.
pub fn load_later<T: 'static>(source: impl Fn() -> Option<Call<T>> + 'static) -> Loaded<T> {
    Loaded {
        reply: follow(Box::new(move || source().map(|call| call.request)), false),
        answer: PhantomData,
    }
}

/// The answer that the page was rendered from, for a part that keeps itself up to date.
pub fn at_hand<T: DeserializeOwned>(call: &Call<T>) -> Option<T> {
    parse(&Replies::at_hand(&call.request)?).ok()
}

fn follow(source: Box<dyn Fn() -> Option<Request>>, is_rendered: bool) -> RwSignal<Option<Reply>> {
    let first = untrack(&source)
        .filter(|_| is_rendered)
        .and_then(|request| Some((Replies::at_hand(&request)?, request.path)));
    let (first, mut path_at_hand) = first.unzip();
    let (reply, live) = (RwSignal::new(first), Live::get());
    let newest_shown = StoredValue::new(0);
    Effect::new(move |count: Option<u64>| {
        let number = count.unwrap_or(0) + 1;
        live.track_anything();
        let show = move |next: Option<Reply>| {
            // A lost connection has its own banner, and what was shown stays.
            let is_lost = matches!(next, Some((0, _)));
            if newest_shown
                .try_update_value(|shown| (*shown < number).then(|| *shown = number))
                .flatten()
                .is_some()
            {
                reply.try_maybe_update(|reply| {
                    if *reply == next || is_lost && reply.is_some() {
                        (false, ())
                    } else {
                        (true, *reply = next)
                    }
                });
            }
        };
        match (source(), path_at_hand.take()) {
            (Some(request), Some(path)) if request.path == path => {}
            (Some(request), _) => spawn_local(async move { show(Some(request.send().await)) }),
            (None, _) => show(None),
        }
        number
    });
    reply
}

impl<T: DeserializeOwned + 'static> Loaded<T> {
    /// None while it loads.
    pub fn result(self) -> Option<Result<T, ApiError>> {
        self.reply
            .try_with(|reply| reply.as_ref().map(parse))
            .flatten()
    }

    pub fn get(self) -> Option<T> {
        self.result()?.ok()
    }

    pub fn error(self) -> Option<ApiError> {
        self.result()?.err()
    }

    /// Shows the data, with a placeholder before it and an error in its place.
    pub fn view(self, show: impl Fn(T) -> AnyView + Send + Sync + 'static) -> AnyView {
        widgets::dynamic(move || match self.result() {
            None => widgets::loading(),
            Some(Ok(data)) => untrack(|| show(data)),
            Some(Err(error)) => widgets::refusal(&error),
        })
    }

    /// For the data that a page is about: without it, the page does not exist.
    pub fn or_not_found(self) -> Self {
        if let Some(backend) = use_context::<Backend>().filter(|_| {
            self.reply
                .with_untracked(|reply| matches!(reply, Some((404, _))))
        }) {
            (backend.not_found)();
        }
        self
    }
}
