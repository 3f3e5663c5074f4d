//! Reads a list of goals as people write it, which is looser than Markdown's rules.

use goalpost_model::{Problem, backlog::Backlog, phrase};
use goalpost_support::{Result, text};

pub const MOST_GOALS: usize = 200;
const TAB_WIDTH: usize = 4;
const BULLETS: [char; 7] = ['-', '*', '+', '•', '◦', '–', '·'];
const TICKED: [&str; 6] = ["[x]", "[X]", "[✓]", "☑", "☒", "✅"];
const UNTICKED: [&str; 4] = ["[ ]", "[\u{a0}]", "[]", "☐"];

/// Each outermost item is a goal, with all that is nested in it. Headings and other text only stand
/// between items, unless there is no list: then each heading is a goal, with its section.
pub fn read(text: &str) -> Result<Backlog> {
    let text = text::printable(&text::decode(text.as_bytes()).unwrap_or_default());
    let lines = lines_of(without_front_matter(&text))?;
    let mut items = list_items(&lines);
    if items.is_empty() {
        items = sections(&lines);
    }
    let mut backlog = Backlog::default();
    for item in items {
        let goal = item.lines.join("\n").trim().to_owned();
        if item.is_ticked {
            backlog.ticked += 1;
        } else if !goal.is_empty() {
            backlog.goals.push(goal);
        }
    }
    if backlog.goals.is_empty() && backlog.ticked > 0 {
        return Err(empty(phrase!("Every item of the list is ticked.")));
    }
    ensure_fitting_count(backlog.goals.len())?;
    Ok(backlog)
}

pub fn ensure_fitting_count(count: usize) -> Result<()> {
    if count == 0 {
        return Err(empty(phrase!("The list has no items.")));
    }
    if count > MOST_GOALS {
        let message = phrase!(
            "The list has %{count} goals, which is over the limit of %{most}.",
            count,
            most = MOST_GOALS
        );
        return Err(Problem::too_large(message).hint(phrase!("Hand it over in parts.")));
    }
    Ok(())
}

fn empty(message: goalpost_model::Phrase) -> Problem {
    Problem::bad_input("backlog-empty", message).hint(phrase!(
        "Start each goal on a line of its own, with “- ” or a number."
    ))
}

struct Line<'a> {
    whole: &'a str,
    /// In columns.
    indent: usize,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind<'a> {
    Blank,
    /// A fence, or a line between two.
    Code,
    /// A rule, or a part of a comment.
    Ignored,
    Heading {
        level: usize,
        text: &'a str,
    },
    Item {
        text: &'a str,
    },
    Text,
}

struct Item {
    lines: Vec<String>,
    is_ticked: bool,
}

impl Item {
    fn starting_with(text: &str) -> Self {
        let ticked = TICKED.iter().find_map(|mark| after_box(text, mark));
        let unticked = UNTICKED.iter().find_map(|mark| after_box(text, mark));
        Self {
            lines: vec![ticked.or(unticked).unwrap_or(text).trim().to_owned()],
            is_ticked: ticked.is_some(),
        }
    }
}

/// `[x](address)` is a link.
fn after_box<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    text.strip_prefix(mark)
        .filter(|rest| !rest.starts_with('('))
}

fn starts_with_box(text: &str) -> bool {
    TICKED
        .iter()
        .chain(&UNTICKED)
        .any(|mark| after_box(text, mark).is_some())
}

/// A list between two rules is none, since front matter starts with a key.
fn without_front_matter(text: &str) -> &str {
    let parts = text
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"));
    match parts {
        Some((matter, rest)) if matter.starts_with(char::is_alphabetic) => rest,
        _ => text,
    }
}

