//! The fields that a run needs and the panel leaves out.

use goalpost_model::{
    Phrase,
    form::{Field, Form, Layout, Section, Widget},
    phrase,
};

use super::fields;
use crate::package::{definition::Definition, locale::Translator, spec};

pub fn add_fields(form: &mut Form, definition: &Definition, translator: &Translator<'_>) {
    let needs_project = !definition.runs_in_vault() || !has(form, Widget::OutputVault);

    let mut added = Vec::new();
    for picker in missing_pickers(form, definition, needs_project) {
        let declared = picker.declaration(translator);
        added.push(fields::build(&declared, definition, translator));
    }
    for binding in &definition.task.input_bindings {
        let name = &binding.input;
        let has_field = form.field(name).is_some() || added.iter().any(|field| field.name == *name);
        if !has_field && !fields::is_computed(binding) {
            added.push(field_for(binding, definition));
        }
    }
    if !added.is_empty() {
        add_section(form, added);
    }

    for section in &mut form.sections {
        for field in &mut section.fields {
            if field.widget == Widget::Project {
                field.required = needs_project;
            }
        }
    }
}

fn has(form: &Form, widget: Widget) -> bool {
    form.field_with(widget).is_some()
}

struct Picker {
    renderer: &'static str,
    name: &'static str,
    label: Phrase,
    required: bool,
}

impl Picker {
    /// The picker as a panel would declare it.
    fn declaration(&self, translator: &Translator<'_>) -> spec::Field {
        spec::Field {
            id: Some(self.name.to_owned()),
            renderer: Some(self.renderer.to_owned()),
            label: Some(spec::Text::Plain(translator.phrase(&self.label))),
            required: self.required,
            ..spec::Field::default()
        }
    }
}

fn missing_pickers(form: &Form, definition: &Definition, needs_project: bool) -> Vec<Picker> {
    let mut pickers = Vec::new();
    if !form.commands.is_empty() && !has(form, Widget::Commands) {
        pickers.push(Picker {
            renderer: "command-picker",
            name: "commandIds",
            label: phrase!("Commands"),
            required: true,
        });
    }
    if needs_project && !has(form, Widget::Project) {
        pickers.push(Picker {
            renderer: "project-picker",
            name: "projectId",
            label: phrase!("Project"),
            required: true,
        });
    }
    let marks_repositories = definition.task.targets.repositories.enabled != Some(false);
    if needs_project && marks_repositories && !has(form, Widget::Repositories) {
        pickers.push(Picker {
            renderer: "repository-access-selector",
            name: "targetRepositories",
            label: phrase!("Repositories"),
            required: false,
        });
    }
    // An output vault's field holds only that one.
    let inputs = &definition.prompts.inputs;
    let reads_vaults = inputs.iter().any(|input| input.name == "referenceVaults");
    if reads_vaults && has(form, Widget::OutputVault) && !has(form, Widget::ReferenceVaults) {
        pickers.push(Picker {
            renderer: "vault-role-selector",
            name: "referenceVaults",
            label: phrase!("Reference vaults"),
            required: false,
        });
    }
    pickers
}

fn field_for(binding: &spec::Binding, definition: &Definition) -> Field {
    let widget = if binding.required {
        Widget::Text
    } else {
        Widget::Hidden
    };
    let mut field = Field::new(&binding.input, binding.input.clone(), widget);
    fields::apply_bindings(&mut field, definition);
    field
}

fn add_section(form: &mut Form, fields: Vec<Field>) {
    let section = Section {
        title: None,
        description: None,
        layout: Layout::Stack,
        fields,
    };
    // The repository rows depend on the project, so its picker must stand above them.
    if has(form, Widget::Repositories) && !has(form, Widget::Project) {
        form.sections.insert(0, section);
    } else {
        form.sections.push(section);
    }
}
