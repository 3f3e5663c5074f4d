//! What an agent is told of the work that another has left to it.

use crate::turn::paragraphs;

const OPENING: &str = "Another agent began this task and cannot go on, so you take it over. Its work \
    is in the project's files, and may be unfinished. Any earlier replies above are its own. Look at \
    what is there before you go on.";

pub struct Takeover<'a> {
    pub changed_files: &'a [String],
    /// The latest tool calls.
    pub actions: &'a [String],
    /// The command and its output.
    pub failed_check: Option<(&'a str, &'a str)>,
}

impl Takeover<'_> {
    pub fn text(&self) -> String {
        let files = list("These files are changed:", "changed", self.changed_files);
        let actions = list("Its latest actions:", "actions", self.actions);
        let check = self.failed_check.map(|(command, output)| {
            format!(
                "This check failed when it last ran:\n\n<check>\n{command}\n</check>\n\n\
                 The end of its output:\n\n<output>\n{output}\n</output>"
            )
        });
        paragraphs(&[OPENING, &files, &actions, &check.unwrap_or_default()])
    }
}

/// Empty if there are no items.
fn list(lead: &str, tag: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    format!("{lead}\n\n<{tag}>\n{}\n</{tag}>", items.join("\n"))
}
