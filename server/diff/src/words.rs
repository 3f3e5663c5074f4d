//! The words in which a line differs from the one that it replaces.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

const LONGEST_COMPARED_LINE: usize = 1000;

/// By their bytes in each line. There are none if the lines have little in common.
pub fn changed_words(before: &str, after: &str) -> [Vec<Range<usize>>; 2] {
    let mut changed = [Vec::new(), Vec::new()];
    if before.len().max(after.len()) > LONGEST_COMPARED_LINE {
        return changed;
    }
    let words = [words_in(before), words_in(after)];
    let mut common_bytes = 0;
    for operation in capture_diff_slices(Algorithm::Myers, &words[0], &words[1]) {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            common_bytes += words[0][old].concat().trim().len();
            continue;
        }
        for (side, range) in [old, new].into_iter().enumerate() {
            let bytes_before = |word: usize| words[side][..word].iter().map(|one| one.len()).sum();
            changed[side].push(bytes_before(range.start)..bytes_before(range.end));
        }
    }
    let longer = before.trim().len().max(after.trim().len());
    if common_bytes * 3 < longer {
        return Default::default();
    }
    changed
}

/// A name is one word, and any other character is one.
fn words_in(line: &str) -> Vec<&str> {
    let is_in_name = |character: char| {
        character.is_ascii_digit()
            || character.is_lowercase()
            || character.is_uppercase()
            || character == '_'
    };
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let name_end = rest.find(|next| !is_in_name(next)).unwrap_or(rest.len());
        let (word, later) = rest.split_at(name_end.max(first.len_utf8()));
        words.push(word);
        rest = later;
    }
    words
}
