//! What the words of one task say: its id, its title, its checks and what it needs.

use goalpost_model::markup::{Piece, pieces_of};

use super::{document::Need, lines::fence_of};

const MOST_TITLE_CHARACTERS: usize = 200;
const MOST_LETTERS_OF_ID: usize = 6;
const DONE_WHEN: &str = "done when";
const AFTER: &str = "after";
const DEPENDS_ON: &str = "depends on";
/// With any other word beside its code, "Done when" describes a behaviour and names no command.
const WORDS_BESIDE_COMMANDS: [&str; 11] = [
    "and", "both", "pass", "passes", "succeed", "succeeds", "is", "are", "green", "exits", "0",
];
const WORDS_FOR_NO_NEED: [&str; 4] = ["none", "nothing", "-", "—"];

/// The first word, if it looks like `T012`, `US-3`, `2.1` or `4.`.
pub fn id_in(text: &str) -> Option<&str> {
    let word = text.split_whitespace().next()?.split('：').next()?;
    let id = word.trim_matches(|c: char| "*`[]():.".contains(c));
    let is_bare_number = id.bytes().all(|byte| byte.is_ascii_digit());
    let is_marked = word.trim_end_matches('*').ends_with(['.', ':', ')']);
    (is_placeholder(id) || (looks_like_id(id) && (!is_bare_number || is_marked))).then_some(id)
}

/// Spec Kit's template has these where a number is yet to come.
pub fn is_placeholder(id: &str) -> bool {
    id == "TXXX"
}

fn looks_like_id(word: &str) -> bool {
    let numbered = word.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let letters = word.len() - numbered.len();
    let numbered = numbered
        .strip_prefix('-')
        .filter(|_| letters > 0)
        .unwrap_or(numbered);
    let is_number = |part: &str| {
        let digits = part
            .strip_suffix(|c: char| c.is_ascii_alphabetic())
            .unwrap_or(part);
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    letters <= MOST_LETTERS_OF_ID && numbered.split('.').all(is_number)
}

/// The same for `T007`, `t7`, `T-7` and `7`.
pub fn key_of(id: &str) -> String {
    let id = id.to_lowercase().replace('-', "");
    let numbered = id.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let letters = &id[..id.len() - numbered.len()];
    let letters = if letters == "t" { "" } else { letters };
    format!("{letters}{}", numbered.trim_start_matches('0'))
}

pub fn has_task_number(id: &str) -> bool {
    id.starts_with('T')
        && (is_placeholder(id) || key_of(id).starts_with(|c: char| c.is_ascii_digit()))
}

pub fn is_parallel(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.contains("[P]"))
}

/// The first line without the id, the marks, and what it says of checks and order.
pub fn title_of(text: &str, id: Option<&str>) -> String {
    let first_line = text.lines().next().unwrap_or_default();
    let line = first_line.replace("**", "");
    let mut title = line.as_str();
    if let Some((_, rest)) = id.and_then(|id| title.split_once(id)) {
        title = rest.trim_start_matches(|c: char| c.is_whitespace() || "`]).:：-–—".contains(c));
    }
    while let Some((tag, rest)) = title
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
        && (tag == "P" || looks_like_id(tag))
    {
        title = rest.trim_start();
    }
    let mut title = title.to_owned();
    if let Some(start) = title.to_ascii_lowercase().find("(depends on ")
        && let Some(length) = title[start..].find(')')
    {
        title.replace_range(start..=start + length, "");
    }
    for (key, is_stated) in [
        (DONE_WHEN, !checks_in(first_line).is_empty()),
        (AFTER, after_in(first_line, 0).is_some()),
    ] {
        if let Some((start, _)) = find_key(&title, key).filter(|_| is_stated) {
            title.truncate(start);
        }
    }
    let title = title.trim_end_matches(|c: char| c.is_whitespace() || "(-–—;,".contains(c));
    let title = if title.is_empty() { line.trim() } else { title };
    title.chars().take(MOST_TITLE_CHARACTERS).collect()
}

/// The word after a leading slash, which may name a preset's command, and the rest of the title.
pub fn command_in(title: &str) -> Option<(&str, &str)> {
    goalpost_model::prelude::split_slash_word(title).filter(|(word, _)| !word.contains('/'))
}

/// Where `key:` starts in a line, outside code, and what follows it.
fn find_key<'a>(line: &'a str, key: &str) -> Option<(usize, &'a str)> {
    let lower = line.to_ascii_lowercase();
    lower.match_indices(key).find_map(|(start, _)| {
        let before = &line[..start];
        let is_apart = !before.ends_with(char::is_alphanumeric)
            && before.matches('`').count().is_multiple_of(2);
        let rest = line[start + key.len()..].trim_start_matches(['*', '_']);
        let rest = rest.strip_prefix([':', '：']).filter(|_| is_apart)?;
        Some((start, rest.trim_start_matches(['*', '_']).trim()))
    })
}

