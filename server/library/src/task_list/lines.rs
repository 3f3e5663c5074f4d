//! The lines of a list as people write it, which is looser than Markdown's rules.

use goalpost_model::phrase;
use goalpost_support::Result;

use super::document::{State, invalid};

const TAB_WIDTH: usize = 4;
const BULLETS: [char; 7] = ['-', '*', '+', '•', '◦', '–', '·'];
const TICKED: [&str; 9] = ["[x]", "[X]", "[v]", "[✓]", "[✔]", "[✅]", "☑", "☒", "✅"];
/// For Kiro, `[-]` is in progress and `[~]` is queued.
const UNTICKED: [&str; 8] = ["[ ]", "[\u{a0}]", "[]", "[-]", "[~]", "[/]", "☐", "⬜"];

pub struct Line<'a> {
    pub whole: &'a str,
    /// In columns.
    pub indent: usize,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'a> {
    Blank,
    /// A fence, or a line between two.
    Code,
    Rule,
    /// A part of a comment, or of the front matter.
    Hidden,
    Heading {
        level: usize,
        label: Label<'a>,
    },
    Item {
        number: Option<&'a str>,
        label: Label<'a>,
    },
    Text,
}

/// What follows a bullet or a heading's marks.
#[derive(Clone, Copy, PartialEq)]
pub struct Label<'a> {
    /// The box as it is written, and what it says.
    pub checkbox: Option<(&'static str, State)>,
    pub text: &'a str,
}

impl<'a> Label<'a> {
    fn of(text: &'a str) -> Self {
        let ticked = TICKED.map(|mark| (mark, State::Ticked));
        let open = UNTICKED.map(|mark| (mark, State::Open));
        for (mark, mut state) in ticked.into_iter().chain(open) {
            // `[x](address)` is a link, and `[ ] = to do` is a legend.
            let Some(mut rest) = text
                .strip_prefix(mark)
                .filter(|rest| !rest.starts_with('(') && !rest.trim_start().starts_with("= "))
            else {
                continue;
            };
            if let Some(optional) = ["* ", "\\* "]
                .iter()
                .find_map(|star| rest.strip_prefix(star))
            {
                rest = optional;
                state = if state == State::Open {
                    State::Unwanted
                } else {
                    state
                };
            }
            return Self {
                checkbox: Some((mark, state)),
                text: rest.trim_start_matches('\u{fe0f}').trim(),
            };
        }
        Self {
            checkbox: None,
            text,
        }
    }

    pub fn state(self) -> Option<State> {
        self.checkbox.map(|(_, state)| state)
    }
}

impl<'a> Line<'a> {
    pub fn label(&self) -> Option<Label<'a>> {
        match self.kind {
            Kind::Heading { label, .. } | Kind::Item { label, .. } => Some(label),
            _ => None,
        }
    }

    pub fn text(&self) -> &'a str {
        self.label().map_or(self.whole.trim(), |label| label.text)
    }

    pub fn heading_level(&self) -> Option<usize> {
        match self.kind {
            Kind::Heading { level, .. } => Some(level),
            _ => None,
        }
    }

    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    pub fn number(&self) -> Option<&'a str> {
        match self.kind {
            Kind::Item { number, .. } => number,
            _ => None,
        }
    }

    pub fn is_checkbox(&self) -> bool {
        self.is_item() && self.label().is_some_and(|label| label.checkbox.is_some())
    }

    /// One column further is a slip of the hand.
    pub fn is_nested_in(&self, item: &Self) -> bool {
        self.indent > item.indent + 1
    }

    /// Takes away an item's own margin, so that what is nested in it keeps its shape.
    pub fn without_indent(&self, columns: usize) -> &'a str {
        let mut left = columns;
        let is_margin = |c: char| {
            let fits = c.is_whitespace() && left >= width_of(c);
            left = left.saturating_sub(width_of(c));
            fits
        };
        self.whole.trim_start_matches(is_margin).trim_end()
    }
}

