//! Who may start, and who waits for whom.
//!
//! Runs whose writable folders overlap take turns, in the order of arrival. A run that waits out a
//! rate limit keeps its folders, but not its place among those that run at once.

use crate::store::queue::{Entry, State, overlap};

/// The entries that hold folders which `entry` needs.
fn holders<'a>(entry: &'a Entry, queue: &'a [Entry]) -> impl Iterator<Item = &'a Entry> {
    queue.iter().filter(move |other| {
        let comes_first = other.state.is_active() || other.position < entry.position;
        comes_first && other.run != entry.run && overlap(&other.folders, &entry.folders)
    })
}

fn running(queue: &[Entry]) -> Vec<&Entry> {
    queue
        .iter()
        .filter(|entry| entry.state == State::Running && !entry.is_parent)
        .collect()
}

/// The entries that may start now, whoever owns them. `queue` is in the order of arrival.
pub fn startable(queue: &[Entry], places: usize) -> Vec<&Entry> {
    let mut free_places = places.saturating_sub(running(queue).len());
    let may_start = |entry: &&Entry| {
        entry.state == State::Queued
            && !entry.is_cancelled
            && holders(entry, queue).next().is_none()
    };
    let gets_place = |entry: &&Entry| {
        let has_one = entry.is_parent || free_places > 0;
        free_places = free_places.saturating_sub(usize::from(!entry.is_parent));
        has_one
    };
    queue.iter().filter(may_start).filter(gets_place).collect()
}

/// What a queued entry waits for: the holders of its folders, else those that have the places.
pub fn blockers<'a>(entry: &'a Entry, queue: &'a [Entry], places: usize) -> Vec<&'a Entry> {
    let holders: Vec<&Entry> = holders(entry, queue).collect();
    if !holders.is_empty() {
        return holders;
    }
    let starting = startable(queue, places);
    if starting.iter().any(|other| other.run == entry.run) {
        return Vec::new();
    }
    [running(queue), starting].concat()
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use State::{Queued, Restoring, Running, Waiting};
    use goalpost_support::RunId;

    use super::*;
    use crate::store::queue::SubmittedBy;

    /// The runs are called a, b, c and so on.
    fn queue(entries: &[(State, &str)]) -> Vec<Entry> {
        let mut queue = Vec::new();
        for ((&(state, folders), name), position) in entries.iter().zip('a'..).zip(1..) {
            queue.push(Entry {
                position,
                run: RunId::from(name.to_string().as_str()),
                owner: None,
                state,
                folders: folders.split_whitespace().map(PathBuf::from).collect(),
                is_cancelled: false,
                is_parent: false,
                origin: SubmittedBy::Terminal,
                mark: None,
            });
        }
        queue
    }

    fn names(entries: &[&Entry]) -> String {
        entries.iter().map(|entry| entry.run.as_str()).collect()
    }

    #[test]
    fn what_may_start_with_two_places() {
        let cases: [(&[(State, &str)], &str); 10] = [
            (&[(Queued, "/shop"), (Queued, "/shop")], "a"),
            (&[(Queued, "/shop"), (Queued, "/shop-two")], "ab"),
            (&[(Running, "/shop/web"), (Queued, "/shop")], ""),
            (&[(Queued, "/shop/web"), (Running, "/shop")], ""),
            (&[(Queued, "/shop"), (Restoring, "/shop")], ""),
            (&[(Running, "/a"), (Queued, "/b"), (Queued, "/c")], "b"),
            (
                &[
                    (Running, "/a"),
                    (Queued, "/a /b"),
                    (Queued, "/b"),
                    (Queued, "/c"),
                ],
                "d",
            ),
            (
                &[
                    (Waiting(1), "/a"),
                    (Queued, "/a"),
                    (Queued, "/b"),
                    (Queued, "/c"),
                ],
                "cd",
            ),
            (&[(Restoring, "/a"), (Queued, "/b"), (Queued, "/c")], "bc"),
            (&[(Running, ""), (Queued, "")], "b"),
        ];
        for (entries, expected) in cases {
            assert_eq!(
                names(&startable(&queue(entries), 2)),
                expected,
                "{entries:?}"
            );
        }
    }

    #[test]
    fn what_the_last_one_waits_for_with_two_places() {
        let cases: [(&[(State, &str)], &str); 4] = [
            (&[(Running, "/a"), (Queued, "/b")], ""),
            (&[(Running, "/a"), (Queued, "/a"), (Queued, "/a/web")], "ab"),
            (&[(Running, "/a"), (Running, "/b"), (Queued, "/b")], "b"),
            (&[(Running, "/a"), (Queued, "/b"), (Queued, "/c")], "ab"),
        ];
        for (entries, expected) in cases {
            let queue = queue(entries);
            assert_eq!(
                names(&blockers(queue.last().unwrap(), &queue, 2)),
                expected,
                "{entries:?}"
            );
        }
    }
}
