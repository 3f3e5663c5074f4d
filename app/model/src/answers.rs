//! Checks a submission against its form. The browser and the server both do.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Phrase, Problem, ProblemKind,
    form::{Field, Form, Widget},
    limits, phrase,
    scope::Mark,
    submission::{Submission, Value},
};

const TITLE_FIELD: &str = "title";
const MOST_TITLE_CHARACTERS: usize = 120;

/// A submission's answers in canonical form, with whatever is wrong with them.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// Command ids in catalog order.
    pub commands: Vec<String>,
    /// A value for each field but the project and repository pickers.
    pub values: BTreeMap<String, Value>,
    pub invalid: BTreeMap<String, Phrase>,
    /// Required fields with no answer. A preview can do without them.
    pub missing: BTreeMap<String, Phrase>,
    oversized: bool,
}

impl Answers {
    pub fn read(form: &Form, submission: &Submission) -> Self {
        let mut answers = Self::default();
        let mut given = BTreeMap::new();
        for (name, value) in &submission.values {
            if let Some(field) = form.field(name) {
                given.insert(field.name.as_str(), value);
            } else {
                answers.reject(name, unknown_name(form, name));
            }
        }
        for field in form.fields() {
            let value = given.get(field.name.as_str()).copied();
            if let Err(fault) = answers.read_field(form, field, value, submission) {
                answers.reject(&field.name, fault);
            }
        }
        if form.commands.is_empty()
            && let Some(id) = submission.commands.first()
        {
            let fault = phrase!("This preset has no commands, so “%{id}” is unknown.", id);
            answers.reject("commands", fault);
        }
        for name in submission.limits.unusable() {
            answers.reject(name, crate::limit_text::must_be_positive());
        }
        answers
    }

    fn reject(&mut self, name: &str, fault: Phrase) {
        self.invalid.insert(name.to_owned(), fault);
    }

    fn read_field(
        &mut self,
        form: &Form,
        field: &Field,
        given: Option<&Value>,
        submission: &Submission,
    ) -> Result<(), Phrase> {
        let typed = given.map(Value::items).unwrap_or_default();
        let typed_bytes: usize = typed.iter().map(String::len).sum();
        if typed_bytes > limits::ANSWER_BYTES {
            self.oversized = true;
            return Err(phrase!("This answer is over the limit of 1 MiB."));
        }
        let mut items = tidy(&typed);

        let is_answered = match field.widget {
            Widget::Project | Widget::Repositories if !items.is_empty() => {
                return Err(phrase!(
                    "Give this as the project or its repositories, not as a value."
                ));
            }
            Widget::Project => !submission.project.trim().is_empty(),
            Widget::Repositories => {
                check_marks(field, &submission.repositories)?;
                !submission.repositories.is_empty()
            }
            Widget::Commands => {
                items.extend_from_slice(&submission.commands);
                self.commands = choose_commands(form, field, &items)?;
                let value = Value::List(self.commands.clone());
                self.values.insert(field.name.clone(), value);
                !self.commands.is_empty()
            }
            _ => {
                let value = read_value(field, &items)?;
                self.values.insert(field.name.clone(), value);
                !items.is_empty()
            }
        };
        if field.required && !is_answered {
            let fault = phrase!("An answer to “%{label}” is required.", label = field.label);
            self.missing.insert(field.name.clone(), fault);
        }
        Ok(())
    }

    /// The refusal that these answers earn, if any.
    pub fn problem(&self) -> Option<Problem> {
        let mut faults = self.missing.clone();
        for (name, fault) in &self.invalid {
            faults.insert(name.clone(), fault.clone());
        }
        let first_fault = faults.values().next()?;
        let message = if faults.len() == 1 {
            first_fault.clone()
        } else {
            phrase!("%{count} answers need attention.", count = faults.len())
        };
        let kind = if self.oversized {
            ProblemKind::TooLarge
        } else {
            ProblemKind::BadInput
        };
        let hint = phrase!("Correct the answers and try again.");
        let mut problem = Problem::new(kind, "invalid-answers", message).hint(hint);
        problem.fields = faults;
        Some(problem)
    }

    /// The answer that says what the run is for: the first text other than its title.
    pub fn main_text(&self, form: &Form) -> Option<String> {
        form.fields()
            .filter(|field| matches!(field.widget, Widget::Text | Widget::TextArea))
            .filter(|field| field.name != TITLE_FIELD)
            .find_map(|field| self.text_of(&field.name))
    }

