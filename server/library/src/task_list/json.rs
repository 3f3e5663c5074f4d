//! The entries of ralph's `prd.json` and of Task Master's `tasks.json`.

use std::ops::Range;

use goalpost_model::phrase;
use goalpost_support::Result;
use jsonc_parser::{
    CollectOptions, ParseOptions,
    ast::{Array, Object, Value},
    common::Ranged,
};

use super::{
    document::{Document, Entry, Need, Order, State, Tick, invalid},
    wording::{checks_in, title_of},
};

const STORIES: &str = "userStories";
const TASKS: &str = "tasks";
const USUAL_TAG: &str = "master";
const NEEDS: [&str; 2] = ["dependencies", "dependsOn"];
const FLAGS: [&str; 3] = ["passes", "done", "completed"];
/// The fields that say nothing of what is to be done. An agent gets all the others.
const BOOKKEEPING: [&str; 13] = [
    "id",
    "done",
    "completed",
    "title",
    "status",
    "passes",
    "priority",
    "dependencies",
    "dependsOn",
    "metadata",
    "updatedAt",
    "parentId",
    "parentTaskId",
];

pub fn is_json(text: &str) -> bool {
    let lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("//"));
    let start: String = lines
        .flat_map(str::chars)
        .filter(|c| !c.is_whitespace())
        .take(20)
        .collect();
    // Without its first brace, it is refused as JSON and not as an empty list.
    ["{", "[{", "\"tasks\":", "\"userStories\":"]
        .iter()
        .any(|mark| start.starts_with(mark))
}

pub fn read(text: &str) -> Result<Document> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(
        |error| {
            let message = phrase!("This is not valid JSON: %{error}", error = error.kind());
            invalid(message, error.line_display())
        },
    )?;
    let source = Source::of(text);
    match &parsed.value {
        Some(Value::Array(tasks)) => source.document(tasks, None),
        Some(Value::Object(root)) => match root.get_array(STORIES).or(root.get_array(TASKS)) {
            Some(tasks) => source.document(tasks, Some(root)),
            None => source.tagged(root),
        },
        _ => Ok(Document::default()),
    }
}

struct Source {
    /// Where each line starts.
    line_starts: Vec<usize>,
}

impl Source {
    fn of(text: &str) -> Self {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        Self {
            line_starts: [0].into_iter().chain(later).collect(),
        }
    }

    fn line_of(&self, node: &impl Ranged) -> usize {
        self.line_starts
            .partition_point(|start| *start <= node.start())
    }

    /// Each of Task Master's tags is a plan of its own. The first with open tasks is taken, `master` before all.
    fn tagged(&self, root: &Object) -> Result<Document> {
        let mut tags = Vec::new();
        for tag in &root.properties {
            let inner = tag
                .value
                .as_object()
                .and_then(|inner| inner.get_array(TASKS));
            if let Some(tasks) = inner.or(tag.value.as_array()) {
                tags.push((tag.name.as_str(), self.document(tasks, None)?));
            }
        }
        let has_open = |document: &Document| {
            document
                .entries
                .iter()
                .any(|entry| entry.state == State::Open)
        };
        tags.sort_by_key(|(name, document)| (!has_open(document), *name != USUAL_TAG));
        let mut tags = tags.into_iter();
        let Some((_, mut document)) = tags.next() else {
            let message = phrase!("This JSON has neither `userStories` nor `tasks`.");
            return Err(invalid(message, self.line_of(root)));
        };
        for (name, _) in tags.filter(|(_, other)| has_open(other)) {
            document
                .left_out
                .push(phrase!("The tasks under the tag “%{name}”", name));
        }
        Ok(document)
    }

    fn document(&self, tasks: &Array, root: Option<&Object>) -> Result<Document> {
        let mut objects = Vec::new();
        for task in &tasks.elements {
            let fault = || {
                invalid(
                    phrase!("A task must be an object with a title."),
                    self.line_of(task),
                )
            };
            objects.push(
                task.as_object()
                    .filter(|task| title_in(task).is_some())
                    .ok_or_else(fault)?,
            );
        }
        // Ralph takes the lowest number first. Task Master's priorities are words.
        objects.sort_by_key(|task| {
            task.get_number("priority")
                .and_then(|number| number.value.parse::<i64>().ok())
                .unwrap_or(i64::MAX)
        });
        let states_order = objects
            .iter()
            .any(|task| NEEDS.iter().any(|name| task.get_array(name).is_some()));
        let entries: Vec<Entry> = objects.iter().map(|task| self.entry(task)).collect();
        let unwanted = entries
            .iter()
            .filter(|entry| entry.state == State::Unwanted);
        let left_out = unwanted.map(|entry| {
            phrase!(
                "Line %{line}, which is cancelled or deferred: %{title}",
                line = entry.line,
                title = entry.title
            )
        });
        Ok(Document {
            title: root
                .and_then(|root| text_at(root, "description").or(text_at(root, "project")))
                .map(|text| title_of(&text, None)),
            context: root
                .map(|root| described(root, &[STORIES, TASKS, "branchName"]))
                .unwrap_or_default(),
            left_out: left_out.collect(),
            order: if states_order {
                Order::Stated
            } else {
                Order::Written
            },
            is_plan: true,
            entries,
            ..Document::default()
        })
    }