/// Whether a line does nothing but name checks or needs.
pub fn is_instruction(text: &str) -> bool {
    let starts_with = |key| {
        find_key(text.trim_start_matches(['*', '_']), key).is_some_and(|(start, _)| start == 0)
    };
    [DONE_WHEN, AFTER, DEPENDS_ON].into_iter().any(starts_with)
}

/// The lines outside fences, each with its place.
fn prose_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut is_in_code = false;
    text.lines().enumerate().filter(move |(_, line)| {
        let is_fence = fence_of(line.trim()).is_some();
        is_in_code ^= is_fence;
        !is_in_code && !is_fence
    })
}

/// The commands after ``Done when: ``.
pub fn checks_in(text: &str) -> Vec<String> {
    let stated = prose_of(text).filter_map(|(_, line)| find_key(line, DONE_WHEN));
    let mut checks = Vec::new();
    for (_, rest) in stated {
        let rest = match find_key(rest, AFTER) {
            Some((start, _)) => &rest[..start],
            None => rest,
        };
        let pieces = pieces_of(rest);
        let is_filler = |word: &str| word.is_empty() || WORDS_BESIDE_COMMANDS.contains(&word);
        let has_only_commands = pieces.iter().all(|piece| match piece {
            Piece::Words(words) => words.split(|c: char| !c.is_alphanumeric()).all(is_filler),
            Piece::Code(_) => true,
        });
        checks.extend(pieces.iter().filter_map(|piece| match piece {
            Piece::Code(command) if has_only_commands => Some((*command).to_owned()),
            _ => None,
        }));
    }
    checks
}

/// What ``After: `` names, in a text that starts on `first_line`. None if it is absent, or is prose.
pub fn after_in(text: &str, first_line: usize) -> Option<Vec<Need>> {
    let mut all = None;
    for (place, line) in prose_of(text) {
        let Some((_, mut rest)) = find_key(line, AFTER) else {
            continue;
        };
        if let Some((start, _)) = find_key(rest, DONE_WHEN) {
            rest = &rest[..start];
        }
        let (needs, other_words) = needs_among(rest, first_line + place);
        let says_none = |word: &String| WORDS_FOR_NO_NEED.contains(&word.as_str());
        let is_stated = other_words.iter().all(says_none) && needs.len() + other_words.len() > 0;
        if is_stated {
            all.get_or_insert_with(Vec::new).extend(needs);
        }
    }
    all
}

/// The ids in Spec Kit's `(depends on T010, T011)`, and in `Depends on: Task 2`.
pub fn dependencies_in(text: &str, first_line: usize) -> Vec<Need> {
    let mut all = Vec::new();
    for (place, line) in prose_of(text) {
        let stated =
            find_key(line, DEPENDS_ON).map(|(_, rest)| needs_among(rest, first_line + place));
        if let Some((needs, _)) = stated.filter(|(_, other_words)| other_words.is_empty()) {
            all.extend(needs);
        } else if let Some(start) = line.to_ascii_lowercase().find(DEPENDS_ON) {
            let clause = line[start..].split([')', ';']).next().unwrap_or_default();
            let (needs, _) = needs_among(clause, first_line + place);
            all.extend(
                needs
                    .into_iter()
                    .filter(|need| has_task_number(&need.first)),
            );
        }
    }
    all
}

/// The ids and ranges in some words, and the words that are neither.
fn needs_among(words: &str, line: usize) -> (Vec<Need>, Vec<String>) {
    let words = words.replace("..", "–").replace(" to ", "–");
    let (mut needs, mut others) = (Vec::new(), Vec::new());
    for word in words.split(|c: char| c.is_whitespace() || ",;，、&+".contains(c)) {
        let word = word.trim_matches(|c: char| "*_`#().:。".contains(c));
        let ends = word.match_indices(['-', '–']).find_map(|(at, dash)| {
            let (first, last) = (&word[..at], &word[at + dash.len()..]);
            (looks_like_id(first) && looks_like_id(last)).then_some((first, Some(last.to_owned())))
        });
        match ends.or(looks_like_id(word).then_some((word, None))) {
            Some((first, last)) => needs.push(Need {
                first: first.to_owned(),
                last,
                line,
            }),
            None if ["", "and", "task", "tasks"].contains(&word.to_lowercase().as_str()) => {}
            None => others.push(word.to_lowercase()),
        }
    }
    (needs, others)
}
