//! Takes the work that a run has kept out of a snapshot of the user's files. It writes no file.

use std::{
    slice,
    time::{Duration, Instant},
};

use goalpost_support::Result;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use super::file_merge::{Side, Step, merge_steps};
use crate::{
    snapshot::Snapshot,
    store::{Batch, Files, Mode, Shadow, Version, changed_versions},
};

/// After this long a diff is still right, but may be longer than it need be.
const LONGEST_SEARCH: Duration = Duration::from_secs(1);

/// A run's work that the user's files have.
pub struct KeptWork<'a> {
    pub shadow: &'a Shadow,
    pub before: &'a Snapshot,
    pub after: &'a Snapshot,
}

impl KeptWork<'_> {
    /// All the user's lines stay, even those that make no sense without the run's.
    pub fn taken_out_of(&self, files: &Files) -> Result<Files> {
        self.undo_in(files, |undo, present| {
            undo_line_by_line(self.shadow, undo, present)
        })
    }

    /// Where the user's lines touch the run's, they go too. So that part is as it once really was.
    pub fn reverted_in(&self, files: &Files) -> Result<Files> {
        self.undo_in(files, |undo, present| {
            Ok(merge_steps(self.shadow, slice::from_ref(undo), present, Side::Change)?.version)
        })
    }

    fn undo_in(
        &self,
        files: &Files,
        undo: impl Fn(&Step, Option<&Version>) -> Result<Option<Version>>,
    ) -> Result<Files> {
        let mut earlier = files.clone();
        let mut undone = Vec::new();
        let changed = changed_versions(self.shadow, &self.before.tree, &self.after.tree)?;
        for (path, [to, from]) in changed {
            let present = earlier.remove(&path);
            undone.extend(undo(&Step { from, to }, present.as_ref())?.map(|own| (path, own)));
        }
        for (path, version) in undone {
            // The user may have made a folder of that name, or a file in place of its folder.
            if earlier.in_the_way_of(&path).is_empty() {
                earlier.insert(path, version);
            }
        }
        Ok(earlier)
    }
}

/// Git's merge cannot do this alone: it calls it a conflict if two changes merely touch.
fn undo_line_by_line(
    shadow: &Shadow,
    undo: &Step,
    present: Option<&Version>,
) -> Result<Option<Version>> {
    let merged = merge_steps(shadow, slice::from_ref(undo), present, Side::Present)?;
    let (true, Some(version), Some(_)) = (merged.has_overlap, &merged.version, &undo.from) else {
        return Ok(merged.version);
    };
    let (Some(before), Some(after), Some(edited)) = (
        text_of(shadow, undo.to.as_ref())?,
        text_of(shadow, undo.from.as_ref())?,
        text_of(shadow, present)?,
    ) else {
        return Ok(merged.version);
    };
    let text = without_change(&before, &after, &edited);
    if text.is_empty() && undo.to.is_none() {
        return Ok(None);
    }
    let id = Batch::store_blob(shadow, &text)?;
    let mode = version.mode;
    Ok(Some(Version { id, mode }))
}

/// None for a link or a binary file. A missing file is empty.
fn text_of(shadow: &Shadow, version: Option<&Version>) -> Result<Option<Vec<u8>>> {
    let Some(version) = version else {
        return Ok(Some(Vec::new()));
    };
    let content = shadow.objects.read(&version.id)?;
    Ok(content.filter(|content| version.mode != Mode::Link && !content.contains(&0)))
}

