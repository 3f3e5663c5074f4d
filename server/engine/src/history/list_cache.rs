//! Lists as JSON, kept for as long as nothing is written. Every open tab asks for the same few.

use std::sync::{Arc, Mutex};

use goalpost_model::Locale;
use goalpost_support::lock;

use crate::store::{Revision, runs::RunFilter};

const MOST_LISTS: usize = 8;
const LARGEST_LIST: usize = 64 * 1024;

#[derive(Default)]
pub struct ListCache(Mutex<Vec<Entry>>);

struct Entry {
    filter: RunFilter,
    locale: Locale,
    revision: Revision,
    json: Arc<[u8]>,
}

impl ListCache {
    pub fn get(&self, filter: &RunFilter, locale: Locale, revision: Revision) -> Option<Arc<[u8]>> {
        let entries = lock(&self.0);
        let fits = |entry: &&Entry| {
            entry.revision == revision && entry.locale == locale && entry.filter == *filter
        };
        entries
            .iter()
            .find(fits)
            .map(|entry| Arc::clone(&entry.json))
    }

    /// `revision` must be from before the list was read.
    pub fn put(&self, filter: &RunFilter, locale: Locale, revision: Revision, json: &Arc<[u8]>) {
        let mut entries = lock(&self.0);
        entries.retain(|entry| entry.revision == revision);
        if entries.len() == MOST_LISTS {
            entries.remove(0);
        }
        if json.len() <= LARGEST_LIST {
            let json = Arc::clone(json);
            entries.push(Entry {
                filter: filter.clone(),
                locale,
                revision,
                json,
            });
        }
    }
}
