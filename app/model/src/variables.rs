//! Environment variables as text, the way people paste them from a shell or a `.env` file.

use std::collections::BTreeMap;

use crate::{Phrase, phrase, share::join_words};

pub type Variables = BTreeMap<String, String>;

pub fn to_text(variables: &Variables) -> String {
    let line = |(name, value): (&String, &String)| {
        format!("{name}={}", join_words(std::slice::from_ref(value)))
    };
    variables.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn parse(text: &str) -> Result<Variables, Phrase> {
    let mut variables = Variables::new();
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    while let Some(first) = lines.next() {
        let first = first.trim_start();
        let mut statement = first.strip_prefix("export ").unwrap_or(first).to_owned();
        // A quoted value may go on in the next line.
        let words = loop {
            if let Some(words) = shlex::split(&with_home_as_tilde(&statement)?) {
                break words;
            }
            let more = lines
                .next()
                .ok_or_else(|| phrase!("A quote is left open."))?;
            statement = format!("{statement}\n{more}");
        };
        variables.extend(assignments(&words)?);
    }
    Ok(variables)
}

/// The browser does not know the home folder, and the server reads `~`. Fails where a shell would fill in
/// anything else.
fn with_home_as_tilde(statement: &str) -> Result<String, Phrase> {
    let mut result = String::new();
    let mut open_quote = None;
    let mut characters = statement.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match (character, open_quote) {
            ('\'' | '"', None) => open_quote = Some(character),
            (_, Some(quote)) if character == quote => open_quote = None,
            (_, Some('\'')) => {}
            ('#', None) if result.is_empty() || result.ends_with(' ') => break,
            ('\\', _) => {
                result.push(character);
                result.extend(characters.next());
                continue;
            }
            ('$', _) if rest.is_empty() || rest.starts_with([' ', '"']) => {}
            ('$' | '`', _) => {
                let starts_path = result.trim_end_matches('"').ends_with(['=', ':']);
                let after = after_home(rest).filter(|_| starts_path && character == '$');
                characters = after.ok_or_else(needs_a_shell)?.chars();
                result.push('~');
                continue;
            }
            _ => {}
        }
        result.push(character);
    }
    Ok(result)
}

fn after_home(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("HOME").or(text.strip_prefix("{HOME}"))?;
    (rest.is_empty() || rest.starts_with(['/', '"', ':', ' '])).then_some(rest)
}

fn needs_a_shell() -> Phrase {
    phrase!(
        "Only $HOME can be filled in. Write the value out, or put it in single quotes to keep its $ or `."
    )
}

/// A word that is no assignment belongs to the value before it, as in a `.env` file.
fn assignments(words: &[String]) -> Result<Vec<(String, String)>, Phrase> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let mut found: Vec<(String, String)> = Vec::new();
    for word in words {
        match (word.split_once('='), found.last_mut()) {
            (Some((name, value)), _) if is_name(name) => found.push((name.into(), value.into())),
            (_, Some((_, value))) => *value = format!("{value} {word}"),
            (_, None) => return Err(phrase!("Write one NAME=VALUE on each line.")),
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_read_as_a_shell_would() {
        for (text, value) in [
            ("KEY=a", "a"),
            (
                "\u{feff}# It's $mine\r\n\r\n  export KEY=\"a b\" # why $not\r\n",
                "a b",
            ),
            ("KEY='a$b\"'", "a$b\""),
            ("KEY=\"a\\$b\"", "a$b"),
            ("KEY=a=b#c", "a=b#c"),
            ("KEY=--max 4 --to=x", "--max 4 --to=x"),
            ("KEY=\"one\ntwo\"", "one\ntwo"),
            ("export KEY=\"$HOME/bin:${HOME}/more\"", "~/bin:~/more"),
            ("KEY=$HOME", "~"),
            ("KEY='a:$HOME/b'", "a:$HOME/b"),
            ("KEY=", ""),
        ] {
            let expected = Variables::from([("KEY".to_owned(), value.to_owned())]);
            assert_eq!(parse(text).as_ref(), Ok(&expected), "{text}");
            assert_eq!(parse(&to_text(&expected)), Ok(expected));
        }
        assert_eq!(parse("export A=1 B=2").unwrap().len(), 2);
    }

    #[test]
    fn what_only_a_shell_could_read_is_refused() {
        for text in [
            "KEY",
            "KEY='a",
            "PATH=/a:$PATH",
            "KEY=\"$(pass key)\"",
            "KEY=`pass`",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
