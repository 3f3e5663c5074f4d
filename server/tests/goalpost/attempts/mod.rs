//! Several attempts at one goal.

mod choosing;
mod deciding;
mod ending_early;

use goalpost_model::run::Run;

use crate::{harness::PlainAgent, plans::support::Site};

/// The price goes from 10 to 5, but for an order of nothing.
const HASTY: &str = r"code price 'echo 5'; spec five '[ $(price 1) = 5 ]'";
const CAREFUL: &str = r"code is_none '[ ${1:-1} = 0 ]'; code price 'is_none $1 && echo 0 || echo 5'
    spec none '[ $(price 0) = 0 ]'; spec helper 'is_none 0'";

fn rivals() -> (Site, PlainAgent, PlainAgent) {
    let site = Site::new("");
    let (hasty, careful) = (site.worker(HASTY), site.worker(CAREFUL));
    (site, hasty, careful)
}

fn attempts_of(site: &Site, set: &Run) -> Vec<Run> {
    set.attempts
        .iter()
        .map(|id| site.act(&["show", id]))
        .collect()
}

fn reviews_of(site: &Site, set: &Run) -> Vec<&'static str> {
    attempts_of(site, set)
        .iter()
        .map(|attempt| attempt.review.map_or("", |review| review.name()))
        .collect()
}
