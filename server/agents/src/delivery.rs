//! Translates a rendered step into what one CLI really understands, and words Goalpost's own messages.

use goalpost_model::{
    prelude::{self, split_slash_word},
    prompt::Delivered,
};
use serde::{Deserialize, Serialize};

use crate::protocol::Protocol;

/// Its last line is prose, so that an echo of the prompt claims nothing.
const STATUS_REQUEST: &str = "End your final message with exactly one of these lines: `GOAL_STATUS: met` when the \
    goal is fully met, `GOAL_STATUS: continue` when work remains, or `GOAL_STATUS: blocked` when you cannot go on.";
pub const WORK_WAS_UNDONE: &str =
    "The user has undone your earlier changes, so the files are as they were before.";
const CONDITION_IN_BODY: &str = "The goal stated in the user's message is fully met.";
/// A goal this long is not said twice.
const LONG_GOAL_BYTES: usize = 2000;

/// An installed skill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skill {
    pub name: String,
    pub folder: String,
    /// Its `SKILL.md`, without the front matter.
    pub body: String,
}

/// One step, as rendered.
pub struct Step<'a> {
    pub prelude: &'a str,
    pub is_goal: bool,
    pub skill: Option<Skill>,
    /// The user and system prompts, which only the first step has.
    pub body: &'a str,
    pub system: &'a str,
}

/// What starts one round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub text: String,
    /// A skill for the CLI to load itself.
    pub skill: Option<Skill>,
    /// A condition for the CLI's own goal loop.
    pub goal: Option<String>,
    /// Whether the agent is asked for a status line, and sent on until it says met or blocked.
    pub hosted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Met,
    Continue,
    Blocked,
}

impl Verdict {
    /// Reads the last line of the agent's final message.
    pub fn of_reply(reply: &str) -> Self {
        let line = reply.trim_end().lines().next_back().unwrap_or_default();
        let line = line
            .replace(['*', '`'], "")
            .replace('：', ":")
            .to_lowercase();
        match line
            .trim()
            .strip_prefix("goal_status:")
            .map(|word| word.trim().trim_end_matches(['.', '。']))
        {
            Some("met") => Self::Met,
            Some("blocked") => Self::Blocked,
            _ => Self::Continue,
        }
    }
}

pub fn deliver(protocol: Protocol, step: Step) -> Turn {
    let mut words = step.prelude;
    for word in step
        .skill
        .iter()
        .map(|skill| skill.name.as_str())
        .chain(step.is_goal.then_some("goal"))
    {
        words = split_slash_word(words)
            .filter(|(first, _)| *first == word)
            .map_or(words, |(_, rest)| rest);
    }
    let request = match (step.is_goal, words) {
        (true, "") => "Goal: do what is described below.".to_owned(),
        (true, _)
            if words.len() > LONG_GOAL_BYTES && prelude::route(step.body, None).contains(words) =>
        {
            "Goal: do what is described below.".to_owned()
        }
        (true, _) => format!("Goal: {words}"),
        (false, _) => words.to_owned(),
    };
    let goal = protocol
        .goal_characters()
        .filter(|_| step.is_goal && step.skill.is_none())
        .map(|most| condition(words, most));
    let is_native = protocol.loads_skills();
    let introduction = step.skill.as_ref().map(|Skill { name, folder, body }| {
        if is_native {
            format!("Use the skill “{name}” for this request.")
        } else {
            format!("Use the skill “{name}” for the request that follows it. Its files are in {folder}\n\n<skill>\n{body}\n</skill>")
        }
    });
    let system = if protocol.takes_system_prompt() {
        ""
    } else {
        step.system
    };
    let text = paragraphs(&[
        introduction.as_deref().unwrap_or_default(),
        &request,
        step.body,
        system,
    ]);
    Turn {
        text,
        skill: step.skill.filter(|_| is_native),
        hosted: step.is_goal && goal.is_none(),
        goal,
    }
}

/// The goal itself where it fits and holds nothing that a CLI would expand, else a pointer to it.
fn condition(goal: &str, most_characters: usize) -> String {
    // The prefix keeps a goal such as "clear" from being read as a subcommand.
    let condition = format!("Achieve this: {goal}");
    let is_safe = !goal.is_empty() && !goal.contains(['@', '$']) && !goal.contains("!`");
    if is_safe && condition.encode_utf16().count() <= most_characters {
        condition
    } else {
        CONDITION_IN_BODY.to_owned()
    }
}

fn paragraphs(parts: &[&str]) -> String {
    parts
        .iter()
        .copied()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
}

impl Turn {
    pub fn is_goal(&self) -> bool {
        self.hosted || self.goal.is_some()
    }

    /// The text as sent. It never starts with a character that some CLI takes for a command.
    pub(crate) fn message(&self) -> String {
        let guard = if self.text.trim_start().starts_with(['/', '!', '$', '@']) {
            "The request:"
        } else {
            ""
        };
        let text = if self.text.is_empty() {
            "Carry out your instructions."
        } else {
            &self.text
        };
        paragraphs(&[guard, text, if self.hosted { STATUS_REQUEST } else { "" }])
    }

