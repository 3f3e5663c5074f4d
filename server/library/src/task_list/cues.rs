//! The words by which the text around a list says what the list is.

use super::lines::{Kind, Line};

/// What follows one of these is about the tasks, and is none of them.
const NOTES: &[&str] = &[
    "note",
    "notes",
    "legend",
    "rules",
    "constraints",
    "out of scope",
    "non-goals",
    "validation commands",
    "备注",
    "注意",
];
const TO_ALL: &[&str] = &[
    "for all",
    "for every",
    "for each of",
    "all of them",
    "in all of",
    "in every task",
    "in each task",
    "in all tasks",
];
/// The same for checkboxes, in a file whose tasks have ids.
const CHECKLISTS: &[&str] = &[
    "checklist",
    "criteria",
    "definition of done",
    "validation",
    "legend",
];
/// Only a bug report has these parts.
const PARTS_OF_REPORT: &[&str] = &[
    "steps to reproduce",
    "to reproduce",
    "how to reproduce",
    "how can we reproduce",
    "repro",
    "reproduce",
    "reproduction",
    "what happened",
    "expected",
    "actual",
    "describe the",
    "复现",
    "重现",
    "预期",
];
/// A feature request has these too.
const PARTS_OF_ONE_GOAL: &[&str] = &[
    "steps",
    "description",
    "acceptance criteria",
    "requirements",
    "problem",
    "environment",
    "描述",
];
/// They may follow the name of a part. With any other word, it is the start of a goal.
const WORDS_IN_NAMES: &[&str] = &[
    "it",
    "the",
    "this",
    "behavior",
    "behaviour",
    "result",
    "results",
    "output",
    "outcome",
    "statement",
    "steps",
    "details",
    "info",
    "information",
    "bug",
    "problem",
    "issue",
    "feature",
    "solution",
    "summary",
];
const WORDS_THAT_JOIN: &[&str] = &["for", "on", "about", "and", "to"];
/// With one of these, the words before a list say that it holds several goals.
const ANNOUNCEMENTS: &[&str] = &[
    "tasks", "todo", "todos", "to-do", "to do", "goals", "tonight", "backlog", "roadmap", "fixes",
    "bugs", "chores", "plan", "list", "each", "these", "all of", "待办", "任务", "清单",
];
const ORDERS: &[&str] = &["fix", "add", "make", "remove", "update", "support"];

pub fn names_notes(text: &str) -> bool {
    addresses_all(text) || is_name_among(text, NOTES)
}

pub fn names_legend(text: &str) -> bool {
    words_after(text, &["legend"]).is_some_and(|rest| !rest.contains(char::is_alphanumeric))
}

pub fn names_checklist(text: &str) -> bool {
    contains_any(text, CHECKLISTS)
}

pub fn addresses_all(text: &str) -> bool {
    words_after(text, TO_ALL).is_some()
}

/// As in `For all of them: keep the API`, and not as in `For every product, add a photo`.
pub fn is_rule_for_all(text: &str) -> bool {
    let lead_in = text.split_once([':', '：']);
    lead_in.is_some_and(|(lead_in, _)| {
        addresses_all(lead_in) && lead_in.split_whitespace().count() <= 4
    })
}

pub fn names_part_of_report(line: &Line) -> bool {
    names_part(line, PARTS_OF_REPORT)
}

pub fn names_part_of_one_goal(line: &Line) -> bool {
    names_part_of_report(line) || names_part(line, PARTS_OF_ONE_GOAL)
}

fn names_part(line: &Line, names: &[&str]) -> bool {
    let is_marked = line.whole.contains([':', '：']) || line.text().ends_with("**");
    let is_label = line.kind == Kind::Text && line.indent < 2 && is_marked;
    (is_label || line.heading_level().is_some()) && is_name_among(line.text(), names)
}

/// Whether the lines before a list describe one goal.
pub fn is_description(lines: &[Line]) -> bool {
    let announces = |line: &Line| {
        let text = line.text();
        if line.heading_level().is_some() {
            // In "Fix checkout for the Pro plan", such a word means nothing.
            let is_order =
                words_after(text, ORDERS).is_some() && text.split_whitespace().count() > 3;
            return !is_order && contains_any(text, ANNOUNCEMENTS);
        }
        // Nor does it in a longer description, but for its last line.
        let is_lead_in =
            text.ends_with([':', '：']) && !contains_any(text, &["steps", "reproduce"]);
        let speaks_of_all = addresses_all(text) || contains_any(text, &["please do the following"]);
        line.kind == Kind::Text
            && (speaks_of_all || (is_lead_in && contains_any(text, ANNOUNCEMENTS)))
    };
    lines.iter().any(|line| line.kind == Kind::Text) && !lines.iter().any(announces)
}

/// `Notes for the agent` is a name, and `Notes page crashes` is a goal.
fn is_name_among(text: &str, names: &[&str]) -> bool {
    let name = text.split([':', '：', '(']).next().unwrap_or_default();
    words_after(name, names).is_some_and(|rest| {
        let rest = rest.replace(['&', '/'], " and ");
        let words = rest.split(|c: char| !c.is_ascii_alphabetic());
        let mut own = (words.filter(|word| !word.is_empty()))
            .take_while(|word| !WORDS_THAT_JOIN.contains(word));
        own.all(|word| WORDS_IN_NAMES.contains(&word))
    })
}

/// The rest of a text that starts with one of these, in lower case.
fn words_after(text: &str, starts: &[&str]) -> Option<String> {
    let text = text
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .to_lowercase();
    let mut rests = starts.iter().filter_map(|start| text.strip_prefix(start));
    rests.find(|rest| ends_word(rest)).map(str::to_owned)
}

fn contains_any(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    let stands_in_text = |word: &&str| {
        text.match_indices(word).any(|(start, _)| {
            !text[..start].ends_with(|c: char| c.is_ascii_alphabetic())
                && ends_word(&text[start + word.len()..])
        })
    };
    words.iter().any(stands_in_text)
}

fn ends_word(rest: &str) -> bool {
    !rest.starts_with(|c: char| c.is_ascii_alphabetic())
}
