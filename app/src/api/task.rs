//! Something that the user set off: whether it is under way, and why it failed.

use goalpost_model::ApiError;
use leptos::{prelude::*, task::spawn_local};
use serde::de::DeserializeOwned;

use super::call::{Call, Reply, Request, parse};
use crate::{live::Live, widgets};

#[derive(Clone, Copy)]
pub struct Task {
    pub busy: RwSignal<bool>,
    pub error: RwSignal<Option<ApiError>>,
    live: Live,
}

type Finish = Box<dyn FnOnce(&Reply) -> Result<(), ApiError>>;

/// Whether it is busy.
impl From<Task> for RwSignal<bool> {
    fn from(task: Task) -> Self {
        task.busy
    }
}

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
        self.start(call.request, Box::new(move |reply| parse(reply).map(then)));
    }

    fn start(self, request: Request, finish: Finish) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.error.set(None);
        spawn_local(async move {
            let reply = request.send().await;
            // Where the user has left the page meanwhile, there is nothing to finish.
            match self
                .busy
                .try_update(|busy| *busy = false)
                .map(|()| finish(&reply))
            {
                Some(Err(error)) => self.error.set(Some(error)),
                _ => self.live.refresh(),
            }
        });
    }

    pub fn error_view(self) -> AnyView {
        widgets::dynamic(move || {
            self.error
                .get()
                .as_ref()
                .map(widgets::refusal_in_sight)
                .into_any()
        })
    }
}
