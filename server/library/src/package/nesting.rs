//! Measures a template's nesting before it is parsed, since the parser recurses as deep as the template goes.

use goalpost_model::limits::TEMPLATE_DEPTH;

/// The offset of the first tag that nests past the limit.
pub fn too_deep_at(template: &str) -> Option<usize> {
    // For each open block, how many levels it holds: an `else if` nests one further.
    let mut blocks: Vec<usize> = Vec::new();
    let mut position = 0;
    while let Some(found) = template[position..].find("{{") {
        let start = position + found;
        let rest = &template[start + 2..];
        let tag = rest.trim_start_matches('~').trim_start();
        let skip_to = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let escaped = template[..start].ends_with('\\') && !template[..start].ends_with("\\\\");
        let length = if escaped {
            0
        } else if tag.starts_with("!--") && rest.contains("--}}") {
            skip_to("--}}")
        } else if tag.starts_with('!') {
            skip_to("}}")
        } else {
            let (length, brackets) = measure_tag(rest);
            let chained = tag.strip_prefix("else").or(tag.strip_prefix('^'));
            if tag.starts_with('#') {
                blocks.push(1);
            } else if tag.starts_with('/') {
                blocks.pop();
            } else if chained
                .is_some_and(|condition| !condition.trim_start().starts_with(['}', '~']))
            {
                match blocks.last_mut() {
                    Some(levels) => *levels += 1,
                    None => blocks.push(1),
                }
            }
            if brackets > TEMPLATE_DEPTH || blocks.iter().sum::<usize>() > TEMPLATE_DEPTH {
                return Some(start);
            }
            if rest.starts_with("{{") {
                skip_to("{{{{/").max(length)
            } else {
                length
            }
        };
        position = start + 2 + length;
    }
    None
}

/// The length of a tag, and how many brackets it opens, which bounds how deep they nest.
fn measure_tag(tag: &str) -> (usize, usize) {
    let (mut brackets, mut braces, mut quote, mut escaped) = (0, 0, None, false);
    for (offset, character) in tag.char_indices() {
        match (quote, character) {
            (Some(_), _) if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'')
                if tag[..offset].ends_with([' ', '\n', '\t', '=', '(', ':', ',', '{']) =>
            {
                quote = Some(character);
            }
            (None, '(' | '[') => brackets += 1,
            (None, '{') => (brackets, braces) = (brackets + 1, braces + 1),
            (None, '}') if braces > 0 => braces -= 1,
            (None, '}') if tag[offset..].starts_with("}}") => return (offset + 2, brackets),
            _ => {}
        }
    }
    (tag.len(), brackets)
}
