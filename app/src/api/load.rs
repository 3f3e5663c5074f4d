//! Data that a page shows. In the browser it is fetched again whenever it may have changed.

use std::marker::PhantomData;

use goalpost_model::ApiError;
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::{
    call::{Call, Reply, Request, parse},
    replies::{Replies, report_missing},
};
use crate::{
    live::Live,
    reactive::{dynamic, effect},
    widgets::{Loading, Refusal},
};

/// The latest reply to a call that may change.
#[derive(Clone, Copy)]
struct Follower {
    reply: RwSignal<Option<Reply>>,
    /// The numbers of the latest request, and of the latest that was answered.
    asked: RwSignal<usize>,
    answered: RwSignal<usize>,
    /// What was asked for by that one. It is empty if nothing was.
    answered_path: RwSignal<String>,
}

pub struct Loaded<T> {
    follower: Follower,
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
        follower: Follower::start(Box::new(move || source().map(|call| call.request)), true),
        answer: PhantomData,
    }
}

/// The same for what is too slow or large for the server's HTML.
pub fn load_later<T: 'static>(source: impl Fn() -> Option<Call<T>> + 'static) -> Loaded<T> {
    Loaded {
        follower: Follower::start(Box::new(move || source().map(|call| call.request)), false),
        answer: PhantomData,
    }
}

/// The answer that the page was rendered from, for a part that keeps itself up to date.
pub fn at_hand<T: DeserializeOwned>(call: &Call<T>) -> Option<T> {
    parse(&Replies::at_hand(&call.request)?).ok()
}

impl Follower {
    fn start(source: Box<dyn Fn() -> Option<Request>>, is_rendered: bool) -> Self {
        let first = untrack(&source).filter(|_| is_rendered);
        let first = first.and_then(|request| Some((Replies::at_hand(&request)?, request.path)));
        let (first_reply, mut path_at_hand) = first.unzip();
        let follower = Self {
            reply: RwSignal::new(first_reply),
            asked: RwSignal::new(0),
            answered: RwSignal::new(0),
            answered_path: RwSignal::new(path_at_hand.clone().unwrap_or_default()),
        };
        let live = Live::get();
        effect(move || {
            let request = source();
            if let Some(request) = &request {
                live.track(request.topic);
            }
            match (request, path_at_hand.take()) {
                (Some(request), Some(path)) if request.path == path => {}
                (request, _) => follower.ask(request),
            }
        });
        follower
    }

    fn ask(self, request: Option<Request>) {
        let number = self.asked.get_untracked() + 1;
        self.asked.set(number);
        let Some(request) = request else {
            return self.take_in(number, String::new(), None);
        };
        let path = request.path.clone();
        request.send(Box::new(move |reply| {
            self.take_in(number, path, Some(reply));
        }));
    }

    fn take_in(self, number: usize, path: String, next: Option<Reply>) {
        if self
            .answered
            .try_get_untracked()
            .is_none_or(|answered| answered > number)
        {
            return;
        }
        self.answered.set(number);
        self.answered_path.set(path);
        // A lost connection has its own banner, and what was shown stays.
        let is_lost = matches!(next, Some((0, _))) && self.reply.read_untracked().is_some();
        if !is_lost && *self.reply.read_untracked() != next {
            self.reply.set(next);
        }
    }
}

impl<T: DeserializeOwned + 'static> Loaded<T> {
    /// None while it loads.
    pub fn result(self) -> Option<Result<T, ApiError>> {
        self.follower.reply.try_read()?.as_ref().map(parse)
    }

    pub fn get(self) -> Option<T> {
        self.result()?.ok()
    }

    pub fn error(self) -> Option<ApiError> {
        self.result()?.err()
    }

    /// Whether what it holds is the answer to this call, and not to an earlier one.
    pub fn is_answer_to(self, call: Option<Call<T>>) -> bool {
        self.follower.answered_path.get() == call.map(|call| call.request.path).unwrap_or_default()
    }

    /// Whether a newer answer is on its way.
    pub fn is_stale(self) -> bool {
        self.follower.asked.get() != self.follower.answered.get()
    }

    /// Shows the data, with a placeholder before it and an error in its place.
    pub fn view<V: IntoAny>(self, show: impl Fn(T) -> V + Send + Sync + 'static) -> AnyView {
        dynamic(move || match self.result() {
            None => view! { <Loading /> }.into_any(),
            Some(Ok(data)) => untrack(|| show(data)).into_any(),
            Some(Err(error)) => view! { <Refusal error /> }.into_any(),
        })
    }

    /// For the data that a page is about: without it, the page does not exist.
    pub fn or_not_found(self) -> Self {
        if matches!(*self.follower.reply.read_untracked(), Some((404, _))) {
            report_missing();
        }
        self
    }
}
