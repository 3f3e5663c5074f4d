//! Something that the user set off: whether it is under way, and why it failed.

use goalpost_model::ApiError;
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::call::Call;
use crate::live::Live;

#[derive(Clone, Copy)]
pub struct Task {
    pub busy: RwSignal<bool>,
    pub error: RwSignal<Option<ApiError>>,
    /// Counts the calls, so that the answer to one that was given up is known.
    calls: StoredValue<u32>,
    live: Live,
}

impl Task {
    pub fn new() -> Self {
        Self {
            busy: RwSignal::new(false),
            error: RwSignal::new(None),
            calls: StoredValue::new(0),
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

    /// For a question: it takes the place of one that is still unanswered.
    pub fn run_instead<T: DeserializeOwned + 'static>(
        self,
        call: Call<T>,
        then: impl FnOnce(T) + 'static,
    ) {
        self.busy.set(false);
        self.run(call, then);
    }

    /// As [`Self::run`], but `then` is also called once the page is gone.
    pub fn run_to_the_end<T: DeserializeOwned + 'static>(
        self,
        call: Call<T>,
        then: impl FnOnce(T) + 'static,
    ) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.error.set(None);
        let number = self.calls.get_value() + 1;
        self.calls.set_value(number);
        call.then(move |result| {
            if self
                .calls
                .try_get_value()
                .is_some_and(|latest| latest != number)
            {
                return;
            }
            self.busy.try_set(false);
            match result.map(then) {
                Ok(()) => self.live.refresh(),
                Err(error) => _ = self.error.try_set(Some(error)),
            }
        });
    }

    pub fn was_refused_as(self, code: &str) -> bool {
        self.error.get().is_some_and(|error| error.code == code)
    }

    /// What the refusal says of one field.
    pub fn fault_of(self, field: &str) -> Option<String> {
        self.error.get()?.fields.get(field).cloned()
    }
}
