//! Holds what was fetched between looking at it and installing it, so that both see the same files.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, lock, random_word};

const MOST_HELD: usize = 24;

pub struct Staging<T> {
    newest_first: Mutex<VecDeque<Entry<T>>>,
}

struct Entry<T> {
    ticket: String,
    staged: Arc<T>,
}

impl<T> Default for Staging<T> {
    fn default() -> Self {
        Self {
            newest_first: Mutex::default(),
        }
    }
}

impl<T> Staging<T> {
    /// Returns the ticket to get it back with.
    pub fn hold(&self, staged: T) -> String {
        let ticket = random_word();
        let mut entries = lock(&self.newest_first);
        entries.push_front(Entry {
            ticket: ticket.clone(),
            staged: Arc::new(staged),
        });
        entries.truncate(MOST_HELD);
        ticket
    }

    pub fn get(&self, ticket: &str) -> Result<Arc<T>> {
        let entries = lock(&self.newest_first);
        let Some(entry) = entries.iter().find(|entry| entry.ticket == ticket) else {
            let message = phrase!("What was fetched is no longer kept.");
            return Err(
                Problem::not_found("ticket-unknown", message).hint(phrase!("Fetch it again."))
            );
        };
        Ok(Arc::clone(&entry.staged))
    }

    pub fn clear(&self) {
        lock(&self.newest_first).clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_are_held_until_it_is_cleared() {
        let staging = Staging::default();
        let tickets: Vec<String> = (0..=MOST_HELD).map(|number| staging.hold(number)).collect();

        assert_eq!(staging.get(&tickets[0]).unwrap_err().code, "ticket-unknown");
        assert_eq!(*staging.get(&tickets[1]).unwrap(), 1);
        staging.clear();
        assert!(staging.get(&tickets[1]).is_err());
    }
}