    fn entry(&self, task: &Object) -> Entry {
        let title = title_of(&title_in(task).unwrap_or_default(), None);
        let text = format!("{title}\n\n{}", described(task, &[]))
            .trim_end()
            .to_owned();
        let named = NEEDS
            .iter()
            .filter_map(|name| task.get_array(name))
            .flat_map(|list| &list.elements);
        let needs = named.filter_map(|need| {
            // `12.3` is a subtask, which is done with its task.
            let first = scalar(need)?.split('.').next()?.to_owned();
            Some(Need {
                first,
                last: None,
                line: self.line_of(need),
            })
        });
        let id = text_at(task, "id");
        let subtasks = task
            .get_array("subtasks")
            .into_iter()
            .flat_map(|list| &list.elements);
        let open_subtasks = subtasks
            .filter_map(Value::as_object)
            .filter(|subtask| state_of(subtask) == State::Open);
        Entry {
            depends_on: needs
                .filter(|need| Some(&need.first) != id.as_ref())
                .collect(),
            line: self.line_of(task),
            state: state_of(task),
            checks: checks_in(&text),
            tick: Tick::Values(
                [task]
                    .into_iter()
                    .chain(open_subtasks)
                    .filter_map(tick_of)
                    .collect(),
            ),
            id,
            title,
            text,
            ..Entry::default()
        }
    }
}

fn title_in(task: &Object) -> Option<String> {
    text_at(task, "title").or_else(|| text_at(task, "description"))
}

/// For Task Master, `review` is finished work that awaits one.
fn state_of(task: &Object) -> State {
    match text_at(task, "status").as_deref() {
        _ if FLAGS
            .iter()
            .filter_map(|name| task.get_boolean(name))
            .any(|flag| flag.value) =>
        {
            State::Ticked
        }
        Some("done" | "completed" | "review") => State::Ticked,
        Some("cancelled" | "deferred") => State::Unwanted,
        _ => State::Open,
    }
}

fn tick_of(task: &Object) -> Option<(Range<usize>, &'static str)> {
    let passes = FLAGS
        .iter()
        .find_map(|name| task.get(name))
        .map(|field| (field, "true"));
    let (field, value) = passes.or(task.get("status").map(|field| (field, "\"done\"")))?;
    Some((field.value.start()..field.value.end(), value))
}

fn text_at(object: &Object, name: &str) -> Option<String> {
    scalar(&object.get(name)?.value)
}

/// None for what is empty.
fn scalar(value: &Value) -> Option<String> {
    let text = match value {
        Value::StringLit(text) => goalpost_support::text::printable(text.value.trim()),
        Value::NumberLit(number) => number.value.to_owned(),
        Value::BooleanLit(flag) => flag.value.to_string(),
        _ => return None,
    };
    (!text.is_empty()).then_some(text)
}

/// The fields as paragraphs.
fn described(object: &Object, left_out: &[&str]) -> String {
    let mut paragraphs = Vec::new();
    for field in &object.properties {
        let name = field.name.as_str();
        let is_wanted = !BOOKKEEPING.contains(&name) && !left_out.contains(&name);
        match (name, as_text(&field.value)) {
            (_, text) if text.is_empty() || !is_wanted => {}
            ("description", text) => paragraphs.push(text),
            (_, text) if text.contains('\n') || text.starts_with("- ") => {
                paragraphs.push(format!("{name}:\n{text}"));
            }
            (_, text) => paragraphs.push(format!("{name}: {text}")),
        }
    }
    paragraphs.join("\n\n")
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Array(list) => {
            let items = list
                .elements
                .iter()
                .map(|item| format!("- {}", as_text(item).replace('\n', "\n  ")));
            items.collect::<Vec<_>>().join("\n")
        }
        Value::Object(object) => match (text_at(object, "title"), state_of(object)) {
            (Some(title), State::Open) => format!("{title}\n{}", described(object, &[]))
                .trim_end()
                .to_owned(),
            (Some(title), _) => format!(
                "{title} ({})",
                text_at(object, "status").unwrap_or_default()
            ),
            (None, _) => described(object, &[]),
        },
        _ => scalar(value).unwrap_or_default(),
    }
}
