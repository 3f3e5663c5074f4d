//! A run's work, in memory.

use std::collections::BTreeMap;

use crate::work::Work;

#[derive(Clone, Default)]
pub struct Files {
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    original: Vec<String>,
    changed: Vec<String>,
    ignored: Vec<String>,
}

impl Files {
    /// An empty text is a file that does not exist.
    pub fn changing(mut self, name: &str, before: &str, after: &str) -> Self {
        for (side, text) in [(&mut self.before, before), (&mut self.after, after)] {
            if !text.is_empty() {
                side.insert(name.to_owned(), text.to_owned());
            }
        }
        let is_ignored = name.starts_with("node_modules/") || name.starts_with(".venv/");
        if before != after {
            if is_ignored {
                &mut self.ignored
            } else {
                &mut self.changed
            }
            .push(name.to_owned());
        }
        if !before.is_empty() && !is_ignored {
            self.original.push(name.to_owned());
        }
        self.changed.sort();
        self
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        self.changing(name, text, text)
    }
}

impl Work for Files {
    fn original_files(&self) -> &[String] {
        &self.original
    }

    fn changed(&self) -> &[String] {
        &self.changed
    }

    fn ignored_changes(&self) -> &[String] {
        &self.ignored
    }

    fn before(&self, name: &str) -> Option<String> {
        self.before.get(name).cloned()
    }

    fn after(&self, name: &str) -> Option<String> {
        self.after.get(name).cloned()
    }
}
