//! A file that the agent has changed.

use std::{cell::OnceCell, collections::HashMap};

use crate::{
    code::{Language, without_comments},
    work::Work,
};

pub struct Change {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Before and after, without comments.
    code: OnceCell<[String; 2]>,
}

/// Its number counts from 1, and its text is trimmed.
pub type Line<'a> = (usize, &'a str);

impl Change {
    pub fn new(name: &str, before: Option<String>, after: Option<String>) -> Self {
        Self {
            name: name.to_owned(),
            before,
            after,
            code: OnceCell::new(),
        }
    }

    pub fn read(name: &str, work: &dyn Work) -> Self {
        let text = |text: String| text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Self::new(
            name,
            work.before(name).map(text),
            work.after(name).map(text),
        )
    }

    pub fn is_new(&self) -> bool {
        self.before.is_none()
    }

    pub fn old_text(&self) -> &str {
        self.before.as_deref().unwrap_or_default()
    }

    pub fn new_text(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    pub fn language(&self) -> Option<Language> {
        let text = self.before.as_ref().or(self.after.as_ref())?;
        Language::of(&self.name, text)
    }

    pub fn old_code(&self) -> &str {
        &self.code()[0]
    }

    pub fn new_code(&self) -> &str {
        &self.code()[1]
    }

    /// What says what kind of file it is. The agent's edits must not change that.
    pub fn first_code(&self) -> &str {
        &self.code()[usize::from(self.is_new())]
    }

    fn code(&self) -> &[String; 2] {
        let texts = [self.old_text(), self.new_text()];
        self.code
            .get_or_init(|| texts.map(|text| without_comments(&self.name, text)))
    }

    pub fn added_code(&self) -> Vec<Line<'_>> {
        lines_beyond(self.new_code(), self.old_code())
    }

    pub fn removed_code(&self) -> Vec<Line<'_>> {
        lines_beyond(self.old_code(), self.new_code())
    }

    /// Whether it is source code that does just what it did.
    pub fn is_only_comments(&self) -> bool {
        let lines = |code| {
            str::lines(code)
                .map(str::trim_end)
                .filter(|line| !line.is_empty())
        };
        self.language().is_some()
            && self.before.is_some()
            && self.before != self.after
            && lines(self.old_code()).eq(lines(self.new_code()))
    }
}

/// The lines of a text that the other lacks, wherever they stand.
pub fn lines_beyond<'a>(text: &'a str, other: &str) -> Vec<Line<'a>> {
    let mut unmatched: HashMap<&str, usize> = HashMap::new();
    for line in other.lines() {
        *unmatched.entry(line.trim()).or_default() += 1;
    }
    let lines = (1..).zip(text.lines().map(str::trim));
    let is_beyond = |(_, line): &Line| match unmatched.get_mut(*line) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => !line.is_empty(),
    };
    lines.filter(is_beyond).collect()
}
