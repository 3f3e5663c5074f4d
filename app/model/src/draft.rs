//! A form's answers before the start, as a browser keeps them.

use macro_rules_attribute::apply;

use crate::{
    limit_text::{Limit, TypedLimits},
    message::Attachment,
    scope::{Mark, tidy_path},
    submission::Submission,
};

#[apply(wire)]
#[derive(Default)]
pub struct Draft {
    /// Without its limits and attachments, which stand beside it.
    pub answers: Submission,
    #[cfg_attr(feature = "schema", schema(value_type = Vec<String>))]
    pub limits: TypedLimits,
    pub attachments: Vec<Attachment>,
    /// Otherwise the project is one that Goalpost remembers, and goes when it is forgotten.
    pub is_project_typed: bool,
    /// Otherwise the split is the one that the text suggests.
    #[serde(default)]
    pub is_split_chosen: bool,
    /// The schedule that these answers are to be saved in.
    #[serde(default)]
    pub schedule: Option<ScheduleTimes>,
    marks_elsewhere: Vec<ProjectMarks>,
    /// Whether the checks and agents were chosen before any project was, and so go along to the next.
    #[serde(default)]
    are_choices_unplaced: bool,
}

#[apply(wire)]
pub struct ScheduleTimes {
    pub name: String,
    pub cron: String,
    pub time_zone: String,
}

/// The answers for a project that the user has left, in case they come back to it.
#[apply(wire)]
struct ProjectMarks {
    paths: Vec<String>,
    marks: Vec<Mark>,
    #[serde(default)]
    choices: Submission,
}

impl From<Submission> for Draft {
    fn from(mut answers: Submission) -> Self {
        let limits = std::mem::take(&mut answers.limits);
        answers.attachments.clear();
        Self {
            limits: Limit::ALL.map(|limit| limit.text_in(limits)),
            is_project_typed: !answers.project.is_empty(),
            answers,
            ..Self::default()
        }
    }
}

impl Draft {
    pub fn from_query(preset: &str, query: &str) -> Self {
        let pairs = || form_urlencoded::parse(query.as_bytes());
        let mut draft = Self {
            is_project_typed: pairs().any(|(name, _)| name == "project"),
            ..Submission::from_query(preset, query).into()
        };
        // A limit that is no number stays in its box, which then says what is wrong.
        for (limit, typed) in Limit::ALL.into_iter().zip(&mut draft.limits) {
            if let Some((_, value)) =
                pairs().find(|(name, _)| typed.is_empty() && name == limit.name())
            {
                let is_seconds = limit.name().ends_with("Seconds") && value.parse::<f64>().is_ok();
                *typed = if is_seconds {
                    format!("{value}s")
                } else {
                    value.into_owned()
                };
            }
        }
        draft
    }

    /// Marks, checks and agents belong to their project. `real_path` is that of the present one, or empty if unknown.
    pub fn move_to_project(&mut self, path: String, real_path: &str) {
        self.are_choices_unplaced |= self.answers.project.trim().is_empty();
        let mut left = ProjectMarks {
            paths: Vec::new(),
            marks: std::mem::take(&mut self.answers.repositories),
            choices: Submission::default(),
        };
        if !self.are_choices_unplaced {
            swap_choices(&mut self.answers, &mut left.choices);
        }
        if !left.marks.is_empty() || left.choices != Submission::default() {
            left.paths.push(tidy_path(self.answers.project.trim()));
            left.paths
                .extend((!real_path.is_empty()).then(|| real_path.to_owned()));
            self.marks_elsewhere.push(left);
        }
        self.recall_answers(&tidy_path(path.trim()));
        self.answers.project = path;
    }

    /// Brings back what was answered under this path, unless there are newer answers.
    pub fn recall_answers(&mut self, path: &str) {
        let is_its = |left: &ProjectMarks| left.paths.iter().any(|own| own == path);
        let Some(place) = self.marks_elsewhere.iter().rposition(is_its) else {
            return;
        };
        let mut left = self.marks_elsewhere.remove(place);
        if self.answers.repositories.is_empty() {
            self.answers.repositories = left.marks;
        }
        if self.choices() == Submission::default() {
            swap_choices(&mut self.answers, &mut left.choices);
            self.are_choices_unplaced = false;
        }
    }

    /// The answers that would override a project's `goalpost.toml`.
    pub fn choices(&self) -> Submission {
        let mut choices = Submission::default();
        swap_choices(&mut self.answers.clone(), &mut choices);
        choices
    }

    /// From now on they are those of the present project.
    pub fn place_choices(&mut self) {
        self.are_choices_unplaced = false;
    }

