//! What Goalpost says to an agent to start a round.

use goalpost_model::message::Attachment;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Its last line is prose, so that an echo of the prompt claims nothing.
pub const STATUS_REQUEST: &str = "End your final message with exactly one of these lines: \
    `GOAL_STATUS: met` when the goal is fully met, `GOAL_STATUS: continue` when work remains, \
    or `GOAL_STATUS: blocked` when you cannot go on.";

pub const WORK_WAS_UNDONE: &str =
    "The user has undone your earlier changes, so the files are as they were before.";

/// What an agent is told after the user's newer work was merged into its copy.
pub fn project_was_synced(conflicts: &[String]) -> String {
    let news = "The project has moved on, and your files now hold its present state. \
        Your earlier changes were merged on top, and are uncommitted. Keep what others have changed. \
        If the project's dependencies have changed, install them again.";
    if conflicts.is_empty() {
        return format!("{news} Make sure that your work still holds.");
    }
    format!(
        "{news} These files are in conflict:\n\n<conflicts>\n{}\n</conflicts>\n\n\
         Resolve each so that both intentions hold, and remove the conflict markers, in which \
         `project` is their side and `run` is yours. A file without markers is binary, \
         or one side has moved or deleted it.",
        conflicts.join("\n")
    )
}

const CARRY_ON: &str = "Carry on with the task from where it stands. \
    Nobody will answer questions, so state what you assume.";

const RECAP_OPENING: &str =
    "You are continuing earlier work. Here is what you were asked, and what you replied.";

/// An installed skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    pub name: String,
    pub folder: String,
    /// Its `SKILL.md`, without the front matter.
    pub body: String,
}

/// A picture for the model to look at.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub path: String,
    pub media_type: String,
    pub base64: String,
}

impl Picture {
    /// As ACP and pi take it.
    pub(crate) fn as_block(&self) -> Value {
        json!({ "type": "image", "mimeType": self.media_type, "data": self.base64 })
    }
}

/// Any agent can open a file by its path, whatever else it is shown.
pub fn with_attachments(text: &str, attachments: &[Attachment]) -> String {
    if attachments.is_empty() {
        return text.to_owned();
    }
    let paths: Vec<&str> = attachments.iter().map(|file| file.path.as_str()).collect();
    let list = format!(
        "The user has attached these files:\n\n<attached>\n{}\n</attached>",
        paths.join("\n")
    );
    paragraphs(&[text, &list])
}

/// What starts one round.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub text: String,
    pub pictures: Vec<Picture>,
    /// A skill for the CLI to load itself.
    pub skill: Option<Skill>,
    /// A condition for the CLI's own goal loop.
    pub goal: Option<String>,
    /// Whether the agent is asked for a status line, and sent on until it says met or blocked.
    pub hosted: bool,
}

impl Turn {
    pub(crate) fn saying(text: String, hosted: bool) -> Self {
        Self {
            text,
            hosted,
            ..Self::default()
        }
    }

    pub fn carry_on(hosted: bool) -> Self {
        Self::saying(CARRY_ON.to_owned(), hosted)
    }

    pub fn after_failed_check(command: &str, output: &str, hosted: bool) -> Self {
        let text = format!(
            "The work is not done: this check must pass, and it failed.\n\n\
             <check>\n{command}\n</check>\n\n\
             The end of its output:\n\n<output>\n{output}\n</output>\n\n\
             Fix the cause. Do not weaken the check."
        );
        Self::saying(text, hosted)
    }

    pub fn is_goal(&self) -> bool {
        self.hosted || self.goal.is_some()
    }

    pub fn with_message(mut self, message: &str) -> Self {
        self.text = paragraphs(&[&self.text, message]);
        self
    }

    /// For an agent that has lost the conversation: what it was asked and what it said come first.
    pub fn with_recap(&self, asked: &[&Self], replies: &[String]) -> Self {
        let mut earlier = Vec::new();
        for turn in asked {
            let is_asked_again = self.text.starts_with(&turn.text);
            if !is_asked_again {
                earlier.push(format!(
                    "<earlier-request>\n{}\n</earlier-request>",
                    turn.text
                ));
            }
        }
        for reply in replies {
            earlier.push(format!("<your-reply>\n{reply}\n</your-reply>"));
        }
        if earlier.is_empty() {
            return self.clone();
        }
        let earlier = earlier.join("\n\n");
        Self {
            text: format!("{RECAP_OPENING}\n\n{earlier}\n\nNow:\n\n{}", self.text),
            ..self.clone()
        }
    }

    /// The text as sent. It never starts with a character that some CLI takes for a command.
    pub(crate) fn message(&self) -> String {
        let mut parts: Vec<&str> = Vec::new();
        if self.text.trim_start().starts_with(['/', '!', '$', '@']) {
            parts.push("The request:");
        }
        if self.text.is_empty() {
            parts.push("Carry out your instructions.");
        } else {
            parts.push(&self.text);
        }
        if self.hosted {
            parts.push(STATUS_REQUEST);
        }
        paragraphs(&parts)
    }
}

/// Joins the parts that are not empty.
pub fn paragraphs(parts: &[&str]) -> String {
    let mut parts = parts.to_vec();
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recap_leaves_out_what_is_asked_again() {
        let first = Turn::default().with_message("Make tea");
        let second = Turn::default().with_message("Pour it");
        assert_eq!(first.with_recap(&[&first], &[]), first);

        let recap = second.with_recap(&[&first, &second], &["Made.".to_owned()]);
        let expected = [
            RECAP_OPENING,
            "<earlier-request>\nMake tea\n</earlier-request>",
            "<your-reply>\nMade.\n</your-reply>",
            "Now:\n\nPour it",
        ];
        assert_eq!(recap.text, expected.join("\n\n"));
    }
}
