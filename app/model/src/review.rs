//! A run's changes as a reviewer reads them: the files, their lines, and comments on those.

use macro_rules_attribute::apply;

use crate::markup::fenced;

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub struct Diffstat {
    pub added: u64,
    pub removed: u64,
}

#[apply(wire)]
pub struct ChangeList {
    pub files: Vec<FileEntry>,
    /// Whether the list can also be had since the latest follow-up.
    pub has_follow_up: bool,
}

#[apply(wire)]
#[derive(Eq)]
pub struct FileEntry {
    /// Relative to the project.
    pub name: String,
    /// Only for a file that was renamed.
    pub old_name: Option<String>,
    pub change: Change,
    /// Differs whenever either side's content does.
    pub version: String,
    pub is_lockfile: bool,
    /// Whether it decides a check's result without being the work.
    pub is_judge: bool,
}

#[apply(wire)]
#[derive(Default)]
pub struct FileView {
    pub diffstat: Diffstat,
    pub blocks: Vec<Block>,
    /// The sides that are pictures.
    pub pictures: Vec<Side>,
    /// What the lines do not tell, or why there are none.
    pub notices: Vec<String>,
}

#[apply(wire)]
#[derive(Copy, Eq, Hash)]
pub enum Side {
    Before,
    After,
}

/// Rows count from 0 through the whole file, with both sides' lines in one sequence.
#[apply(wire)]
#[derive(Eq)]
pub struct Block {
    pub from: usize,
    pub to: usize,
    /// Empty if they are left out.
    pub rows: Vec<Row>,
    /// Whether a change is among the rows that are left out.
    pub hides_changes: bool,
}

#[apply(wire)]
#[derive(Eq)]
pub struct Row {
    /// The line's number on each side that has it.
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Escaped text, with `span`s for colours and `mark`s for changed words.
    pub html: String,
}

impl Row {
    /// Where a comment on it belongs.
    pub fn place(&self) -> (Side, usize) {
        match self.after {
            Some(line) => (Side::After, line),
            None => (Side::Before, self.before.unwrap_or_default()),
        }
    }

    /// The line without its markup.
    pub fn text(&self) -> String {
        let pieces = self.html.split('<');
        let escaped: String = pieces
            .map(|piece| piece.split_once('>').map_or(piece, |(_tag, text)| text))
            .collect();
        escaped
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&")
    }
}

/// Puts `found` in the place of the rows that it covers, all of which were left out.
pub fn unfold(blocks: &mut Vec<Block>, mut found: Vec<Block>) {
    let (Some(first), Some(last)) = (found.first(), found.last()) else {
        return;
    };
    let (from, to) = (first.from, last.to);
    let holds_them = |block: &Block| block.rows.is_empty() && block.from <= from && to <= block.to;
    let Some(place) = blocks.iter().position(holds_them) else {
        return;
    };
    let gap = blocks[place].clone();
    if gap.from < from {
        found.insert(
            0,
            Block {
                to: from,
                ..gap.clone()
            },
        );
    }
    if to < gap.to {
        found.push(Block { from: to, ..gap });
    }
    blocks.splice(place..=place, found);
}

/// Each removed line stands beside the line that was added in its place.
pub fn side_by_side(rows: &[Row]) -> Vec<[Option<&Row>; 2]> {
    let mut pairs: Vec<[Option<&Row>; 2]> = Vec::new();
    let mut first_unpaired = 0;
    for row in rows {
        if row.after.is_none() {
            pairs.push([Some(row), None]);
        } else if row.before.is_none() && first_unpaired < pairs.len() {
            pairs[first_unpaired][1] = Some(row);
            first_unpaired += 1;
        } else {
            pairs.push([row.before.map(|_| row), Some(row)]);
            first_unpaired = pairs.len();
        }
    }
    pairs
}

/// The user's word on one line.
#[apply(wire)]
pub struct Comment {
    pub file: String,
    pub side: Side,
    pub line: usize,
    /// The line as it was when the comment was made.
    pub code: String,
    pub text: String,
}

impl Comment {
    /// False too once the agent has changed the line.
    pub fn is_on(&self, file: &str, row: &Row) -> bool {
        (self.side, self.line) == row.place() && self.file == file && self.code == row.text()
    }
}

/// One message for the agent. Comments without a text are left out.
pub fn with_comments(message: &str, comments: &[Comment]) -> String {
    let mut parts = vec![message.trim().to_owned()];
    for comment in comments {
        let Comment { file, line, .. } = comment;
        let place = match comment.side {
            Side::Before => format!("On {file}:{line}, a line that you removed:"),
            Side::After => format!("On {file}:{line}:"),
        };
        let text = comment.text.trim();
        if !text.is_empty() {
            parts.push(format!("{place}\n{}\n{text}", fenced(&comment.code)));
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Change {
    Added,
    Modified,
    Deleted,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(before: Option<usize>, after: Option<usize>) -> Row {
        let html = String::new();
        Row {
            before,
            after,
            html,
        }
    }

    fn block(from: usize, to: usize, is_shown: bool) -> Block {
        let rows = (from..to).filter(|_| is_shown);
        Block {
            from,
            to,
            rows: rows.map(|line| row(Some(line), Some(line))).collect(),
            hides_changes: false,
        }
    }

    #[test]
    fn rows_take_their_place_in_a_gap_once() {
        let mut blocks = vec![block(0, 50, false), block(50, 52, true)];
        for _ in 0..2 {
            unfold(&mut blocks, vec![block(30, 50, true)]);
        }
        let expected = [
            block(0, 30, false),
            block(30, 50, true),
            block(50, 52, true),
        ];
        assert_eq!(blocks, expected);
    }

    #[test]
    fn added_lines_pair_with_the_removed_ones_just_above() {
        let rows = [
            row(Some(1), None),
            row(Some(2), None),
            row(None, Some(1)),
            row(Some(3), Some(2)),
            row(None, Some(3)),
        ];
        let places: Vec<[Option<usize>; 2]> = side_by_side(&rows)
            .iter()
            .map(|[left, right]| {
                [
                    left.and_then(|row| row.before),
                    right.and_then(|row| row.after),
                ]
            })
            .collect();
        let expected = [
            [Some(1), Some(1)],
            [Some(2), None],
            [Some(3), Some(2)],
            [None, Some(3)],
        ];
        assert_eq!(places, expected);
    }

    #[test]
    fn a_rows_text_is_the_code_as_it_was_written() {
        let html = r#"a <mark><span class="x">&lt;b&gt;</span></mark> &amp;lt;"#.to_owned();
        assert_eq!(
            Row {
                html,
                ..row(None, None)
            }
            .text(),
            "a <b> &lt;"
        );
    }

    #[test]
    fn a_comment_names_its_file_and_line_and_quotes_the_code() {
        let comment = |text: &str| Comment {
            file: "a.md".into(),
            side: Side::After,
            line: 7,
            code: "```".into(),
            text: text.into(),
        };
        assert_eq!(
            with_comments("", &[comment(" "), comment("Close it")]),
            "On a.md:7:\n````text\n```\n````\nClose it"
        );
    }
}
