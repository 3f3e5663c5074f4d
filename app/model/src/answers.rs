//! Checks a submission against its form. The browser and the server both do.

use std::collections::BTreeMap;

use crate::{
    Phrase, Problem, ProblemKind,
    form::{Field, Form, Widget},
    limits, phrase,
    submission::{Submission, Value},
};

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
            match form.field(name) {
                Some(field) => drop(given.insert(field.name.as_str(), value)),
                None => drop(
                    answers
                        .invalid
                        .insert(name.clone(), unknown_name(form, name)),
                ),
            }
        }
        for field in form.fields() {
            if let Err(fault) = answers.read_field(
                form,
                field,
                given.get(field.name.as_str()).copied(),
                submission,
            ) {
                answers.invalid.insert(field.name.clone(), fault);
            }
        }
        if let (true, Some(id)) = (form.commands.is_empty(), submission.commands.first()) {
            answers.invalid.insert(
                "commands".into(),
                phrase!("This preset has no commands, so “%{id}” is unknown.", id),
            );
        }
        for name in submission.limits.unusable() {
            answers
                .invalid
                .insert(name.into(), phrase!("A limit must be more than zero."));
        }
        answers
    }

    fn read_field(
        &mut self,
        form: &Form,
        field: &Field,
        given: Option<&Value>,
        all: &Submission,
    ) -> Result<(), Phrase> {
        let items = given.map(Value::items).unwrap_or_default();
        if items.iter().map(String::len).sum::<usize>() > limits::ANSWER_BYTES {
            self.oversized = true;
            return Err(phrase!("This answer is over the limit of 1 MiB."));
        }
        let items: Vec<String> = items
            .iter()
            .map(|item| tidy(item))
            .filter(|item| !item.is_empty())
            .collect();
        let mut answered = !items.is_empty();
        let value = match field.widget {
            Widget::Project | Widget::Repositories if answered => {
                return Err(phrase!(
                    "Give this as the project or its repositories, not as a value."
                ));
            }
            Widget::Project => {
                answered = !all.project.trim().is_empty();
                None
            }
            Widget::Repositories => {
                answered = !all.repositories.is_empty();
                check_marks(field, all)?;
                None
            }
            Widget::Commands => {
                self.commands =
                    choose_commands(form, field, &[items, all.commands.clone()].concat())?;
                answered = !self.commands.is_empty();
                Some(Value::List(self.commands.clone()))
            }
            Widget::Checkbox => Some(Value::Flag(read_flag(&only(items)?)?)),
            Widget::Text | Widget::TextArea | Widget::Hidden => Some(Value::Text(items.join("\n"))),
            Widget::Choice
            | Widget::ProjectReferences
            | Widget::ReferenceVaults
            | Widget::OutputVault => {
                check_options(field, &items)?;
                Some(if field.multiple {
                    Value::List(without_repeats(items))
                } else {
                    Value::Text(only(items)?)
                })
            }
        };
        self.values
            .extend(value.map(|value| (field.name.clone(), value)));
        if field.required && !answered {
            self.missing.insert(
                field.name.clone(),
                phrase!("An answer to “%{label}” is required.", label = field.label),
            );
        }
        Ok(())
    }

    /// The refusal that these answers earn, if any.
    pub fn problem(&self) -> Option<Problem> {
        let fields: BTreeMap<_, _> = self
            .missing
            .clone()
            .into_iter()
            .chain(self.invalid.clone())
            .collect();
        let mut faults = fields.values();
        let message = match (faults.next()?, faults.next()) {
            (only, None) => only.clone(),
            _ => phrase!("%{count} answers need attention.", count = fields.len()),
        };
        let kind = if self.oversized {
            ProblemKind::TooLarge
        } else {
            ProblemKind::BadInput
        };
        let problem = Problem::new(kind, "invalid-answers", message)
            .hint(phrase!("Correct the answers and try again."));
        Some(Problem { fields, ..problem })
    }

    /// The answer that says what the run is for: the first text other than its title.
    pub fn main_text(&self, form: &Form) -> Option<String> {
        let texts = form
            .fields()
            .filter(|field| matches!(field.widget, Widget::Text | Widget::TextArea));
        let texts = texts
            .filter(|field| field.name != "title")
            .filter_map(|field| self.values.get(&field.name));
        texts.map(Value::text).find(|text| !text.is_empty())
    }

    pub fn title(&self, form: &Form) -> Option<String> {
        let named = self
            .values
            .get("title")
            .map(Value::text)
            .filter(|title| !title.is_empty());
        let text = named.or_else(|| self.main_text(form))?;
        let line = text.lines().next()?;
        Some(
            line.char_indices()
                .nth(120)
                .map_or_else(|| line.to_owned(), |(end, _)| format!("{}…", &line[..end])),
        )
    }
}

fn tidy(text: &str) -> String {
    text.replace("\r\n", "\n").trim().to_owned()
}

fn without_repeats(items: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    items
        .into_iter()
        .filter(|item| seen.insert(item.clone()))
        .collect()
}

fn only(mut items: Vec<String>) -> Result<String, Phrase> {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        Ok(last)
    } else {
        Err(phrase!("Choose only one."))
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

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    names.map(String::as_str).collect::<Vec<_>>().join(", ")
}

fn unknown_name(form: &Form, name: &str) -> Phrase {
    let settable = form
        .fields()
        .filter(|field| !matches!(field.widget, Widget::Project | Widget::Repositories));
    phrase!(
        "No field is called “%{name}”. This preset has: %{known}.",
        name,
        known = listed(settable.map(|f| &f.name))
    )
}

fn check_options(field: &Field, items: &[String]) -> Result<(), Phrase> {
    let offered = || field.options.iter().map(|option| &option.value);
    match items
        .iter()
        .find(|item| !field.options.is_empty() && !offered().any(|value| value == *item))
    {
        Some(item) => Err(phrase!(
            "“%{item}” is not one of: %{known}.",
            item,
            known = listed(offered())
        )),
        None => Ok(()),
    }
}

fn check_marks(field: &Field, submission: &Submission) -> Result<(), Phrase> {
    let marks = &submission.repositories;
    if let Some(mark) = marks
        .iter()
        .find(|mark| !field.allowed_access.contains(&mark.access))
    {
        return Err(mark.access.not_allowed_for(&mark.path));
    }
    if marks.len() > 1 && !field.multiple {
        Err(phrase!("Choose only one."))
    } else {
        Ok(())
    }
}

fn choose_commands(form: &Form, picker: &Field, wanted: &[String]) -> Result<Vec<String>, Phrase> {
    let ids = || form.commands.iter().map(|command| &command.id);
    if let Some(id) = wanted.iter().find(|wanted| !ids().any(|id| id == *wanted)) {
        return Err(phrase!(
            "No command is called “%{id}”. This preset has: %{known}.",
            id,
            known = listed(ids())
        ));
    }
    let chosen: Vec<String> = ids()
        .filter(|id| form.commands.len() == 1 || wanted.contains(id))
        .cloned()
        .collect();
    if chosen.len() > 1 && !picker.multiple {
        return Err(phrase!("This preset takes one command at a time."));
    }
    Ok(chosen)
}
