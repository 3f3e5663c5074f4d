//! A file of tasks, whatever its format, before they are put in order.

use std::ops::Range;

use goalpost_model::{Phrase, Problem, phrase, plan::Split};

#[derive(Default)]
pub struct Document {
    pub title: Option<String>,
    pub entries: Vec<Entry>,
    pub context: String,
    pub checks: Vec<String>,
    pub left_out: Vec<Phrase>,
    pub order: Order,
    /// Whether it has the form that one of the planning tools writes.
    pub is_plan: bool,
    /// Whether its items may well be the details of one goal.
    pub is_one_goal: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    /// Each task needs the one before it, unless it says otherwise.
    #[default]
    Written,
    /// A task needs only what it names.
    Stated,
}

#[derive(Clone, Default)]
pub struct Entry {
    /// As it is written.
    pub id: Option<String>,
    /// Those of the items that it is a part of.
    pub group_ids: Vec<String>,
    /// The number that a numbered list gives it.
    pub number: Option<String>,
    pub title: String,
    pub text: String,
    pub section: String,
    pub line: usize,
    pub state: State,
    pub checks: Vec<String>,
    /// All that it needs. It takes the place of the written order.
    pub after: Option<Vec<Need>>,
    /// What it needs besides the written order.
    pub depends_on: Vec<Need>,
    /// Whether it may run beside its neighbours.
    pub is_parallel: bool,
    pub tick: Tick,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Open,
    Ticked,
    /// Optional, cancelled or deferred.
    Unwanted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub first: String,
    /// Of a range such as `T3-T7`.
    pub last: Option<String>,
    pub line: usize,
}

/// Where the file says that an entry is finished.
#[derive(Clone, Default)]
pub enum Tick {
    #[default]
    Nowhere,
    /// Lines are counted from 0.
    Lines {
        own: Vec<usize>,
        /// Each is ticked once all its parts are.
        groups: Vec<usize>,
    },
    /// Bytes, each with what takes their place.
    Values(Vec<(Range<usize>, &'static str)>),
}

impl Document {
    pub fn suggested_split(&self) -> Split {
        let has_needs = |entry: &Entry| entry.after.is_some() || !entry.depends_on.is_empty();
        let names_command = |entry: &Entry| {
            super::command_in(&entry.title).is_some_and(|(word, _)| word.contains(':'))
        };
        if self.is_one_goal || (self.entries.len() < 2 && !self.entries.iter().any(names_command)) {
            Split::One
        } else if self.is_plan || self.entries.len() == 1 || self.entries.iter().any(has_needs) {
            Split::Plan
        } else {
            Split::Runs
        }
    }

    /// Only a plan has a title, and tells each task of its heading.
    pub fn name_unused_headings(&mut self) {
        let open = self
            .entries
            .iter()
            .filter(|entry| entry.state == State::Open);
        let mut headings: Vec<&str> = self.title.iter().map(String::as_str).collect();
        headings.extend(open.map(|entry| entry.section.as_str()));
        headings.dedup();
        headings.retain(|heading| !heading.is_empty() && !self.context.contains(heading));
        if !headings.is_empty() {
            let headings = headings.join(" · ");
            self.left_out
                .push(phrase!("The headings: %{headings}", headings));
        }
    }
}

pub fn invalid(message: Phrase, line: usize) -> Problem {
    super::at_line(Problem::bad_input("backlog-invalid", message), line)
}
