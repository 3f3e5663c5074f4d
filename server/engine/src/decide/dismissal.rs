//! Takes a run that the user has seen out of the inbox.

use std::sync::Arc;

use goalpost_model::{Locale, Problem, copy::Review, phrase, run::Run};
use goalpost_support::{Result, RunId};

use crate::{
    run::describe,
    store::{bell::Topic, queue, runs, storage::Storage},
};

pub struct Dismisser(pub(crate) Arc<Storage>);

impl Dismisser {
    pub fn dismiss(&self, id: &RunId, locale: Locale) -> Result<Run> {
        let record = self.0.store.write(|tables| {
            let mut record = runs::load(tables, id)?;
            if queue::find(tables, id)?.is_some() {
                return Err(runs::not_ended(id).into());
            }
            if record.review() == Some(Review::Pending) {
                let message = phrase!("This run has changes that wait for you.");
                return Err(Problem::conflict("review-pending", message)
                    .hint(phrase!("Keep or discard them."))
                    .into());
            }
            record.state.dismiss();
            runs::update(tables, &record)?;
            Ok(record)
        })?;
        self.0.bell.ring(Topic::Lists);
        Ok(describe(record, locale))
    }
}
