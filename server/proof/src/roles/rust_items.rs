//! Finds the tests in a file of Rust.

use std::ops::Range;

/// Where the outermost items lie that exist only for tests, each with its attributes.
fn test_items(source: &str) -> Vec<Range<usize>> {
    let code = blanked(source);
    let mut items = items_in(&code, 0..code.len());
    items.retain(|item| is_for_tests(&code[item.clone()]));
    items
}

/// The code without its tests, and the tests.
pub fn split_rust(source: &str) -> (String, String) {
    let (mut code, mut tests) = (String::new(), String::new());
    let mut copied_up_to = 0;
    for item in test_items(source) {
        // A doc comment cannot stand without its item.
        let mut above: Vec<&str> = source[copied_up_to..item.start].lines().collect();
        while above
            .pop_if(|line| line.trim().is_empty() || line.starts_with("///"))
            .is_some()
        {}
        code.extend([&above.join("\n"), "\n"]);
        tests.extend([&source[item.clone()], "\n"]);
        copied_up_to = item.end;
    }
    code.push_str(&source[copied_up_to..]);
    (code, tests)
}

/// The code alone, with each line at its number.
pub fn with_blank_tests(source: &str) -> String {
    let mut code = source.to_owned();
    for item in test_items(source).into_iter().rev() {
        let breaks: String = source[item.clone()].matches('\n').collect();
        code.replace_range(item, &breaks);
    }
    code
}

/// The text of each function that is a test, however deep it lies.
pub fn test_functions(source: &str) -> Vec<&str> {
    let code = blanked(source);
    let mut functions = Vec::new();
    let mut unread = items_in(&code, 0..code.len());
    while let Some(item) = unread.pop() {
        let text = &code[item.clone()];
        let Some((head, _)) = text.split_once('{') else {
            continue;
        };
        if head.contains("test]") && head.contains("fn ") {
            functions.push(source[item].trim());
        } else if head.contains("mod ") && text.ends_with('}') {
            unread.extend(items_in(&code, item.start + head.len() + 1..item.end - 1));
        }
    }
    functions
}

fn is_for_tests(item: &str) -> bool {
    let head = item.split(['{', ';']).next().unwrap_or_default();
    let head: String = head.split_whitespace().collect();
    let marks = ["#[cfg(test)]", "#[cfg(all(test,", "#[test]", "::test]"];
    marks.iter().any(|mark| head.contains(mark))
}

/// Each begins where the one before it ends.
fn items_in(code: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let mut items = Vec::new();
    let mut start = within.start;
    let mut depth = 0_usize;
    for at in within {
        let byte = code.as_bytes()[at];
        match byte {
            b'{' | b'(' | b'[' => depth += 1,
            b'}' | b')' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let ends_item = match byte {
            b';' => true,
            b'}' => !code[at + 1..].trim_start().starts_with(';'),
            b']' => code[start..at].trim_start().starts_with("#!"),
            _ => false,
        };
        if depth == 0 && ends_item {
            // The comments above an item may be the file's own.
            let indent = code[start..at].len() - code[start..at].trim_start().len();
            items.push(start + indent..at + 1);
            start = at + 1;
        }
    }
    items
}

/// The same bytes, with spaces for comments and literals.
fn blanked(source: &str) -> String {
    let mut code = String::with_capacity(source.len());
    while let Some(first) = source[code.len()..].chars().next() {
        match skipped_length(&source[code.len()..]) {
            Some(length) => code.extend(std::iter::repeat_n(' ', length)),
            None => code.push(first),
        }
    }
    code
}

/// Of the comment or literal that the text begins with.
fn skipped_length(text: &str) -> Option<usize> {
    let through = |start: usize, closer: &str| {
        let found = text[start..].find(closer);
        found.map_or(text.len(), |at| start + at + closer.len())
    };
    if text.starts_with("//") {
        return Some(through(0, "\n"));
    }
    if text.starts_with("/*") {
        return Some(through(2, "*/"));
    }
    if let Some(raw) = text.strip_prefix('r') {
        let hashes = raw.len() - raw.trim_start_matches('#').len();
        let closer = || format!("\"{}", "#".repeat(hashes));
        return raw[hashes..]
            .starts_with('"')
            .then(|| through(hashes + 2, &closer()));
    }
    let quote = text.chars().next().filter(|first| "\"'".contains(*first))?;
    let mut characters = text.char_indices().skip(1);
    let is_lifetime =
        quote == '\'' && !text[1..].starts_with('\\') && text.chars().nth(2) != Some('\'');
    while let Some((at, character)) = characters.next().filter(|_| !is_lifetime) {
        if character == '\\' {
            characters.next();
        } else if character == quote {
            return Some(at + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_comments_and_literals_end_nothing() {
        let module = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { f(\"}\\\"\", '}', r#\"\"}\"#); } // }\n}";
        let source =
            format!("//! 茶\nuse a::{{b}};\nfn f<'a>(x: &'a u8) {{}}\n{module}\nfn g() {{}}");
        let items = test_items(&source).into_iter();
        assert_eq!(
            items.map(|item| &source[item]).collect::<Vec<_>>(),
            [module]
        );
        assert_eq!(test_functions(&source).len(), 1);
    }
}
