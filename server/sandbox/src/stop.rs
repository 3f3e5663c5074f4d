//! A request to stop, which one thread makes and another heeds.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use goalpost_model::Problem;
use goalpost_support::Result;

#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    /// Fails once the stop is requested.
    pub fn check(&self) -> Result<()> {
        if self.is_requested() {
            return Err(Problem::internal("the work was stopped"));
        }
        Ok(())
    }
}
