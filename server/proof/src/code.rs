//! Source code as text: its language, its comments and its literals.

use std::sync::LazyLock;

use crate::{
    conventions::CONVENTIONS,
    names::ending,
    pattern::{Match, Pattern},
};

const QUOTED: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
pub const LITERAL: &str =
    r#"(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`$\n]*`|\b\d[\d_]*(?:\.\d+)?)"#;

/// Strings are matched too, so that nothing in them is taken for a comment.
static SLASHES: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(&format!(
        r"{QUOTED}|`[^`]*`|\\.|(?<comment>//.*|/\*(?s:.*?)\*/)"
    ))
});
static HASHES: LazyLock<Pattern> = LazyLock::new(|| {
    let long = r#""""(?s:.*?)"""|'''(?s:.*?)'''"#;
    Pattern::new(&format!(
        r"^#!|(?<comment>^[ \t]*r?(?:{long})|(?:^|[ \t])#.*)|{long}|{QUOTED}"
    ))
});
static LITERALS: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(LITERAL));

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Slashes,
    Hashes,
    Shell,
    Other,
}

impl Language {
    pub fn by_name(name: &str) -> Option<Self> {
        let languages = &CONVENTIONS.languages;
        let all = [
            (&languages.slashes, Self::Slashes),
            (&languages.hashes, Self::Hashes),
            (&languages.shells, Self::Shell),
            (&languages.others, Self::Other),
        ];
        let mut all = all.into_iter();
        all.find_map(|(endings, language)| endings.has(ending(name)).then_some(language))
    }

    /// None for a file that is no source code.
    pub fn of(name: &str, text: &str) -> Option<Self> {
        let by_first_line = || match text.strip_prefix("#!")?.lines().next()? {
            line if line.contains("node") => Some(Self::Slashes),
            line if line.contains("sh") => Some(Self::Shell),
            _ => Some(Self::Hashes),
        };
        Self::by_name(name).or_else(by_first_line)
    }
}

/// The same lines, without comments and documentation.
pub fn without_comments(name: &str, text: &str) -> String {
    let tokens = match Language::of(name, text) {
        Some(Language::Slashes) => &SLASHES,
        Some(Language::Hashes | Language::Shell) => &HASHES,
        Some(Language::Other) | None => return text.to_owned(),
    };
    let mut code = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for token in tokens.find_all(text) {
        if let Some(comment) = token.group("comment") {
            code.push_str(&text[copied_up_to..token.range().start]);
            code.extend(comment.matches('\n'));
            copied_up_to = token.range().end;
        }
    }
    code + &text[copied_up_to..]
}

/// Numbers, and strings without their quotes.
pub fn literals_in(text: &str) -> impl Iterator<Item = &str> {
    LITERALS.find_all(text).map(|found| unquoted(&found))
}

fn unquoted<'a>(literal: &Match<'a>) -> &'a str {
    let text = literal.whole();
    let inside = text.strip_prefix(['"', '\'', '`']);
    inside.map_or(text, |rest| &rest[..rest.len() - 1])
}

pub fn without_literals(line: &str) -> String {
    let mut rest = line.to_owned();
    let literals: Vec<Match> = LITERALS.find_all(line).collect();
    for literal in literals.iter().rev() {
        rest.replace_range(literal.range(), "_");
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_every_line_keeps_its_number() {
        let script = "a('// 茶'); // one\n/* two\n*/ b(`/*`);";
        assert_eq!(
            without_comments("a.js", script),
            "a('// 茶'); \n\n b(`/*`);"
        );
        let python = "def f():\n    \"\"\"Say\n    it.\"\"\"\n    return '#' # why\n";
        assert_eq!(
            without_comments("a.py", python),
            "def f():\n\n\n    return '#'\n"
        );
    }
}
