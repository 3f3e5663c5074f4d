//! One line of code as HTML that can only show text.

use std::ops::Range;

use crate::colours::LineColours;

pub fn line_html(line: &str, colours: &LineColours, changed: &[Range<usize>]) -> String {
    let line = line.trim_end_matches(['\r', '\n']);
    let mut pieces: Vec<((Option<&str>, bool), String)> = Vec::new();
    for (place, character) in line.char_indices() {
        let colour = colours.iter().find(|(bytes, _)| bytes.contains(&place));
        let is_changed = changed.iter().any(|bytes| bytes.contains(&place));
        let look = (colour.map(|(_, class)| class.as_str()), is_changed);
        if pieces.last().is_none_or(|(last, _)| *last != look) {
            pieces.push((look, String::new()));
        }
        if let Some((_, text)) = pieces.last_mut() {
            push_visibly(text, character);
        }
    }

    let mut html = String::new();
    for ((class, is_changed), text) in pieces {
        let mut piece = html_escape::encode_text(&text).into_owned();
        if let Some(class) = class {
            piece = format!(r#"<span class="{class}">{piece}</span>"#);
        }
        if is_changed {
            piece = format!("<mark>{piece}</mark>");
        }
        html.push_str(&piece);
    }
    html
}

/// A character that turns the direction of writing could make code read as other code.
fn push_visibly(text: &mut String, character: char) {
    let turns_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if turns_direction || character == '\u{feff}' || (character.is_control() && character != '\t') {
        text.extend(character.escape_unicode());
    } else {
        text.push(character);
    }
}
