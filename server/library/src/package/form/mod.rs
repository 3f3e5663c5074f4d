//! Turns a package's panel, commands and bindings into a form in one language.

mod commands;
mod fields;
mod implied;

use goalpost_model::form::{Form, Layout, Section};

pub use self::fields::RENDERERS;
use super::{definition::Definition, locale::Translator, spec};

pub fn build(definition: &Definition, locale: &str) -> Form {
    let translator = definition.locales.translator(locale);
    let docs_language = definition.locales.choose_for_prompt(locale);

    let mut form = Form {
        submit_label: translator.text(definition.panel.submit_label.as_ref()),
        ..Form::default()
    };
    for declared in &definition.panel.sections {
        let section = build_section(declared, definition, &translator);
        form.sections.push(section);
    }
    for declared in &definition.commands.groups {
        let group = commands::build_group(declared, &translator);
        form.groups.push(group);
    }
    for declared in &definition.commands.entries {
        let docs_url = commands::docs_url(declared, &definition.commands.docs, docs_language);
        let command = commands::build(declared, docs_url, &translator);
        form.commands.push(command);
    }
    implied::add_fields(&mut form, definition, &translator);
    form
}

fn build_section(
    declared: &spec::Section,
    definition: &Definition,
    translator: &Translator<'_>,
) -> Section {
    let layout = match declared.layout.as_deref() {
        Some("split") => Layout::Split,
        Some("sidebar") => Layout::Sidebar,
        _ => Layout::Stack,
    };
    Section {
        title: translator.text(declared.title.as_ref()),
        description: translator.text(declared.description.as_ref()),
        layout,
        fields: declared
            .fields
            .iter()
            .map(|field| fields::build(field, definition, translator))
            .collect(),
    }
}
