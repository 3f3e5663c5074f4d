//! What is shown of one file's change.

use std::{collections::HashMap, ops::Range};

use goalpost_model::{
    Locale, Phrase,
    copy::short_size,
    phrase,
    review::{Block, Diffstat, FileView, Row, Side},
};

use crate::{
    alignment::{Pair, align, fold},
    colours::{self, Colours, LineColours},
    kinds::picture_type,
    line_html::line_html,
    words::changed_words,
};

pub const LARGEST_FILE: u64 = 8 * 1024 * 1024;
const LONGEST_LINE: usize = 20_000;
/// Colouring starts this far above a row, to learn whether it lies in a comment or a string.
const LEADING_LINES: usize = 300;

pub enum Content {
    Absent,
    Bytes(Vec<u8>),
    /// With its size.
    TooLarge(u64),
}

pub struct FileChange {
    pub name: String,
    pub before: Content,
    pub after: Content,
    /// What else has changed, such as that it can now be run.
    pub remarks: Vec<Phrase>,
}

/// The rows that are asked for.
#[derive(Clone)]
pub struct Excerpt {
    pub rows: Range<usize>,
    /// Also those that are far from any change.
    pub shows_unchanged: bool,
}

impl Content {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Absent | Self::TooLarge(_) => &[],
        }
    }

    fn size(&self) -> u64 {
        match self {
            Self::TooLarge(size) => *size,
            _ => self.bytes().len() as u64,
        }
    }
}

impl FileChange {
    pub fn view(
        &self,
        excerpt: &Excerpt,
        colour: impl FnOnce(&colours::Request) -> Colours,
        locale: Locale,
    ) -> FileView {
        let sides = [(Side::Before, &self.before), (Side::After, &self.after)];
        let pictures = sides
            .iter()
            .filter(|(_, content)| picture_type(content.bytes()).is_some());
        let mut view = FileView {
            pictures: pictures.map(|(side, _)| *side).collect(),
            ..FileView::default()
        };
        let mut notices = self.remarks.clone();
        if view.pictures.is_empty() {
            match self.why_it_has_no_lines() {
                Some(why) => notices.push(why),
                None => notices.extend(self.add_lines(&mut view, excerpt, colour)),
            }
        }
        view.notices = notices.iter().map(|notice| notice.text(locale)).collect();
        view
    }

    fn why_it_has_no_lines(&self) -> Option<Phrase> {
        let (before, after) = (self.before.bytes(), self.after.bytes());
        let size = self.before.size().max(self.after.size());
        let lines = [before, after]
            .into_iter()
            .flat_map(|bytes| bytes.split(|byte| *byte == b'\n'));
        let longest_line = lines.map(<[u8]>::len).max().unwrap_or(0);
        Some(if size > LARGEST_FILE {
            phrase!(
                "At %{size}, this file is too large to show.",
                size = short_size(size)
            )
        } else if size == 0 {
            phrase!("This file is empty.")
        } else if before == after {
            phrase!("Its content is the same.")
        } else if before.contains(&0) || after.contains(&0) {
            phrase!("This is a binary file of %{size}.", size = short_size(size))
        } else if longest_line > LONGEST_LINE {
            let size = short_size(longest_line as u64);
            phrase!(
                "This file has a line of %{size}, which is too long to show.",
                size
            )
        } else {
            return None;
        })
    }

    /// Returns what the rows cannot show.
    fn add_lines(
        &self,
        view: &mut FileView,
        excerpt: &Excerpt,
        colour: impl FnOnce(&colours::Request) -> Colours,
    ) -> Vec<Phrase> {
        let texts = [&self.before, &self.after].map(|side| String::from_utf8_lossy(side.bytes()));
        let lines = texts
            .each_ref()
            .map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let pairs = align(&lines[0], &lines[1]);
        view.diffstat = Diffstat {
            added: pairs.iter().filter(|pair| pair.before.is_none()).count() as u64,
            removed: pairs.iter().filter(|pair| pair.after.is_none()).count() as u64,
        };
        let rows = excerpt.rows.start..excerpt.rows.end.min(pairs.len());
        let stretches = fold(&pairs, rows, excerpt.shows_unchanged);
        let shown = stretches.iter().filter(|(_, is_shown)| *is_shown);
        let shown = shown.flat_map(|(rows, _)| &pairs[rows.clone()]);
        let colours = self.colours_for(shown.map(line_of), &lines, colour);
        for (rows, is_shown) in stretches {
            let own = &pairs[rows.clone()];
            let drawn = own.iter().filter(|_| is_shown);
            view.blocks.push(Block {
                from: rows.start,
                to: rows.end,
                rows: drawn.map(|pair| row(pair, &lines, &colours)).collect(),
                hides_changes: !is_shown && own.iter().any(Pair::is_change),
            });
        }
        unseen_changes(&texts[0], &texts[1])
    }

    fn colours_for(
        &self,
        shown: impl Iterator<Item = Line>,
        lines: &[Vec<&str>; 2],
        colour: impl FnOnce(&colours::Request) -> Colours,
    ) -> HashMap<Line, LineColours> {
        let mut passages: Vec<(usize, Range<usize>)> = Vec::new();
        for (side, line) in shown {
            let start = line.saturating_sub(LEADING_LINES);
            match passages.iter_mut().rfind(|(own, _)| *own == side) {
                Some((_, last)) if last.end >= start => last.end = line + 1,
                _ => passages.push((side, start..line + 1)),
            }
        }
        let text_of = |(side, range): &(usize, Range<usize>)| {
            lines[*side][range.clone()]
                .iter()
                .map(|&line| line.to_owned())
                .collect()
        };
        let found = colour(&colours::Request {
            file_name: self.name.clone(),
            passages: passages.iter().map(text_of).collect(),
        });
        let mut by_line = HashMap::new();
        for ((side, range), colours) in passages.into_iter().zip(found) {
            by_line.extend(range.map(|line| (side, line)).zip(colours));
        }
        by_line
    }
}

