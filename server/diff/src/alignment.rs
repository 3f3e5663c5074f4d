//! Both sides' lines in one sequence, and which of those rows are shown.

use std::{
    collections::HashSet,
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
    let mut pairs = Vec::new();
    let (mut old_start, mut new_start) = (0, 0);
    let past_the_end = (before.len(), after.len());
    for (old_end, new_end) in equal_lines(before, after).into_iter().chain([past_the_end]) {
        let (removed, added) = (old_start..old_end, new_start..new_end);
        pairs.extend(removed.clone().enumerate().map(|(offset, line)| Pair {
            before: Some(line),
            after: None,
            partner: added.clone().nth(offset),
        }));
        pairs.extend(added.enumerate().map(|(offset, line)| Pair {
            before: None,
            after: Some(line),
            partner: removed.clone().nth(offset),
        }));
        if (old_end, new_end) != past_the_end {
            pairs.push(Pair {
                before: Some(old_end),
                after: Some(new_end),
                partner: None,
            });
        }
        (old_start, new_start) = (old_end + 1, new_end + 1);
    }
    pairs
}

/// The places on both sides of each line that stays.
fn equal_lines(before: &[&str], after: &[&str]) -> Vec<(usize, usize)> {
    let (old_places, old_lines) = also_in(before, after);
    let (new_places, new_lines) = also_in(after, before);
    let deadline = Some(Instant::now() + LONGEST_SEARCH);
    let mut equal = Vec::new();
    for operation in
        capture_diff_slices_deadline(Algorithm::Patience, &old_lines, &new_lines, deadline)
    {
        if let (DiffTag::Equal, old, new) = operation.as_tag_tuple() {
            equal.extend(
                old.zip(new)
                    .map(|(old, new)| (old_places[old], new_places[new])),
            );
        }
    }
    equal
}

/// No other line can stay, and searching among them would make a rewritten file slow.
fn also_in<'a>(lines: &[&'a str], others: &[&str]) -> (Vec<usize>, Vec<&'a str>) {
    let others: HashSet<&str> = others.iter().copied().collect();
    let numbered = lines.iter().copied().enumerate();
    numbered.filter(|(_, line)| others.contains(line)).unzip()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_of_any_two_short_files_hold_each_line_once_and_in_order() {
        let file = |number: usize| -> Vec<&str> {
            let digits = [number % 4, number / 4 % 4, number / 16];
            digits
                .into_iter()
                .filter_map(|digit| ["a", "b", "c"].get(digit).copied())
                .collect()
        };
        for (before, after) in (0..64 * 64).map(|number| (file(number % 64), file(number / 64))) {
            let pairs = align(&before, &after);
            assert!(
                pairs
                    .iter()
                    .filter_map(|pair| pair.before)
                    .eq(0..before.len())
            );
            assert!(
                pairs
                    .iter()
                    .filter_map(|pair| pair.after)
                    .eq(0..after.len())
            );
            let mut staying = pairs.iter().filter_map(|pair| pair.before.zip(pair.after));
            assert!(staying.all(|(old, new)| before[old] == after[new]));
            assert_eq!(pairs.iter().any(Pair::is_change), before != after);
        }
    }
}