    /// Lays what was typed into a fresh form over this draft.
    pub fn take_in(&mut self, typed: Self) {
        let new = typed.answers;
        if typed.is_project_typed {
            self.is_project_typed = true;
            self.move_to_project(new.project, "");
        }
        let own = &mut self.answers;
        own.values.extend(new.values);
        own.agent = new.agent.or(own.agent.take());
        own.done_when = new.done_when.or(own.done_when.take());
        own.workspace = new.workspace.or(own.workspace);
        if !new.commands.is_empty() {
            own.commands = new.commands;
        }
        if !new.repositories.is_empty() {
            self.answers.repositories = new.repositories;
        }
        for (own, new) in self.limits.iter_mut().zip(typed.limits) {
            if !new.is_empty() {
                *own = new;
            }
        }
    }
}

fn swap_choices(one: &mut Submission, other: &mut Submission) {
    use std::mem::swap;
    swap(&mut one.done_when, &mut other.done_when);
    swap(&mut one.checks, &mut other.checks);
    swap(&mut one.proof, &mut other.proof);
    swap(&mut one.allow_old_failures, &mut other.allow_old_failures);
    swap(&mut one.protect, &mut other.protect);
    swap(&mut one.agent, &mut other.agent);
    swap(&mut one.model, &mut other.model);
    swap(&mut one.effort, &mut other.effort);
    swap(&mut one.reviewer, &mut other.reviewer);
    swap(&mut one.fallbacks, &mut other.fallbacks);
    swap(&mut one.workspace, &mut other.workspace);
    swap(&mut one.reach, &mut other.reach);
    swap(&mut one.after, &mut other.after);
    swap(&mut one.minimize, &mut other.minimize);
    swap(&mut one.maximize, &mut other.maximize);
    swap(&mut one.target, &mut other.target);
}

/// For a text that ends or starts with `/word`: that word, and the text without it.
pub fn split_command_search(text: &str) -> Option<(&str, &str)> {
    let (before, last) = text.rsplit_once(char::is_whitespace).unwrap_or(("", text));
    let (first, after) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    [(last, before), (first, after)]
        .into_iter()
        .find_map(|(word, rest)| {
            let search = word.strip_prefix('/')?;
            // With a second slash, it is a path.
            (!search.contains('/')).then_some((search, rest.trim()))
        })
}

/// The text with the word that was searched for made into a task, which is the command `name`.
pub fn with_command_as_task(text: &str, name: &str) -> String {
    let Some((search, rest)) = split_command_search(text) else {
        return text.to_owned();
    };
    let Some(before) = text.strip_suffix(&format!("/{search}")) else {
        return format!("- /{name} {rest}");
    };
    let (above, line) = before.split_at(before.rfind('\n').map_or(0, |end| end + 1));
    let words = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.)[] ".contains(c));
    let marker = match &line[..line.len() - words.len()] {
        "" if above.contains("- [") => "- [ ] ",
        "" => "- ",
        marker => marker,
    };
    format!("{above}{marker}/{name} {words}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_becomes_the_start_of_a_task() {
        for (typed, text) in [
            ("/pol", "- /ui:polish "),
            ("/pol the cart", "- /ui:polish the cart"),
            (
                "1. Add it\n2. the cart /pol",
                "1. Add it\n2. /ui:polish the cart ",
            ),
            ("- [ ] Add it\n/", "- [ ] Add it\n- [ ] /ui:polish "),
        ] {
            assert_eq!(with_command_as_task(typed, "ui:polish"), text);
        }
    }

    #[test]
    fn marks_stay_with_their_project_however_its_path_is_retyped() {
        let marked = Draft::from_query("goal", "project=~/shop&read=repos/api/");
        assert_eq!(marked.answers.repositories[0].path, "repos/api");
        let ways: [&[&str]; 4] = [
            &["~/shop"],
            &["~/shop/"],
            &["~/sho", "", "~/blog", "~/shop"],
            &["/home/me/shop"],
        ];
        for paths in ways {
            let mut draft = marked.clone();
            for path in paths {
                draft.move_to_project((*path).to_owned(), "/home/me/shop");
                assert_eq!(
                    draft.answers.repositories.is_empty(),
                    !path.contains("shop")
                );
            }
            assert_eq!(draft.answers.repositories, marked.answers.repositories);
        }
    }

    #[test]
    fn an_emptied_project_survives_a_link() {
        let link = Submission::default().link();
        assert!(Draft::from_query("goal", link.split_once('?').unwrap().1).is_project_typed);
        assert!(!Draft::from_query("goal", "title=project").is_project_typed);
    }

    #[test]
    fn a_slash_word_is_a_search_and_a_path_is_not() {
        let cases = [
            ("/", Some(("", ""))),
            ("Tidy the header /pol", Some(("pol", "Tidy the header"))),
            ("/polish the header", Some(("polish", "the header"))),
            ("Fix /api/runs", None),
            ("Fix /api and/or this", None),
        ];
        for (text, expected) in cases {
            assert_eq!(split_command_search(text), expected, "{text}");
        }
    }
}