fn lines_of(text: &str) -> Result<Vec<Line<'_>>> {
    let mut lines = Vec::new();
    let mut open_fence: Option<&str> = None;
    let mut is_in_comment = false;
    for mut whole in text.lines() {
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
        let kind = if let Some(fence) = open_fence {
            open_fence
                .take_if(|_| fence_of(content) == Some(content) && content.starts_with(fence));
            Kind::Code
        } else if is_in_comment || content.starts_with("<!--") {
            is_in_comment = !content.contains("-->");
            Kind::Ignored
        } else if let Some(fence) = fence_of(content) {
            open_fence = Some(fence);
            Kind::Code
        } else {
            kind_of(content)
        };
        is_in_comment |= opens_comment;
        if let Kind::Item { text } = kind {
            open_fence = fence_of(text);
        }
        let margin = whole.chars().take_while(|c| c.is_whitespace());
        lines.push(Line {
            whole,
            indent: margin.map(width_of).sum(),
            kind,
        });
    }
    if let Some(mark) = open_fence.or(is_in_comment.then_some("<!--")) {
        let message = phrase!(
            "The list opens a block with %{mark} and never closes it.",
            mark
        );
        let hint = phrase!("Close it, or all that follows would be a part of it.");
        return Err(Problem::bad_input("backlog-invalid", message).hint(hint));
    }
    Ok(lines)
}

fn width_of(space: char) -> usize {
    if space == '\t' { TAB_WIDTH } else { 1 }
}

fn fence_of(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|c| "`~".contains(*c))?;
    let rest = content.trim_start_matches(mark);
    let fence = content.strip_suffix(rest)?;
    (fence.len() >= 3 && !rest.contains(mark)).then_some(fence)
}

fn kind_of(content: &str) -> Kind<'_> {
    if content.is_empty() {
        return Kind::Blank;
    }
    let marks = content.replace(' ', "");
    if marks.len() >= 3
        && ['-', '*', '_', '=']
            .iter()
            .any(|mark| marks.chars().all(|c| c == *mark))
    {
        return Kind::Ignored;
    }
    let after_hashes = content.trim_start_matches('#');
    if after_hashes != content && after_hashes.starts_with(char::is_whitespace) {
        return Kind::Heading {
            level: content.len() - after_hashes.len(),
            text: after_hashes.trim(),
        };
    }
    match after_marker(content) {
        Some(text) => Kind::Item { text: text.trim() },
        None if starts_with_box(content) => Kind::Item { text: content },
        None => Kind::Text,
    }
}

/// Without a space after it, a marker is the start of `--flag`, `*stress*` or `1.5`.
fn after_marker(content: &str) -> Option<&str> {
    let after_number = content.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number != content;
    if is_numbered && let Some(rest) = after_number.strip_prefix(['、', '）']) {
        return Some(rest);
    }
    let rest = if is_numbered {
        after_number.strip_prefix(['.', ')'])?
    } else {
        content.strip_prefix(BULLETS)?
    };
    let is_apart =
        rest.is_empty() || rest.starts_with(char::is_whitespace) || starts_with_box(rest);
    let starts_word = is_numbered && rest.starts_with(char::is_alphabetic);
    (is_apart || starts_word).then_some(rest)
}

fn list_items(lines: &[Line]) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    // Of the item that the next line may belong to.
    let mut open_indent = None;
    let mut follows_blank = false;
    for line in lines {
        // One column further is a slip of the hand.
        let is_nested = open_indent.is_some_and(|indent| line.indent > indent + 1);
        match line.kind {
            Kind::Ignored => continue,
            Kind::Item { text } if !is_nested => {
                items.push(Item::starting_with(text));
                open_indent = Some(line.indent);
            }
            Kind::Heading { .. } if !is_nested => open_indent = None,
            Kind::Text if follows_blank && !is_nested => open_indent = None,
            _ => {
                if let (Some(indent), Some(item)) = (open_indent, items.last_mut()) {
                    item.lines.push(without_indent(line.whole, indent));
                }
            }
        }
        follows_blank = line.kind == Kind::Blank;
    }
    items
}

/// Takes away the item's own margin, so that what is nested in it keeps its shape.
fn without_indent(line: &str, columns: usize) -> String {
    let mut left = columns;
    let is_margin = |c: char| {
        let fits = c.is_whitespace() && left >= width_of(c);
        left = left.saturating_sub(width_of(c));
        fits
    };
    line.trim_start_matches(is_margin).trim_end().to_owned()
}