    pub fn title(&self, form: &Form) -> Option<String> {
        let text = self.text_of(TITLE_FIELD).or_else(|| self.main_text(form))?;
        let line = text.lines().next()?.trim_end();
        match line.char_indices().nth(MOST_TITLE_CHARACTERS) {
            Some((cut, _)) => Some(format!("{}…", &line[..cut])),
            None => Some(line.to_owned()),
        }
    }

    /// None for an answer that is empty.
    fn text_of(&self, name: &str) -> Option<String> {
        let text = self.values.get(name)?.text();
        if text.is_empty() { None } else { Some(text) }
    }
}

/// Trims each item and unifies its line breaks. Blank ones are left out.
fn tidy(items: &[String]) -> Vec<String> {
    items
        .iter()
        .map(|item| item.replace("\r\n", "\n").trim().to_owned())
        .filter(|item| !item.is_empty())
        .collect()
}

/// The value of a checkbox, of a text, or of a choice among options or folders.
fn read_value(field: &Field, items: &[String]) -> Result<Value, Phrase> {
    match field.widget {
        Widget::Checkbox => {
            let flag = read_flag(at_most_one(items)?)?;
            Ok(Value::Flag(flag))
        }
        Widget::Text | Widget::TextArea | Widget::Hidden => Ok(Value::Text(items.join("\n"))),
        _ => {
            check_options(field, items)?;
            if field.multiple {
                return Ok(Value::List(without_repeats(items)));
            }
            let chosen = at_most_one(items)?;
            Ok(Value::Text(chosen.to_owned()))
        }
    }
}

fn without_repeats(items: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut unique = Vec::new();
    for item in items {
        if seen.insert(item.clone()) {
            unique.push(item.clone());
        }
    }
    unique
}

fn at_most_one(items: &[String]) -> Result<&str, Phrase> {
    match items {
        [] => Ok(""),
        [only] => Ok(only.as_str()),
        _ => Err(phrase!("Choose only one.")),
    }
}

/// Reads a checkbox's answer as people type it.
pub fn read_flag(text: &str) -> Result<bool, Phrase> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" | "" => Ok(false),
        _ => Err(phrase!("“%{text}” is neither true nor false.", text)),
    }
}

fn unknown_name(form: &Form, name: &str) -> Phrase {
    let settable: Vec<&str> = form
        .fields()
        .filter(|field| !matches!(field.widget, Widget::Project | Widget::Repositories))
        .map(|field| field.name.as_str())
        .collect();
    phrase!(
        "No field is called “%{name}”. This preset has: %{known}.",
        name,
        known = settable.join(", ")
    )
}

fn check_options(field: &Field, items: &[String]) -> Result<(), Phrase> {
    if field.options.is_empty() {
        return Ok(());
    }
    let offered: Vec<&str> = field
        .options
        .iter()
        .map(|option| option.value.as_str())
        .collect();
    for item in items {
        if !offered.contains(&item.as_str()) {
            let known = offered.join(", ");
            return Err(phrase!("“%{item}” is not one of: %{known}.", item, known));
        }
    }
    Ok(())
}

fn check_marks(field: &Field, marks: &[Mark]) -> Result<(), Phrase> {
    for mark in marks {
        if !field.allowed_access.contains(&mark.access) {
            return Err(mark.access.not_allowed_for(&mark.path));
        }
    }
    if marks.len() > 1 && !field.multiple {
        return Err(phrase!("Choose only one."));
    }
    Ok(())
}

/// The wanted commands in catalog order. A preset's only command needs no choosing.
fn choose_commands(form: &Form, picker: &Field, wanted: &[String]) -> Result<Vec<String>, Phrase> {
    let offered: Vec<&str> = form
        .commands
        .iter()
        .map(|command| command.id.as_str())
        .collect();
    for id in wanted {
        if !offered.contains(&id.as_str()) {
            return Err(phrase!(
                "No command is called “%{id}”. This preset has: %{known}.",
                id,
                known = offered.join(", ")
            ));
        }
    }
    let mut chosen = Vec::new();
    for command in &form.commands {
        if form.commands.len() == 1 || wanted.contains(&command.id) {
            chosen.push(command.id.clone());
        }
    }
    if chosen.len() > 1 && !picker.multiple {
        return Err(phrase!("This preset takes one command at a time."));
    }
    Ok(chosen)
}
