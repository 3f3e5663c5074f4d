//! The one line that routes a step: `/goal ...`, `/skill ...` or plain words.

/// Replaces each `{name}` that `lookup` knows, once: what it puts in is not read again.
pub fn fill(template: &str, mut lookup: impl FnMut(&str) -> Option<String>) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((value, rest)) = piece
            .split_once('}')
            .and_then(|(name, rest)| Some((lookup(name)?, rest)))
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
    let is_name = |name: &&str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    template
        .split('{')
        .skip(1)
        .filter_map(|piece| Some(piece.split_once('}')?.0))
        .filter(is_name)
}

/// Makes `text` one line that starts with `/skill`, exactly once.
pub fn route(text: &str, skill: Option<&str>) -> String {
    let parts = text.split([
        '\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}',
    ]);
    let prefix = skill.map(|skill| format!("/{skill}"));
    let parts = prefix
        .as_deref()
        .into_iter()
        .chain(parts)
        .map(str::trim)
        .filter(|part| !part.is_empty());
    let line = parts.collect::<Vec<_>>().join(" ");

    let mut kept = line.as_str();
    while let Some((word, rest)) = split_slash_word(kept)
        && split_slash_word(rest).is_some_and(|(next, _)| next == word)
    {
        kept = rest;
    }
    kept.to_owned()
}

/// `("survey", "tea")` for `/survey tea`.
pub fn split_slash_word(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix('/')?;
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (!word.is_empty()).then(|| (word, rest.trim_start()))
}