/// Those of the highest level that occurs more than once, so that a title is no goal.
fn sections(lines: &[Line]) -> Vec<Item> {
    let level_of = |line: &Line| match line.kind {
        Kind::Heading { level, .. } => Some(level),
        _ => None,
    };
    let levels: Vec<usize> = lines.iter().filter_map(level_of).collect();
    let is_repeated = |level: &usize| levels.iter().filter(|other| *other == level).count() > 1;
    let Some(goal_level) = (1..=6).find(is_repeated) else {
        return Vec::new();
    };
    let mut items: Vec<Item> = Vec::new();
    let mut is_open = false;
    for line in lines.iter().filter(|line| line.kind != Kind::Ignored) {
        match line.kind {
            Kind::Heading { level, text } if level <= goal_level => {
                is_open = level == goal_level;
                items.extend(is_open.then(|| Item::starting_with(text)));
            }
            _ => {
                if let Some(item) = items.last_mut().filter(|_| is_open) {
                    item.lines.push(line.whole.to_owned());
                }
            }
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    fn goals(text: &str) -> Vec<String> {
        read(text).unwrap().goals
    }

    #[test]
    fn every_way_to_write_two_goals() {
        for text in [
            "- Tea\n- Cake",
            "* Tea\n\n+ Cake\n",
            "1. Tea\n10) Cake",
            "1.Tea\n2、Cake",
            "•\tTea\n•\u{a0}Cake",
            "- [ ] Tea\n- [x] Soup\n  with salt\n-[ ]Cake\n- \n",
            "[ ] Tea\n[X] Soup\n☐ Cake",
            "\u{feff}- Tea\r\n- Cake\r\n",
            "-\u{a0}[\u{a0}]\u{a0}Tea\n- Cake",
            "\x1b[32m- Tea\x1b[0m\n\0- Cake",
            "    - Tea\n     - Cake",
            "# Tonight\n\nSome words.\n\n## Drinks\n- Tea\n## Food\n- Cake\n\nThat is all.",
            "- Tea\n---\n<!--\n- Soup\n-->\n* * *\n- Cake",
            "```\n- Soup\n```\n- Tea\n- Cake",
            "---\ntags:\n  - soup\n---\n- Tea\n- Cake",
            "---\n- Tea\n---\n- Cake",
            "- Tea <!-- not now:\n- Soup\n-->\n- Cake",
            "# Tonight\n## Tea\n## [x] Soup\n## Cake",
        ] {
            assert_eq!(goals(text), ["Tea", "Cake"], "{text:?}");
        }
    }

    #[test]
    fn what_is_nested_belongs_to_its_item() {
        for first in [
            "Tea\n  - green\n  - [x] hot",
            "Tea\n\t- green",
            "Tea\nwith milk\n--strong\n1.5 litres",
            "Tea\n\n  With milk.",
            "Tea\n\n```sh\n- boil\n# wait\n\n  pour\n```",
            "Tea\n  ~~~~\n  ~~~\n- boil\n  ~~~~",
            "[x](https://example.com) tea",
        ] {
            assert_eq!(goals(&format!("1. {first}\n2. Cake")), [first, "Cake"]);
        }
        assert_eq!(
            goals("## Tea\nGreen.\n### Why\n## Cake")[0],
            "Tea\nGreen.\n### Why"
        );
    }

    #[test]
    fn a_list_without_work_or_with_too_much_is_refused() {
        let refusal = |text: &str| read(text).unwrap_err().to_string();
        for text in ["", "\n", "# Title\nWords.", "- \n- [ ]"] {
            assert_eq!(refusal(text), "The list has no items.");
        }
        assert!(refusal("- Tea\n  ```\n- Cake").contains("never closes"));
        assert_eq!(refusal("- [x] Tea"), "Every item of the list is ticked.");
        assert_eq!(goals(&"- Tea\n".repeat(MOST_GOALS)).len(), MOST_GOALS);
        assert!(refusal(&"- Tea\n".repeat(MOST_GOALS + 1)).contains("limit of 200"));
    }
}
