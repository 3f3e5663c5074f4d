//! Something that the user set off: whether it is under way, and why it failed.

use goalpost_model::ApiError;
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::call::{Call, Reply, Request, parse};
use crate::live::Live;

#[derive(Clone, Copy)]
pub struct Task {
    pub busy: RwSignal<bool>,
    pub error: RwSignal<Option<ApiError>>,
    live: Live,
}

type Finish = Box<dyn FnOnce(&Reply) -> Result<(), ApiError>>;

impl Task {
    pub fn new() -> Self {
        Self {
            busy: RwSignal::new(false),
            error: RwSignal::new(None),
            live: Live::get(),
        }
    }

    /// Does nothing while the last call is under way. After a success, all that the page shows is fetched again.
    pub fn run<T: DeserializeOwned + 'static>(self, call: Call<T>, then: impl FnOnce(T) + 'static) {
        // Where the user has left the page meanwhile, there is nothing to finish.
        self.run_to_the_end(call, move |answer| {
            if !self.busy.is_disposed() {
                then(answer);
            }
        });
    }

    /// The same, but `then` is also called once the page is gone.
    pub fn run_to_the_end<T: DeserializeOwned + 'static>(
        self,
        call: Call<T>,
        then: impl FnOnce(T) + 'static,
    ) {
        self.start(call.request, Box::new(move |reply| parse(reply).map(then)));
    }

    fn start(self, request: Request, finish: Finish) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.error.set(None);
        request.send(Box::new(move |reply| {
            self.busy.try_set(false);
            match finish(&reply) {
                Ok(()) => self.live.refresh(),
                Err(error) => _ = self.error.try_set(Some(error)),
            }
        }));
    }

    pub fn was_refused_as(self, code: &str) -> bool {
        self.error.get().is_some_and(|error| error.code == code)
    }

    /// What the refusal says of one field.
    pub fn fault_of(self, field: &str) -> Option<String> {
        self.error.get()?.fields.get(field).cloned()
    }
}
