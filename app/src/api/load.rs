//! Resources made from calls. In the browser they are fetched again whenever they may have changed.

use std::pin::Pin;

use goalpost_model::ApiError;
use leptos::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::call::{Call, Json, UNREACHABLE};
use crate::live::Live;

/// What an answer can be read as.
pub trait Data: Clone + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// Ends when a resource has its first answer.
pub type Pending = Pin<Box<dyn Future<Output = ()> + Send>>;

/// A resource's source. Its number makes the same call differ each time that it is due.
#[derive(Clone, Default)]
struct Question {
    number: u32,
    call: Option<Call<Json>>,
}

impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

/// A resource's value. The API's JSON goes into the page as it is.
#[derive(Clone, Serialize, Deserialize)]
struct Fetched {
    number: u32,
    path: String,
    answer: Option<Result<Json, ApiError>>,
}

/// A resource, read through a memo: a refetch that brings nothing new, or that meets a lost
/// connection, leaves the page as it is.
#[derive(Clone)]
pub struct Loaded<T: Data> {
    resource: AsyncDerived<Fetched>,
    question: Memo<Question>,
    answer: Memo<Option<Result<T, ApiError>>>,
    /// The number and path of the question that was answered last.
    answered: Memo<Option<(u32, String)>>,
}

impl<T: Data> Copy for Loaded<T> {}

/// A `Resource` for the call that `source` makes of the signals it reads. None means that there is
/// nothing to load. Read it within an `AfterLoading` that waits for it.
pub fn load<T: Data>(source: impl Fn() -> Option<Call<T>> + Send + Sync + 'static) -> Loaded<T> {
    let question = questions(Box::new(move || source().map(Call::untyped)));
    Loaded::of(resource(question), question)
}

/// A `LocalResource`, for what is too slow or large for the server's HTML. It may be made and read anywhere.
pub fn load_later<T: Data>(
    source: impl Fn() -> Option<Call<T>> + Send + Sync + 'static,
) -> Loaded<T> {
    let question = questions(Box::new(move || source().map(Call::untyped)));
    Loaded::of(local_resource(question), question)
}

fn questions(source: Box<dyn Fn() -> Option<Call<Json>> + Send + Sync>) -> Memo<Question> {
    let live = Live::get();
    Memo::new(move |last: Option<&Question>| {
        let call = source();
        if let Some(call) = &call {
            live.track(call.topic);
        }
        let number = last.map_or(0, |last| last.number + 1);
        Question { number, call }
    })
}

fn resource(question: Memo<Question>) -> AsyncDerived<Fetched> {
    *Resource::new(move || question.get(), fetch)
}

fn local_resource(question: Memo<Question>) -> AsyncDerived<Fetched> {
    *LocalResource::new(move || {
        question.track();
        // Read only when the fetch starts, which it never does on the server.
        async move { fetch(question.try_get_untracked().unwrap_or_default()).await }
    })
}

fn path_of<T>(call: Option<&Call<T>>) -> String {
    call.map(|call| call.request.path.clone())
        .unwrap_or_default()
}

async fn fetch(Question { number, call }: Question) -> Fetched {
    let path = path_of(call.as_ref());
    let answer = match call {
        Some(call) => Some(call.send().await),
        None => None,
    };
    Fetched {
        number,
        path,
        answer,
    }
}

fn answer_to_show(resource: AsyncDerived<Fetched>) -> Memo<Option<Result<Json, ApiError>>> {
    Memo::new(move |shown: Option<&Option<Result<Json, ApiError>>>| {
        let next = resource.get().and_then(|fetched| fetched.answer);
        let is_lost = matches!(&next, Some(Err(error)) if error.code == UNREACHABLE);
        match shown {
            Some(Some(shown)) if is_lost => Some(shown.clone()),
            _ => next,
        }
    })
}

fn last_answered(resource: AsyncDerived<Fetched>) -> Memo<Option<(u32, String)>> {
    let key = |fetched: &Fetched| (fetched.number, fetched.path.clone());
    Memo::new(move |_| resource.with(|fetched| fetched.as_ref().map(key)))
}

impl<T: Data> Loaded<T> {
    fn of(resource: AsyncDerived<Fetched>, question: Memo<Question>) -> Self {
        let shown = answer_to_show(resource);
        let read = move |_: Option<&_>| Some(shown.get()?.and_then(|json| json.read()));
        Self {
            resource,
            question,
            // `shown` has compared them.
            answer: Memo::new_with_compare(read, |_, _| true),
            answered: last_answered(resource),
        }
    }

    pub fn pending(self) -> Pending {
        if self.resource.with_untracked(Option::is_some) {
            return Box::pin(std::future::ready(()));
        }
        Box::pin(self.resource.ready())
    }

    /// None while it loads.
    pub fn result(self) -> Option<Result<T, ApiError>> {
        self.answer.try_get().flatten()
    }

    pub fn is_subject_of_page(self) -> bool {
        let question = self.question.try_get_untracked().unwrap_or_default();
        question.call.is_some_and(|call| call.is_subject_of_page)
    }

    pub fn get(self) -> Option<T> {
        self.result()?.ok()
    }

    pub fn get_untracked(self) -> Option<T> {
        untrack(|| self.get())
    }

    pub fn error(self) -> Option<ApiError> {
        self.result()?.err()
    }

    /// Whether what it holds is the answer to this call, and not to an earlier one.
    pub fn is_answer_to(self, call: Option<Call<T>>) -> bool {
        let wanted = path_of(call.as_ref());
        self.answered.get().is_some_and(|(_, path)| path == wanted)
    }

    /// Whether a newer answer is on its way.
    pub fn is_stale(self) -> bool {
        let Question { number, call } = self.question.get();
        call.is_some()
            && self
                .answered
                .get()
                .is_none_or(|(answered, _)| answered != number)
    }
}
