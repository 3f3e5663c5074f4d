//! One field of the form: what the panel says of it, and what `task-preset.json` adds.

use goalpost_model::{
    form::{Choice, Field, Widget},
    phrase,
};

use crate::package::{
    context::HOST_VARIABLES,
    definition::Definition,
    locale::Translator,
    spec::{self, FieldOption, Selection},
};

pub const RENDERERS: [&str; 9] = [
    "text",
    "multiline-text",
    "radio-group",
    "command-picker",
    "project-picker",
    "repository-access-selector",
    "project-reference-selector",
    "vault-role-selector",
    "claude-md-scope-selector",
];

pub fn build(
    declared: &spec::Field,
    definition: &Definition,
    translator: &Translator<'_>,
) -> Field {
    let name = declared.name().unwrap_or_default();
    let widget = widget_of(declared);
    let label = match translator.text(declared.label.as_ref()) {
        // Published labels carry their own mark for "required", and the form draws one too.
        Some(label) => label.trim_end_matches([' ', '*']).to_owned(),
        None => name.to_owned(),
    };
    let selection = selection_of(declared, widget, &definition.task.targets);

    let mut field = Field::new(name, label, widget);
    field.hint = translator.text(declared.hint.as_ref());
    field.placeholder = translator.text(declared.placeholder.as_ref());
    field.required = declared.required || declared.component_props.require_output_selection;
    field.options = options_of(declared, translator);
    field.multiple = allows_several(declared, widget, selection, &definition.commands);
    if let Some(selection) = selection {
        apply_selection(&mut field, selection);
    }
    apply_bindings(&mut field, definition);
    field
}

/// Adds what the field's bindings say: whether it is required, and its other names.
pub fn apply_bindings(field: &mut Field, definition: &Definition) {
    for binding in definition.bindings_of(&field.name) {
        if binding.required && !is_computed(binding) {
            field.required = true;
        }
        for name in names_of(binding, &definition.task.compatibility) {
            if name != field.name {
                field.aliases.push(name);
            }
        }
    }
}

/// Whether the host supplies a binding's value, so that nobody is asked for it.
pub fn is_computed(binding: &spec::Binding) -> bool {
    let comes_from_a_field = matches!(binding.producer.as_deref(), None | Some("field-output"));
    !comes_from_a_field || HOST_VARIABLES.contains(&binding.input.as_str())
}

fn names_of(binding: &spec::Binding, compatibility: &spec::Compatibility) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(parameter) = &binding.prompt_parameter {
        names.push(parameter.clone());
    }
    names.push(binding.input.clone());
    names.extend_from_slice(&binding.aliases);
    for deprecated in &compatibility.deprecated_inputs {
        if deprecated.binding == binding.input {
            names.push(deprecated.legacy.clone());
        }
    }
    names
}

fn widget_of(declared: &spec::Field) -> Widget {
    let renderer = declared.renderer.as_deref().unwrap_or_default();
    let value_type = declared.value_type.as_deref().unwrap_or_default();
    match (renderer, value_type) {
        ("command-picker", _) => Widget::Commands,
        ("project-picker", _) => Widget::Project,
        ("repository-access-selector", _) => Widget::Repositories,
        ("project-reference-selector", _) => Widget::ProjectReferences,
        ("vault-role-selector", _) if declared.component_props.allow_output_selection => {
            Widget::OutputVault
        }
        ("vault-role-selector", _) => Widget::ReferenceVaults,
        (_, "boolean") => Widget::Checkbox,
        ("radio-group" | "claude-md-scope-selector", _) | (_, "single" | "multiple") => {
            Widget::Choice
        }
        ("multiline-text", _) => Widget::TextArea,
        _ => Widget::Text,
    }
}

/// The rules that `task-preset.json` sets for a picker of repositories or of projects.
fn selection_of<'a>(
    declared: &spec::Field,
    widget: Widget,
    targets: &'a spec::Targets,
) -> Option<&'a Selection> {
    let selection_id = declared.component_props.target_selection_id.as_deref();
    let wanted = selection_id.or(declared.name());
    match widget {
        Widget::Repositories => {
            let selections = &targets.repositories.selections;
            find_selection(selections, wanted).or(selections.first())
        }
        Widget::ProjectReferences => find_selection(&targets.projects.selections, wanted),
        _ => None,
    }
}

fn find_selection<'a>(selections: &'a [Selection], wanted: Option<&str>) -> Option<&'a Selection> {
    selections.iter().find(|selection| {
        selection.id.as_deref() == wanted || selection.output.as_deref() == wanted
    })
}

fn apply_selection(field: &mut Field, selection: &Selection) {
    if selection.required {
        field.required = true;
    }
    let allowed = &selection.allowed_access_types;
    if !allowed.is_empty() {
        field.allowed_access.clone_from(allowed);
    } else if let Some(access) = selection.access_type {
        field.allowed_access = vec![access];
    }
}

fn allows_several(
    declared: &spec::Field,
    widget: Widget,
    selection: Option<&Selection>,
    commands: &spec::Commands,
) -> bool {
    let mode_of_selection = selection.and_then(|selection| selection.mode.as_deref());
    let mode = declared.selection_mode.as_deref().or(mode_of_selection);
    match widget {
        Widget::Commands => mode.or(commands.selection_mode.as_deref()) == Some("multiple"),
        Widget::Choice => declared.value_type.as_deref().or(mode) == Some("multiple"),
        Widget::Repositories | Widget::ProjectReferences | Widget::ReferenceVaults => {
            mode != Some("single")
        }
        _ => false,
    }
}

fn options_of(declared: &spec::Field, translator: &Translator<'_>) -> Vec<Choice> {
    let options = &declared.component_props.options;
    if options.is_empty() && declared.renderer.as_deref() == Some("claude-md-scope-selector") {
        return usual_scope_options(translator);
    }
    options
        .iter()
        .map(|option| choice_of(option, translator))
        .collect()
}

fn choice_of(option: &FieldOption, translator: &Translator<'_>) -> Choice {
    let (value, label) = match option {
        FieldOption::Plain(value) => (value, None),
        FieldOption::Labelled { value, label } => (value, label.as_ref()),
    };
    Choice {
        value: value.clone(),
        label: translator.text(label).unwrap_or_else(|| value.clone()),
    }
}

fn usual_scope_options(translator: &Translator<'_>) -> Vec<Choice> {
    vec![
        Choice {
            value: "root-only".to_owned(),
            label: translator.phrase(&phrase!("The root only")),
        },
        Choice {
            value: "root-and-children".to_owned(),
            label: translator.phrase(&phrase!("The root and its repositories")),
        },
    ]
}
