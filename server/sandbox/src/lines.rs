//! Turns a process's output into text, in bounded memory.

use std::mem;

use goalpost_support::text;

/// A line up to this size is kept whole, since a protocol message is of no use in part.
const WHOLE_BYTES: usize = 8 * 1024 * 1024;
/// What is kept of each end of a longer one. Both fit in one event.
const END_BYTES: usize = 100 * 1024;
const TAIL_BYTES: usize = 8 * 1024;

#[derive(Default)]
pub struct Lines {
    line: Vec<u8>,
    /// How much has been cut out of the middle of `line`.
    cut_bytes: usize,
}

impl Lines {
    /// The lines that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            self.cut_if_too_long();
            if piece.ends_with(b"\n")
                && let Some(line) = self.finish()
            {
                lines.push(line);
            }
        }
        lines
    }

    /// The line that has no line end yet.
    pub fn finish(&mut self) -> Option<String> {
        let bytes = mem::take(&mut self.line);
        let cut_bytes = mem::take(&mut self.cut_bytes);
        if bytes.is_empty() {
            return None;
        }
        let decoded = String::from_utf8_lossy(&bytes);
        let mut line = decoded.trim_end_matches(['\n', '\r']).to_owned();
        if cut_bytes > 0 {
            let place = line.ceil_char_boundary(END_BYTES);
            line.insert_str(place, &text::cut_mark(cut_bytes));
        }
        Some(line)
    }

    fn cut_if_too_long(&mut self) {
        let is_whole = self.cut_bytes == 0;
        let most_bytes = if is_whole { WHOLE_BYTES } else { 2 * END_BYTES };
        if self.line.len() <= most_bytes {
            return;
        }
        let start = self.start_of_character(END_BYTES);
        let end = self.start_of_character(self.line.len() - END_BYTES);
        self.cut_bytes += self.line.drain(start..end).count();
    }

    /// The first place from `at` on that is not inside a UTF-8 character.
    fn start_of_character(&self, at: usize) -> usize {
        let is_continuation = |place: usize| self.line[place] & 0xC0 == 0x80;
        (at..at + 4)
            .find(|place| !is_continuation(*place))
            .unwrap_or(at)
    }
}

/// The end of some output.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        let excess = self.0.len().saturating_sub(TAIL_BYTES);
        self.0.drain(..excess);
    }

    /// Printable, and without a first line whose start has been cut off.
    pub fn text(&self) -> String {
        let text = text::printable(&String::from_utf8_lossy(&self.0));
        let is_cut = self.0.len() == TAIL_BYTES;
        match text.trim_end().split_once('\n') {
            Some((_, whole_lines)) if is_cut => whole_lines.trim().to_owned(),
            // The cut may have split a character.
            None if is_cut => text
                .trim_start_matches(char::REPLACEMENT_CHARACTER)
                .trim()
                .to_owned(),
            _ => text.trim().to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_across_reads_is_whole() {
        let mut lines = Lines::default();
        let read: Vec<String> = "茶\r\n\n🎯"
            .bytes()
            .flat_map(|byte| lines.push(&[byte]))
            .collect();
        assert_eq!(
            (read, lines.finish()),
            (vec!["茶".to_owned(), String::new()], Some("🎯".to_owned()))
        );
    }

    #[test]
    fn a_tail_never_begins_with_half_a_character() {
        let mut tail = Tail::default();
        tail.push("茶".repeat(TAIL_BYTES).as_bytes());
        assert!(tail.text().chars().all(|character| character == '茶'));
    }

    #[test]
    fn a_huge_line_keeps_its_ends_and_says_how_much_is_gone() {
        let whole = format!("start{}end", "茶".repeat(3_000_000));
        let mut lines = Lines::default();
        assert!(
            whole
                .as_bytes()
                .chunks(65_536)
                .all(|chunk| lines.push(chunk).is_empty())
        );
        let line = lines.finish().unwrap();
        let [head, mark, tail] = line.split('\n').collect::<Vec<_>>()[..] else {
            panic!("no mark")
        };
        assert!(whole.starts_with(head) && whole.ends_with(tail));
        assert_eq!(
            mark,
            text::cut_mark(whole.len() - head.len() - tail.len()).trim()
        );
    }
}
