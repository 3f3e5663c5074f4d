//! Translates a rendered step into what one CLI really understands.

use goalpost_model::{
    prelude::{self, split_slash_word},
    prompt::Delivered,
};

pub use crate::{
    boundary_notes::{BOUNDARY_BRIEFING, after_refusals},
    judgement::{
        Briefing, ReviewRequest, after_changed_judge, after_doubts, after_ignored_sources,
        after_old_failures, after_refusal, doubts_as_text, request_for_choice, work_was_put_back,
    },
    measuring::{after_measuring, briefing_on_number},
    planning::{
        PlanBriefing, PlanPaper, PlanTask, RESOLVE_MARKERS, TaskReport, check_withdrawn,
        request_for_draft, task_breaks_plan,
    },
    takeover::Takeover,
    turn::{Picture, Skill, Turn, WORK_WAS_UNDONE, project_was_synced, with_attachments},
    verdict::{Verdict, without_status_line},
};
use crate::{protocol::Protocol, turn::paragraphs};

const CONDITION_IN_BODY: &str = "The goal stated in the user's message is fully met.";
/// A goal this long is not said twice.
const LONG_GOAL_BYTES: usize = 2000;

/// One step, as rendered.
pub struct Step<'a> {
    pub prelude: &'a str,
    pub is_goal: bool,
    pub skill: Option<Skill>,
    /// Whether the skill lies where this agent looks for skills. If not, its text is sent along.
    pub agent_has_skill: bool,
    /// The user and system prompts, which only the first step has.
    pub body: &'a str,
    pub system: &'a str,
}

pub fn deliver(protocol: Protocol, step: Step) -> Turn {
    let words = words_of(&step);
    let loads_skill = protocol.loads_skills() && step.agent_has_skill;
    let introduction = match &step.skill {
        Some(skill) if loads_skill => format!("Use the skill “{}” for this request.", skill.name),
        Some(skill) => inlined(skill),
        None => String::new(),
    };
    let request = if step.is_goal {
        goal_line(words, step.body)
    } else {
        words.to_owned()
    };
    let system = if protocol.takes_system_prompt() {
        ""
    } else {
        step.system
    };
    // A CLI takes a goal or a skill in its own form, but not both at once.
    let goal = match protocol.goal_characters() {
        Some(most) if step.is_goal && step.skill.is_none() => Some(condition(words, most)),
        _ => None,
    };
    Turn {
        text: paragraphs(&[&introduction, &request, step.body, system]),
        skill: if loads_skill { step.skill } else { None },
        hosted: step.is_goal && goal.is_none(),
        goal,
        pictures: Vec::new(),
    }
}

// This stands here because protocols build on `Turn`, whose own file therefore cannot know them.
impl Turn {
    /// What would be sent, for a preview.
    pub fn describe(&self, protocol: Protocol, command: Option<String>, system: &str) -> Delivered {
        let sends_system_apart = protocol.takes_system_prompt() && !system.is_empty();
        Delivered {
            command,
            messages: protocol.messages(self),
            system: sends_system_apart.then(|| system.to_owned()),
            goal: self.goal.clone(),
        }
    }
}

/// The prelude without the slash words that name its skill and its goal.
fn words_of<'a>(step: &Step<'a>) -> &'a str {
    let mut words = step.prelude;
    if let Some(skill) = &step.skill {
        words = without_slash_word(words, &skill.name);
    }
    if step.is_goal {
        words = without_slash_word(words, "goal");
    }
    words
}

fn without_slash_word<'a>(text: &'a str, word: &str) -> &'a str {
    match split_slash_word(text) {
        Some((first, rest)) if first == word => rest,
        _ => text,
    }
}

fn inlined(skill: &Skill) -> String {
    let Skill { name, folder, body } = skill;
    format!(
        "Use the skill “{name}” for the request that follows it. Its files are in {folder}\n\n\
         <skill>\n{body}\n</skill>"
    )
}

fn goal_line(goal: &str, body: &str) -> String {
    let body_says_it = goal.len() > LONG_GOAL_BYTES && prelude::route(body, None).contains(goal);
    if goal.is_empty() || body_says_it {
        return "Goal: do what is described below.".to_owned();
    }
    format!("Goal: {goal}")
}

/// The goal itself where it fits and holds nothing that a CLI would expand, else a pointer to it.
fn condition(goal: &str, most_characters: usize) -> String {
    // The prefix keeps a goal such as "clear" from being read as a subcommand.
    let condition = format!("Achieve this: {goal}");
    let would_be_expanded = goal.contains(['@', '$']) || goal.contains("!`");
    let is_too_long = condition.encode_utf16().count() > most_characters;
    if goal.is_empty() || would_be_expanded || is_too_long {
        return CONDITION_IN_BODY.to_owned();
    }
    condition
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::turn::STATUS_REQUEST;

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
            agent_has_skill: true,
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
    fn a_skill_that_the_agent_lacks_is_inlined_on_every_protocol() {
        for protocol in [
            Protocol::Claude,
            Protocol::Codex,
            Protocol::Acp,
            Protocol::Pi,
            Protocol::Plain,
        ] {
            let step = Step {
                agent_has_skill: false,
                ..step("/survey tea", false, Some("survey"))
            };
            let messages = sent(protocol, step);
            assert_eq!(messages.len(), 1, "{protocol:?}");
            assert!(messages[0].contains("<skill>\nCount herons.\n</skill>"));
        }
    }
}
