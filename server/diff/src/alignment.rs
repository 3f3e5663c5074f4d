//! Both sides' lines in one sequence, and which of those rows are shown.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this long the diff is still right, but may be longer than it need be.
const LONGEST_SEARCH: Duration = Duration::from_secs(1);
const CONTEXT_ROWS: usize = 3;
const MOST_SHOWN_ROWS: usize = 200;

/// The places of a row's line, counted from 0.
#[derive(Clone, Copy)]
pub struct Pair {
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// The other side's line that this one replaces, or is replaced by.
    pub partner: Option<usize>,
}

impl Pair {
    pub fn is_change(&self) -> bool {
        self.before.is_none() || self.after.is_none()
    }
}

pub fn align(before: &[&str], after: &[&str]) -> Vec<Pair> {
    let deadline = Some(Instant::now() + LONGEST_SEARCH);
    let mut pairs = Vec::new();
    for operation in capture_diff_slices_deadline(Algorithm::Patience, before, after, deadline) {
        let (tag, old, new) = operation.as_tag_tuple();
        for (offset, line) in old.clone().enumerate() {
            let other = new.clone().nth(offset);
            pairs.push(Pair {
                before: Some(line),
                after: other.filter(|_| tag == DiffTag::Equal),
                partner: other.filter(|_| tag != DiffTag::Equal),
            });
        }
        if tag != DiffTag::Equal {
            pairs.extend(new.enumerate().map(|(offset, line)| Pair {
                before: None,
                after: Some(line),
                partner: old.clone().nth(offset),
            }));
        }
    }
    pairs
}

/// Divides the rows into stretches, each with whether it is shown.
pub fn fold(
    pairs: &[Pair],
    rows: Range<usize>,
    shows_unchanged: bool,
) -> Vec<(Range<usize>, bool)> {
    let mut stretches: Vec<(Range<usize>, bool)> = Vec::new();
    let mut shown = 0;
    for row in rows {
        let around = row.saturating_sub(CONTEXT_ROWS)..pairs.len().min(row + CONTEXT_ROWS + 1);
        let is_shown = shown < MOST_SHOWN_ROWS
            && (shows_unchanged || pairs[around].iter().any(Pair::is_change));
        shown += usize::from(is_shown);
        match stretches.last_mut() {
            Some((last, was_shown)) if *was_shown == is_shown => last.end += 1,
            _ => stretches.push((row..row + 1, is_shown)),
        }
    }
    stretches
}
