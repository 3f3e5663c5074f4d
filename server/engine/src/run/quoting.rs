//! Shortens other people's text for a reason or a warning.

use goalpost_support::text;

const QUOTE_BYTES: usize = 300;

/// The last line of a program's output, short enough for a reason.
pub fn last_line(output: &str) -> String {
    let line = output.trim_end().lines().next_back().unwrap_or_default();
    text::printable(text::tail(line, QUOTE_BYTES))
}

/// Somebody's words on one line, short enough for a reason.
pub fn quote(words: &str) -> String {
    let mut quoted = text::printable(words);
    text::cut_middle(&mut quoted, 2 * QUOTE_BYTES);
    quoted.split_whitespace().collect::<Vec<_>>().join(" ")
}