/// A side, which is 0 for before, and a place in it.
type Line = (usize, usize);

fn line_of(pair: &Pair) -> Line {
    match pair.after {
        Some(line) => (1, line),
        None => (0, pair.before.unwrap_or_default()),
    }
}

fn row(pair: &Pair, lines: &[Vec<&str>; 2], colours: &HashMap<Line, LineColours>) -> Row {
    let (side, line) = line_of(pair);
    let text = lines[side][line];
    let changed = match (pair.partner, side) {
        (Some(partner), 0) => changed_words(text, lines[1][partner]),
        (Some(partner), _) => changed_words(lines[0][partner], text),
        (None, _) => Default::default(),
    };
    let none = LineColours::new();
    Row {
        before: pair.before.map(|line| line + 1),
        after: pair.after.map(|line| line + 1),
        html: line_html(
            text,
            colours.get(&(side, line)).unwrap_or(&none),
            &changed[side],
        ),
    }
}

fn unseen_changes(before: &str, after: &str) -> Vec<Phrase> {
    let mut notices = Vec::new();
    if before.is_empty() || after.is_empty() {
        return notices;
    }
    if before.contains("\r\n") != after.contains("\r\n") {
        notices.push(phrase!("Its line endings have changed."));
    }
    if before.ends_with('\n') != after.ends_with('\n') {
        notices.push(phrase!("The line break at its end was added or removed."));
    }
    if before == after {
        notices.push(phrase!("It differs only in bytes that are not UTF-8."));
    }
    notices
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(name: &str, before: &[u8], after: &[u8], rows: Range<usize>) -> FileView {
        let change = FileChange {
            name: name.to_owned(),
            before: Content::Bytes(before.to_vec()),
            after: Content::Bytes(after.to_vec()),
            remarks: Vec::new(),
        };
        let shows_unchanged = rows.end != usize::MAX;
        change.view(
            &Excerpt {
                rows,
                shows_unchanged,
            },
            colours::find,
            Locale::English,
        )
    }

    fn whole(name: &str, before: &str, after: &str) -> FileView {
        view(name, before.as_bytes(), after.as_bytes(), 0..usize::MAX)
    }

    fn outline(view: &FileView) -> Vec<(usize, usize, usize, bool)> {
        let blocks = view.blocks.iter();
        blocks
            .map(|block| (block.from, block.to, block.rows.len(), block.hides_changes))
            .collect()
    }

    fn numbers(count: usize) -> String {
        let lines: Vec<String> = (1..=count).map(|number| number.to_string()).collect();
        lines.join("\n") + "\n"
    }

    #[test]
    fn a_change_has_its_context_and_the_rest_comes_on_demand() {
        let (before, after) = (numbers(100), numbers(100).replace("\n50\n", "\nfifty\n"));
        let first = whole("n.txt", &before, &after);
        assert_eq!(
            outline(&first),
            [(0, 46, 0, false), (46, 54, 8, false), (54, 101, 0, false)]
        );
        assert_eq!(
            first.diffstat,
            Diffstat {
                added: 1,
                removed: 1
            }
        );

        let more = view("n.txt", before.as_bytes(), after.as_bytes(), 54..56);
        let row = &more.blocks[0].rows[0];
        assert_eq!(
            (row.before, row.after, row.html.as_str()),
            (Some(54), Some(54), "54")
        );
    }

    #[test]
    fn a_long_change_comes_in_parts() {
        let view = whole("n.txt", "", &numbers(1000));
        assert_eq!(outline(&view), [(0, 200, 200, false), (200, 1000, 0, true)]);
    }

    #[test]
    fn code_is_coloured_and_its_changed_words_are_marked() {
        let view = whole(
            "a.ts",
            "/*\nold */ let sum = 1;\n",
            "/*\nold */ let total = 1;\n",
        );
        assert_eq!(
            view.blocks[0].rows[2].html,
            r#"<span class="comment">old */</span> <span class="keyword">let</span> <mark>total</mark> = <span class="constant">1</span>;"#
        );
    }

    #[test]
    fn code_stays_text_and_hides_nothing() {
        let view = whole("a", "", "<img src=x> & \u{202e}\u{1b}\r\n");
        assert_eq!(
            view.blocks[0].rows[0].html,
            r"&lt;img src=x&gt; &amp; \u{202e}\u{1b}"
        );
    }

    #[test]
    fn what_has_no_lines_to_read_gets_a_notice() {
        let minified = "x".repeat(5_000_000);
        let cases: [(&[u8], &[u8], &str); 5] = [
            (
                b"",
                minified.as_bytes(),
                "This file has a line of 5 MB, which is too long to show.",
            ),
            (b"a", b"a\0", "This is a binary file of 1 kB."),
            (b"a\n", b"a\r\n", "Its line endings have changed."),
            (
                b"a\n",
                b"a",
                "The line break at its end was added or removed.",
            ),
            (
                b"\xe4",
                b"\xf6",
                "It differs only in bytes that are not UTF-8.",
            ),
        ];
        for (before, after, notice) in cases {
            assert_eq!(view("a.js", before, after, 0..usize::MAX).notices, [notice]);
        }
    }

    #[test]
    fn only_a_picture_without_scripts_is_shown_as_one() {
        let png = view("a.svg", b"", b"\x89PNG\r\n\x1a\n", 0..usize::MAX);
        assert_eq!(png.pictures, [Side::After]);
        assert_eq!(whole("a.png", "", "<svg onload='x()'/>").pictures, []);
    }
}
