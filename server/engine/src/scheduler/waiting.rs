//! Tells what a queued run waits for. That is worked out when it is asked, so a queue that moves
//! on writes nothing for the runs in it.

use std::collections::HashMap;

use goalpost_support::RunId;

use super::order;
use crate::store::{
    StoreResult, Tables, queue,
    queue::{Entry, State},
    runs,
};

const MOST_NAMED: usize = 20;

#[derive(Default)]
pub struct RunsAhead {
    pub ids: Vec<RunId>,
    pub titles: Vec<String>,
}

/// The queue at one moment.
pub struct Lookout<'a> {
    tables: &'a Tables<'a>,
    front: Vec<Entry>,
    places: usize,
    titles: HashMap<RunId, String>,
}

impl<'a> Lookout<'a> {
    pub fn new(tables: &'a Tables<'a>, places: usize) -> StoreResult<Self> {
        Ok(Self {
            tables,
            front: queue::front(tables, MOST_NAMED)?,
            places,
            titles: HashMap::new(),
        })
    }

    pub fn runs_ahead_of(&mut self, run: &RunId) -> StoreResult<RunsAhead> {
        let mut ahead = RunsAhead::default();
        let Some(entry) = queue::find(self.tables, run)? else {
            return Ok(ahead);
        };
        if entry.state != State::Queued || entry.owner.is_none() {
            return Ok(ahead);
        }
        let blockers = order::blockers(&entry, &self.front, self.places);
        for blocker in blockers.into_iter().take(MOST_NAMED) {
            let id = &blocker.run;
            if !self.titles.contains_key(id) {
                self.titles
                    .insert(id.clone(), runs::load(self.tables, id)?.subject.title);
            }
            ahead.titles.push(self.titles[id].clone());
            ahead.ids.push(id.clone());
        }
        Ok(ahead)
    }
}
