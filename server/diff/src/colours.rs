//! Syntax colours. The grammars take tens of megabytes, so a server has another process find them.

use std::{ops::Range, path::Path};

use serde::{Deserialize, Serialize};
use syntect::{
    easy::ScopeRangeIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

/// A grammar's patterns can be very slow on a longer one.
const LONGEST_COLOURED_LINE: usize = 1000;
/// The first that fits a scope decides its class.
const CLASSES: [(&str, &str); 15] = [
    ("comment", "comment"),
    ("string", "string"),
    ("constant", "constant"),
    ("keyword.operator", ""),
    ("keyword", "keyword"),
    ("storage", "keyword"),
    ("variable.language", "keyword"),
    ("entity.name.tag", "keyword"),
    ("entity.name.function", "function"),
    ("support.function", "function"),
    ("variable.function", "function"),
    ("entity", "type"),
    ("support.type", "type"),
    ("support.class", "type"),
    ("markup.heading", "function"),
];

#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub file_name: String,
    /// Each is read from a fresh start.
    pub passages: Vec<Vec<String>>,
}

/// A line's coloured parts, each by its bytes and its class in the style sheet.
pub type LineColours = Vec<(Range<usize>, String)>;

/// Those of each line of each passage. There are none for an unknown language.
pub type Colours = Vec<Vec<LineColours>>;

pub fn find(request: &Request) -> Colours {
    let grammars = two_face::syntax::extra_newlines();
    let path = Path::new(&request.file_name);
    let names = [path.file_name(), path.extension()].into_iter().flatten();
    let mut fitting = names.filter_map(|name| grammars.find_syntax_by_extension(name.to_str()?));
    let first_line = request.passages.iter().flatten().next();
    let by_first_line = || grammars.find_syntax_by_first_line(first_line?);
    let Some(grammar) = fitting.next().or_else(by_first_line) else {
        return Vec::new();
    };
    let classes = CLASSES.map(|(scope, class)| (Scope::new(scope).expect("a valid scope"), class));
    let colour_passage = |lines: &Vec<String>| {
        let mut reader = Reader {
            grammars: &grammars,
            classes: &classes,
            state: ParseState::new(grammar),
            scopes: ScopeStack::new(),
        };
        lines
            .iter()
            .map(|line| reader.colours_of(line).unwrap_or_default())
            .collect()
    };
    request.passages.iter().map(colour_passage).collect()
}

struct Reader<'a> {
    grammars: &'a SyntaxSet,
    classes: &'a [(Scope, &'static str)],
    state: ParseState,
    scopes: ScopeStack,
}

impl Reader<'_> {
    fn colours_of(&mut self, line: &str) -> Option<LineColours> {
        if line.len() > LONGEST_COLOURED_LINE {
            return None;
        }
        let operations = self.state.parse_line(line, self.grammars).ok()?;
        let mut colours = Vec::new();
        for (bytes, operation) in ScopeRangeIterator::new(&operations, line) {
            self.scopes.apply(operation).ok()?;
            if let Some(class) = self.present_class().filter(|class| !class.is_empty()) {
                colours.push((bytes, class.to_owned()));
            }
        }
        Some(colours)
    }

    /// The innermost scope that has one decides.
    fn present_class(&self) -> Option<&'static str> {
        self.scopes.as_slice().iter().rev().find_map(|scope| {
            let fitting = self
                .classes
                .iter()
                .find(|(start, _)| start.is_prefix_of(*scope));
            fitting.map(|(_, class)| *class)
        })
    }
}
