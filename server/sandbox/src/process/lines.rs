//! Turns a process's output into text, in bounded memory.

use std::mem;

use crate::text;

/// A line up to this size is kept whole, since a protocol message is of no use in part.
const WHOLE_BYTES: usize = 8 * 1024 * 1024;
/// What is kept of each end of a longer one. Both fit in one event.
const END_BYTES: usize = 100 * 1024;
const TAIL_BYTES: usize = 8 * 1024;

#[derive(Default)]
pub struct Lines {
    line: Vec<u8>,
    cut: usize,
}

impl Lines {
    /// The lines that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(piece);
            if self.line.len()
                > if self.cut == 0 {
                    WHOLE_BYTES
                } else {
                    2 * END_BYTES
                }
            {
                let start_of_character = |at: usize| {
                    (at..at + 4)
                        .find(|at| self.line[*at] & 0xC0 != 0x80)
                        .unwrap_or(at)
                };
                let middle =
                    start_of_character(END_BYTES)..start_of_character(self.line.len() - END_BYTES);
                self.cut += self.line.drain(middle).count();
            }
            if piece.ends_with(b"\n") {
                lines.extend(self.finish());
            }
        }
        lines
    }

    /// The line that has no line end yet.
    pub fn finish(&mut self) -> Option<String> {
        let (bytes, cut) = (mem::take(&mut self.line), mem::take(&mut self.cut));
        let mut line = String::from_utf8_lossy(&bytes)
            .trim_end_matches(['\n', '\r'])
            .to_owned();
        if cut > 0 {
            line.insert_str(line.ceil_char_boundary(END_BYTES), &text::cut_mark(cut));
        }
        (!bytes.is_empty()).then_some(line)
    }
}

/// The end of some output.
#[derive(Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        self.0.drain(..self.0.len().saturating_sub(TAIL_BYTES));
    }

    pub fn text(&self) -> String {
        let text = text::printable(&String::from_utf8_lossy(&self.0));
        let whole_lines = text
            .trim_end()
            .split_once('\n')
            .filter(|_| self.0.len() == TAIL_BYTES)
            .map(|(_, rest)| rest);
        whole_lines.unwrap_or(&text).trim().to_owned()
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