/// One for each line of the text.
pub fn lines_of(text: &str) -> Result<Vec<Line<'_>>> {
    let mut lines = Vec::new();
    let mut open_fence: Option<&str> = None;
    let mut is_in_comment = false;
    let mut opened_at = 0;
    let front_matter = lines_of_front_matter(text);
    for (number, mut whole) in (1..).zip(text.lines()) {
        if open_fence.is_none() && !is_in_comment {
            opened_at = number;
        }
        let mut opens_comment = false;
        if let Some((before, comment)) = whole.split_once("<!--")
            && open_fence.is_none()
            && !is_in_comment
            && !comment.contains("-->")
            // In a code span it is a part of the goal.
            && before.matches('`').count() % 2 == 0
        {
            (whole, opens_comment) = (before, true);
        }
        let content = whole.trim();
        let kind = if number <= front_matter {
            Kind::Hidden
        } else if let Some(fence) = open_fence {
            open_fence
                .take_if(|_| fence_of(content) == Some(content) && content.starts_with(fence));
            Kind::Code
        } else if is_in_comment || content.starts_with("<!--") {
            is_in_comment = !content.contains("-->");
            Kind::Hidden
        } else if let Some(fence) = fence_of(content) {
            open_fence = Some(fence);
            Kind::Code
        } else {
            kind_of(content)
        };
        is_in_comment |= opens_comment;
        if let Kind::Item { label, .. } = kind {
            open_fence = fence_of(label.text);
        }
        let margin = whole.chars().take_while(|c| c.is_whitespace());
        let indent = margin.map(width_of).sum();
        lines.push(Line {
            whole,
            indent,
            kind,
        });
    }
    if let Some(mark) = open_fence.or(is_in_comment.then_some("<!--")) {
        let message = phrase!(
            "The list opens a block with %{mark} and never closes it.",
            mark
        );
        let hint = phrase!("Close it, or all that follows would be a part of it.");
        return Err(invalid(message, opened_at).hint(hint));
    }
    Ok(lines)
}

/// A list between two rules is none, since front matter starts with a key.
fn lines_of_front_matter(text: &str) -> usize {
    match text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"))
    {
        Some((matter, _)) if matter.trim_start().starts_with(char::is_alphabetic) => {
            matter.split('\n').count() + 2
        }
        _ => 0,
    }
}

fn width_of(space: char) -> usize {
    if space == '\t' { TAB_WIDTH } else { 1 }
}

pub fn fence_of(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|c| "`~".contains(*c))?;
    let rest = content.trim_start_matches(mark);
    let fence = content.strip_suffix(rest)?;
    (fence.len() >= 3 && !rest.contains(mark)).then_some(fence)
}

pub fn kind_of(content: &str) -> Kind<'_> {
    if content.is_empty() {
        return Kind::Blank;
    }
    let marks = content.replace(' ', "");
    if marks.len() >= 3 && "-*_=".chars().any(|mark| marks.chars().all(|c| c == mark)) {
        return Kind::Rule;
    }
    let after_hashes = content.trim_start_matches('#');
    if after_hashes != content && after_hashes.starts_with(char::is_whitespace) {
        return Kind::Heading {
            level: content.len() - after_hashes.len(),
            label: Label::of(after_hashes.trim()),
        };
    }
    let bold = content
        .strip_prefix("**")
        .and_then(|rest| rest.strip_suffix("**"));
    let content =
        (bold.filter(|inner| inner.starts_with(|c: char| c.is_ascii_digit()))).unwrap_or(content);
    let digits = content.len()
        - content
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .len();
    match after_marker(content, digits) {
        Some(text) => Kind::Item {
            number: (digits > 0).then(|| &content[..digits]),
            label: Label::of(text.trim()),
        },
        None => match Label::of(content) {
            label if label.checkbox.is_some() => Kind::Item {
                number: None,
                label,
            },
            _ => Kind::Text,
        },
    }
}

/// Without a space after it, a marker is the start of `--flag`, `*stress*` or `1.5`.
fn after_marker(content: &str, digits: usize) -> Option<&str> {
    let is_numbered = digits > 0;
    if is_numbered && let Some(rest) = content[digits..].strip_prefix(['、', '）']) {
        return Some(rest);
    }
    let rest = if is_numbered {
        content[digits..].strip_prefix(['.', ')'])?
    } else {
        content.strip_prefix(BULLETS)?
    };
    let is_apart = rest.is_empty()
        || rest.starts_with(char::is_whitespace)
        || Label::of(rest).checkbox.is_some();
    let starts_word = is_numbered && rest.starts_with(char::is_alphabetic);
    (is_apart || starts_word).then_some(rest)
}