    pub fn describe(&self, protocol: Protocol, command: Option<String>, system: &str) -> Delivered {
        let system =
            (protocol.takes_system_prompt() && !system.is_empty()).then(|| system.to_owned());
        Delivered {
            command,
            messages: protocol.messages(self),
            system,
            goal: self.goal.clone(),
        }
    }

    pub fn carry_on(hosted: bool) -> Self {
        let text = "Carry on with the task from where it stands. Nobody will answer questions, so state what you assume.";
        Self {
            text: text.to_owned(),
            hosted,
            ..Self::default()
        }
    }

    pub fn after_failed_check(command: &str, output: &str, hosted: bool) -> Self {
        let text = format!(
            "The work is not done: this check must pass, and it failed.\n\n<check>\n{command}\n</check>\n\n\
             The end of its output:\n\n<output>\n{output}\n</output>\n\nFix the cause. Do not weaken the check."
        );
        Self {
            text,
            hosted,
            ..Self::default()
        }
    }

    pub fn with_message(self, message: &str) -> Self {
        Self {
            text: paragraphs(&[&self.text, message]),
            ..self
        }
    }

    /// For an agent that has lost the conversation: what it was asked and what it last said come first.
    pub fn with_recap(&self, asked: &[&Self], replies: &[String]) -> Self {
        let asked: Vec<&&Self> = asked
            .iter()
            .filter(|turn| !self.text.starts_with(&turn.text))
            .collect();
        if asked.is_empty() && replies.is_empty() {
            return self.clone();
        }
        let mut parts = vec![
            "You are continuing earlier work. Here is what you were asked, and what you replied."
                .to_owned(),
        ];
        parts.extend(
            asked
                .iter()
                .map(|turn| format!("<earlier-request>\n{}\n</earlier-request>", turn.text)),
        );
        parts.extend(
            replies
                .iter()
                .map(|reply| format!("<your-reply>\n{reply}\n</your-reply>")),
        );
        parts.push(format!("Now:\n\n{}", self.text));
        Self {
            text: parts.join("\n\n"),
            ..self.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step<'a>(prelude: &'a str, is_goal: bool, skill: Option<&str>) -> Step<'a> {
        let skill = skill.map(|name| Skill {
            name: name.into(),
            folder: "/s".into(),
            body: "Count herons.".into(),
        });
        Step {
            prelude,
            is_goal,
            skill,
            body: "Body",
            system: "System",
        }
    }

    fn sent(protocol: Protocol, step: Step) -> Vec<String> {
        protocol.messages(&deliver(protocol, step))
    }

    #[test]
    fn a_goal_is_native_or_prose() {
        assert_eq!(
            sent(Protocol::Claude, step("/goal clear", true, None)),
            ["Goal: clear\n\nBody", "/goal Achieve this: clear"]
        );
        assert_eq!(
            sent(Protocol::Acp, step("/goal tea", true, None)),
            [format!("Goal: tea\n\nBody\n\nSystem\n\n{STATUS_REQUEST}")]
        );
    }

    #[test]
    fn a_goal_that_is_too_long_or_would_be_expanded_is_pointed_to() {
        for goal in ["x".repeat(4000), "🎯".repeat(2000), "read @secrets".into()] {
            let turn = deliver(Protocol::Codex, step(&format!("/goal {goal}"), true, None));
            assert_eq!(turn.goal.as_deref(), Some(CONDITION_IN_BODY));
            assert!(turn.text.contains(&goal));
        }
    }

    #[test]
    fn a_goal_with_a_skill_gets_the_skill_and_the_hosted_loop() {
        let turn = deliver(
            Protocol::Claude,
            step("/survey /goal tea", true, Some("survey")),
        );
        assert!(turn.hosted && turn.goal.is_none() && turn.text.contains("Goal: tea"));
        assert_eq!(Protocol::Claude.messages(&turn)[1], "/survey");
    }

    #[test]
    fn other_agents_get_the_skill_inlined_and_no_leading_slash() {
        let inlined = &sent(Protocol::Pi, step("/survey tea", false, Some("survey")))[0];
        assert!(
            inlined.ends_with("/s\n\n<skill>\nCount herons.\n</skill>\n\ntea\n\nBody"),
            "{inlined}"
        );
        assert_eq!(
            sent(Protocol::Pi, step("/quit now", false, None)),
            ["The request:\n\n/quit now\n\nBody"]
        );
    }

    #[test]
    fn only_a_whole_last_line_is_a_verdict() {
        for met in [
            "GOAL_STATUS: met",
            "Done.\r\n**GOAL_STATUS: met**\r\n\n",
            "`goal_status: Met`",
            "GOAL_STATUS：met。",
        ] {
            assert_eq!(Verdict::of_reply(met), Verdict::Met, "{met}");
        }
        for not in [
            "",
            "I say GOAL_STATUS: met",
            "GOAL_STATUS: met\nor not",
            "GOAL_STATUS: met soon",
            STATUS_REQUEST,
        ] {
            assert_eq!(Verdict::of_reply(not), Verdict::Continue, "{not}");
        }
    }
}
