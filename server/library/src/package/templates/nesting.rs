//! Measures a template's nesting before it is parsed, since the parser recurses as deep as the
//! template goes.

use std::str::CharIndices;

use goalpost_model::{limits::TEMPLATE_DEPTH, phrase};

use crate::package::finding::{Code, Findings, Place};

const OPENING: &str = "{{";
const CLOSING: &str = "}}";
/// Elsewhere, a quote is part of a word and starts no string.
const BEFORE_A_STRING: [char; 8] = [' ', '\n', '\t', '=', '(', ':', ',', '{'];

pub fn report_too_deep(place: impl FnOnce() -> Place, findings: &mut Findings) {
    let message = phrase!("This template nests deeper than the limit of 64 levels.");
    let hint = phrase!("Use fewer blocks and partials within each other.");
    findings.add(Code::TEMPLATE_TOO_DEEP, place, message, hint);
}

/// The offset of the first tag that nests past the limit.
pub fn too_deep_at(template: &str) -> Option<usize> {
    let mut open_blocks = OpenBlocks::default();
    let mut position = 0;
    while let Some(distance) = template[position..].find(OPENING) {
        let start = position + distance;
        position = start + OPENING.len();
        if is_escaped_by(&template[..start]) {
            continue;
        }

        let rest = &template[position..];
        let content = rest.trim_start_matches('~').trim_start();
        if content.starts_with('!') {
            let is_long_comment = content.starts_with("!--") && rest.contains("--}}");
            let end = if is_long_comment { "--}}" } else { CLOSING };
            position += length_through(rest, end);
            continue;
        }

        let tag = measure_tag(rest);
        open_blocks.pass_tag(content);
        if tag.brackets > TEMPLATE_DEPTH || open_blocks.depth() > TEMPLATE_DEPTH {
            return Some(start);
        }
        let opens_raw_block = rest.starts_with(OPENING);
        if opens_raw_block {
            position += length_through(rest, "{{{{/").max(tag.length);
        } else {
            position += tag.length;
        }
    }
    None
}

fn is_escaped_by(before: &str) -> bool {
    before.ends_with('\\') && !before.ends_with("\\\\")
}

/// The length of `text` up to and with `end`, or all of it.
fn length_through(text: &str, end: &str) -> usize {
    match text.find(end) {
        Some(offset) => offset + end.len(),
        None => text.len(),
    }
}

#[derive(Default)]
struct OpenBlocks {
    /// How many levels each holds: an `else if` nests one further.
    levels: Vec<usize>,
}

impl OpenBlocks {
    fn pass_tag(&mut self, content: &str) {
        if content.starts_with('#') {
            self.levels.push(1);
        } else if content.starts_with('/') {
            self.levels.pop();
        } else if is_else_with_condition(content) {
            match self.levels.last_mut() {
                Some(levels) => *levels += 1,
                None => self.levels.push(1),
            }
        }
    }

    fn depth(&self) -> usize {
        self.levels.iter().sum()
    }
}

fn is_else_with_condition(content: &str) -> bool {
    let Some(after_else) = content.strip_prefix("else").or(content.strip_prefix('^')) else {
        return false;
    };
    !after_else.trim_start().starts_with(['}', '~'])
}

struct TagSize {
    length: usize,
    /// How many brackets it opens, which bounds how deep they nest.
    brackets: usize,
}

/// Measures the tag that `text` starts within, just after its opening braces.
fn measure_tag(text: &str) -> TagSize {
    let mut brackets = 0;
    let mut open_braces = 0;
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        match character {
            '"' | '\'' if text[..offset].ends_with(BEFORE_A_STRING) => {
                skip_string(&mut characters, character);
            }
            '(' | '[' => brackets += 1,
            '{' => {
                brackets += 1;
                open_braces += 1;
            }
            '}' if open_braces > 0 => open_braces -= 1,
            '}' if text[offset..].starts_with(CLOSING) => {
                let length = offset + CLOSING.len();
                return TagSize { length, brackets };
            }
            _ => {}
        }
    }
    TagSize {
        length: text.len(),
        brackets,
    }
}

fn skip_string(characters: &mut CharIndices<'_>, quote: char) {
    while let Some((_offset, character)) = characters.next() {
        if character == quote {
            return;
        }
        if character == '\\' {
            characters.next();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::too_deep_at;

    const BLOCK: &str = "{{#if a}}";

    #[test]
    fn the_first_block_past_the_limit_is_found() {
        assert_eq!(too_deep_at(&BLOCK.repeat(64)), None);
        assert_eq!(too_deep_at(&BLOCK.repeat(70)), Some(64 * BLOCK.len()));
    }

    #[test]
    fn what_only_looks_like_a_block_does_not_count() {
        for text in [
            r"\{{#if a}}",
            "{{!-- {{#if a}} {{#if a}} --}}",
            r#"{{say "\" }} {{#if a}}"}}"#,
            "{{{{raw}}}} {{#if a}} {{{{/raw}}}}",
            "{{#if a}}{{else}}{{/if}}",
        ] {
            assert_eq!(too_deep_at(&text.repeat(70)), None, "{text}");
        }
    }
}