/// The run turned `before` into `after`, and the user turned that into `edited`.
fn without_change(before: &[u8], after: &[u8], edited: &[u8]) -> Vec<u8> {
    let [before, after, edited] = [before, after, edited].map(lines_of);
    // For each line of `after`: what the user has put in front of it, and whether it is still there.
    let mut added: Vec<Vec<&[u8]>> = vec![Vec::new(); after.len() + 1];
    let mut is_left = vec![true; after.len()];
    for edit in diff(&after, &edited) {
        if edit.tag() != DiffTag::Equal {
            is_left[edit.old_range()].fill(false);
            added[edit.old_range().start].extend(&edited[edit.new_range()]);
        }
    }

    let mut lines: Vec<&[u8]> = Vec::new();
    for part in diff(&after, &before) {
        let (range, is_the_runs) = (part.old_range(), part.tag() != DiffTag::Equal);
        let removed = &before[part.new_range()];
        if is_the_runs && !removed.is_empty() {
            let users = added[range.start..=range.end].concat();
            let is_put_back = users.windows(removed.len()).any(|lines| lines == removed);
            let is_rewritten = !range.is_empty() && !is_left[range.clone()].contains(&true);
            if !is_put_back && !is_rewritten {
                lines.extend(removed);
            }
        }
        for number in range {
            lines.extend(&added[number]);
            if is_left[number] && !is_the_runs {
                lines.push(after[number]);
            }
        }
    }
    lines.extend(&added[after.len()]);

    let mut text = Vec::new();
    for line in lines {
        if text.last().is_some_and(|byte| *byte != b'\n') {
            text.push(b'\n');
        }
        text.extend(line);
    }
    text
}

fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

fn diff(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + LONGEST_SEARCH);
    capture_diff_slices_deadline(Algorithm::Patience, old, new, deadline)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    /// Each letter is a line.
    fn letters_without_change(before: &str, after: &str, edited: &str) -> String {
        let lines = |letters: &str| -> Vec<u8> {
            letters.bytes().flat_map(|letter| [letter, b'\n']).collect()
        };
        let text = without_change(&lines(before), &lines(after), &lines(edited));
        String::from_utf8(text).unwrap().replace('\n', "")
    }

    #[test]
    fn the_users_lines_stay_and_the_runs_go() {
        // The run writes R and S, and the user U.
        for (before, after, edited, expected) in [
            ("", "R", "RU", "U"),
            ("", "RS", "RUS", "U"),
            ("", "RS", "US", "U"),
            ("", "RS", "S", ""),
            ("ab", "aRb", "aURb", "aUb"),
            ("abc", "aRc", "aRUc", "abUc"),
            ("abc", "aRc", "aRU", "abU"),
            ("abc", "ac", "aUc", "abUc"),
            ("abc", "aRc", "aUc", "aUc"),
            ("abc", "aRc", "abc", "abc"),
            ("abc", "ac", "abUc", "abUc"),
            ("abc", "aRc", "aRbc", "abc"),
            ("abcd", "aRd", "aRUcd", "abcUcd"),
        ] {
            assert_eq!(
                letters_without_change(before, after, edited),
                expected,
                "{before} became {after}, and then {edited}"
            );
        }
    }

    #[test]
    fn a_last_line_without_its_end_is_not_joined_to_the_next() {
        assert_eq!(without_change(b"a", b"R\n", b"R\nU\n"), b"a\nU\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn random_additions_of_the_user_are_all_that_is_left(
            is_removed in vec(any::<bool>(), 8),
            runs in vec(0..20_usize, 0..6),
            users in vec(0..20_usize, 0..6),
        ) {
            let with_lines = |text: &str, places: &[usize], letters: &str| {
                let mut text = text.to_owned();
                for (place, letter) in places.iter().zip(letters.chars()) {
                    text.insert(place % (text.len() + 1), letter);
                }
                text
            };
            let before = "abcdefgh";
            let left = before.chars().zip(&is_removed).filter(|(_, is_removed)| !**is_removed);
            let after = with_lines(&left.map(|(line, _)| line).collect::<String>(), &runs, "ABCDEF");
            let edited = with_lines(&after, &users, "123456");

            let result = letters_without_change(before, &after, &edited);

            prop_assert_eq!(result.replace(char::is_numeric, ""), before);
            prop_assert_eq!(
                result.replace(char::is_alphabetic, ""),
                edited.replace(char::is_alphabetic, "")
            );
        }
    }
}
