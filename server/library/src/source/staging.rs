//! Keeps what was fetched between looking at it and installing it, so that both see the same files.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use goalpost_model::{Problem, phrase};

use crate::{Result, lock};

const MOST_KEPT: usize = 24;

pub struct Staging<T>(Mutex<VecDeque<(String, Arc<T>)>>);

impl<T> Default for Staging<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Staging<T> {
    /// Returns its ticket.
    pub fn keep(&self, staged: T) -> String {
        let (mut kept, ticket) = (lock(&self.0), crate::random_word());
        kept.push_front((ticket.clone(), Arc::new(staged)));
        kept.truncate(MOST_KEPT);
        ticket
    }

    pub fn get(&self, ticket: &str) -> Result<Arc<T>> {
        let found = lock(&self.0)
            .iter()
            .find(|(kept, _)| kept == ticket)
            .map(|(_, staged)| Arc::clone(staged));
        found.ok_or_else(|| {
            Problem::not_found(
                "ticket-unknown",
                phrase!("What was fetched is no longer kept."),
            )
            .hint(phrase!("Fetch it again."))
        })
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
