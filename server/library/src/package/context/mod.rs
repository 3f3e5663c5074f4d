//! The values that templates and preludes can name.

mod host;
mod targets;

use goalpost_model::{
    answers::Answers,
    form::{Field, Form, Widget},
};
use serde_json::{Value, json};

pub use self::{
    host::HOST_VARIABLES,
    targets::{NamedFolder, Targets},
};
use super::{definition::Definition, spec::Binding, templates::Context};

/// For one name, a host variable beats an answer.
pub fn build(
    definition: &Definition,
    form: &Form,
    answers: &Answers,
    targets: &Targets,
) -> Context {
    // A name that has no value is empty rather than unknown.
    let mut context = Context::new();
    for input in &definition.prompts.inputs {
        context.insert(input.name.clone(), json!(""));
    }
    for name in HOST_VARIABLES {
        context.insert(name.to_owned(), json!(""));
    }

    for field in form.fields() {
        let mut value = value_of(field, answers, targets);
        for binding in definition.bindings_of(&field.name) {
            value = transform(value, binding);
        }
        for alias in &field.aliases {
            context.insert(alias.clone(), value.clone());
        }
        context.insert(field.name.clone(), value);
    }

    for (name, value) in host::variables(&definition.task, targets) {
        context.insert(name.to_owned(), value);
    }

    for binding in &definition.task.input_bindings {
        let value = context.entry(&binding.input).or_insert(json!("")).clone();
        if let Some(parameter) = &binding.prompt_parameter {
            context.insert(parameter.clone(), value);
        }
    }
    context
}

fn value_of(field: &Field, answers: &Answers, targets: &Targets) -> Value {
    match field.widget {
        Widget::Project => json!(targets.project.id()),
        Widget::Repositories => host::marked_repositories(targets),
        Widget::ProjectReferences => host::referenced_projects(targets),
        Widget::ReferenceVaults => {
            let vaults = &targets.reference_vaults;
            vaults.iter().map(NamedFolder::id).collect()
        }
        Widget::OutputVault => match &targets.output_vault {
            Some(vault) => json!(vault.id()),
            None => json!(""),
        },
        _ => match answers.values.get(&field.name) {
            Some(answer) => json!(answer),
            None => json!(""),
        },
    }
}

/// Makes a list of a text, where the binding asks for one.
fn transform(value: Value, binding: &Binding) -> Value {
    let Value::String(text) = &value else {
        return value;
    };
    let wanted = binding.transform.as_ref().or(binding.value_type.as_ref());
    match wanted.map(String::as_str) {
        Some("string-list") => text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect(),
        Some("url-list") => text
            .split_whitespace()
            .map(|url| url.trim_end_matches(','))
            .filter(|url| !url.is_empty())
            .collect(),
        _ => value,
    }
}
