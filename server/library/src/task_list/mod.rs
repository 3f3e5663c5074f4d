//! Reads tasks as people and their tools write them, for a plan, a backlog and the composer.
//!
//! `markdown` and `json` give the entries of a file, `wording` what the text of one says, and
//! `order` which needs which. `ticks` marks finished tasks in the file.

mod cues;
mod document;
mod json;
mod lines;
mod markdown;
mod order;
mod shape;
#[cfg(test)]
mod tests;
mod ticks;
mod wording;

use goalpost_model::{
    Locale, Phrase, Problem,
    backlog::Backlog,
    phrase,
    plan::{ListedTask, Split, TaskList},
};
use goalpost_support::{Result, text};

use self::document::{Document, Order, State};
pub use self::{
    ticks::{with_ticks, without_ticks},
    wording::{checks_in, command_in},
};

pub const MOST_TASKS: usize = 200;

const CONTEXT_OPENING: &str = "This text came with the goal, and with others like it. \
    Follow its rules, but do no other work that it names.";

/// Without a `split`, it takes the one that the text suggests.
pub fn read(text: &str, split: Option<Split>, locale: Locale) -> Result<TaskList> {
    let text = tidy(text);
    let document = parse(&text)?;
    let split = split.unwrap_or_else(|| document.suggested_split());
    if split == Split::One && document.entries.is_empty() {
        return Ok(TaskList::default());
    }
    list_of(document, split, locale)
}

/// For a user who has asked for a plan or for runs. A text that reads as one goal stays whole.
pub fn read_unless_one_goal(text: &str, split: Split, locale: Locale) -> Result<TaskList> {
    let text = tidy(text);
    let document = parse(&text)?;
    if !document.is_one_goal {
        return list_of(document, split, locale);
    }
    let text = text.trim().trim_start_matches(['#', ' ']);
    let task = ListedTask {
        id: "T1".to_owned(),
        title: wording::title_of(text, None),
        checks: checks_in(text),
        text: text.to_owned(),
        line: 1,
        ..ListedTask::default()
    };
    Ok(TaskList {
        split: Split::One,
        tasks: vec![task],
        ..TaskList::default()
    })
}

/// Each goal has all that its agent is to know.
pub fn backlog_of(list: &TaskList) -> Backlog {
    let with_context = |task: &ListedTask| match list.context.as_str() {
        "" => task.text.clone(),
        context => format!("{}\n\n{CONTEXT_OPENING}\n\n{context}", task.text),
    };
    Backlog {
        goals: list.tasks.iter().map(with_context).collect(),
        ticked: list.ticked,
        left_out: list.left_out.clone(),
    }
}

pub fn ensure_fitting_count(count: usize) -> Result<()> {
    if count == 0 {
        return Err(empty(phrase!("The list has no items.")));
    }
    if count > MOST_TASKS {
        let message = phrase!(
            "The list has %{count} goals, which is over the limit of %{most}.",
            count,
            most = MOST_TASKS
        );
        return Err(Problem::too_large(message).hint(phrase!("Hand it over in parts.")));
    }
    Ok(())
}

/// That of one task, whose text may start with its id.
pub fn title_in(text: &str) -> String {
    wording::title_of(text, wording::id_in(text))
}

/// The same problem, with the place in the list that has caused it.
pub fn at_line(mut problem: Problem, line: usize) -> Problem {
    problem.message = phrase!("Line %{line}: %{fault}", line).with("fault", problem.message);
    problem
}

fn tidy(text: &str) -> String {
    text::printable(&text::decode(text.as_bytes()).unwrap_or_default())
}

fn parse(text: &str) -> Result<Document> {
    let fenced = text
        .trim()
        .strip_prefix("```json")
        .and_then(|rest| rest.strip_suffix("```"));
    if fenced.is_some_and(|inner| !inner.contains("```")) {
        let message = phrase!("This JSON stands in a code fence.");
        return Err(
            document::invalid(message, 1).hint(phrase!("Take the first and the last line out."))
        );
    }
    if json::is_json(text) {
        json::read(text)
    } else {
        markdown::read(text)
    }
}

fn list_of(mut document: Document, split: Split, locale: Locale) -> Result<TaskList> {
    ensure_open_tasks(&document)?;
    let ids = order::ids_of(&document.entries);
    let order = match split {
        Split::Plan => document.order,
        Split::One | Split::Runs => Order::Stated,
    };
    if split == Split::Plan {
        order::ensure_distinct(&document.entries)?;
    }
    let needs = match split {
        Split::One => vec![Vec::new(); ids.len()],
        Split::Runs | Split::Plan => order::needs_of(&document.entries, &ids, order)?,
    };
    if split != Split::Plan {
        document.name_unused_headings();
    }

    let mut list = TaskList {
        split,
        title: document.title,
        checks: document.checks,
        context: document.context,
        ..TaskList::default()
    };
    for (place, entry) in document.entries.into_iter().enumerate() {
        match entry.state {
            State::Ticked => list.ticked += 1,
            State::Unwanted => {}
            State::Open => list.tasks.push(ListedTask {
                id: ids[place].clone(),
                after: needs[place].iter().map(|need| ids[*need].clone()).collect(),
                title: entry.title,
                checks: entry.checks,
                text: entry.text,
                section: entry.section,
                line: entry.line,
                command: None,
            }),
        }
    }
    list.left_out = (document.left_out.iter().map(|what| what.text(locale))).collect();
    Ok(list)
}

fn ensure_open_tasks(document: &Document) -> Result<()> {
    let entries = &document.entries;
    let open: Vec<_> = (entries.iter().filter(|entry| entry.state == State::Open)).collect();
    if let Some(last) = entries.last().filter(|_| open.is_empty()) {
        let message = if entries.iter().all(|entry| entry.state == State::Ticked) {
            phrase!(
                "Every item of the list is ticked, up to the last on line %{line}.",
                line = last.line
            )
        } else {
            phrase!(
                "Every item of the list is ticked or optional, up to the last on line %{line}.",
                line = last.line
            )
        };
        return Err(empty(message).at("text"));
    }
    ensure_fitting_count(open.len()).map_err(|problem| match open.get(MOST_TASKS) {
        Some(first_too_many) => at_line(problem, first_too_many.line),
        None => problem,
    })
}

fn empty(message: Phrase) -> Problem {
    Problem::bad_input("backlog-empty", message).hint(phrase!(
        "Start each goal on a line of its own, with “- ” or a number."
    ))
}
