//! The one line that routes a step: `/goal ...`, `/skill ...` or plain words.

const LINE_BREAKS: [char; 7] = [
    '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}',
];

/// Replaces each `{name}` that `lookup` knows, once: what it puts in is not read again.
pub fn fill(template: &str, mut lookup: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((name, rest)) = piece.split_once('}')
            && let Some(value) = lookup(name)
        {
            filled.push_str(&value);
            filled.push_str(rest);
        } else {
            filled.push('{');
            filled.push_str(piece);
        }
    }
    filled
}

/// The names that stand in braces.
pub fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    template
        .split('{')
        .skip(1)
        .filter_map(|piece| piece.split_once('}'))
        .map(|(name, _rest)| name)
        .filter(|name| is_name(name))
}

fn is_name(text: &str) -> bool {
    let is_allowed = |character: char| character.is_alphanumeric() || "_-.".contains(character);
    !text.is_empty() && text.chars().all(is_allowed)
}

/// Makes `text` one line that starts with `/skill`, exactly once.
pub fn route(text: &str, skill: Option<&str>) -> String {
    let slash_word = skill.map(|skill| format!("/{skill}")).unwrap_or_default();
    let mut parts = vec![slash_word.trim()];
    for part in text.split(LINE_BREAKS) {
        parts.push(part.trim());
    }
    parts.retain(|part| !part.is_empty());
    without_repeated_slash_word(&parts.join(" ")).to_owned()
}

/// `/survey tea` for `/survey /survey tea`.
fn without_repeated_slash_word(mut line: &str) -> &str {
    while let Some((word, rest)) = split_slash_word(line)
        && let Some((next_word, _)) = split_slash_word(rest)
        && next_word == word
    {
        line = rest;
    }
    line
}

/// `("survey", "tea")` for `/survey tea`.
pub fn split_slash_word(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix('/')?;
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    if word.is_empty() {
        return None;
    }
    Some((word, rest.trim_start()))
}
