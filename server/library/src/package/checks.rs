//! The rules that span a package's files.

use std::collections::HashSet;

use goalpost_model::{Phrase, answers::Answers, phrase, prelude, submission::Submission};
use serde_json::json;

use super::{
    context::{self, Targets},
    definition::Definition,
    document::Document,
    files::Files,
    finding::{Code, Findings, Place},
    form::{self, RENDERERS},
    load::Contents,
    locale::Locales,
    spec,
    templates::Context,
    typos, variants,
};

pub fn check(contents: &Contents, files: &Files, findings: &mut Findings) {
    let definition = &contents.definition;
    let documents = &contents.documents;

    check_fields(&definition.panel, &documents.panel, findings);
    check_commands(contents, findings);
    for document in [&documents.manifest, &documents.panel, &documents.commands] {
        check_text_keys(&definition.locales, document, findings);
    }
    check_supported_locales(definition, &documents.prompts, findings);
    if let Some(declared) = &definition.prompts.variants {
        variants::check(declared, &documents.prompts, findings);
    }
    if !contents.is_complete {
        return;
    }

    let blank = blank_context(definition);
    check_placeholders(&definition.commands, &documents.commands, &blank, findings);
    if findings.errors().next().is_none() {
        contents.templates.try_out(&blank, files, findings);
    }
}

/// Every name that the package's templates can use, with nothing answered.
fn blank_context(definition: &Definition) -> Context {
    let form = form::build(definition, "");
    let answers = Answers::read(&form, &Submission::default());
    context::build(definition, &form, &answers, &Targets::default())
}

fn check_fields(panel: &spec::Panel, document: &Document, findings: &mut Findings) {
    let mut seen_ids = HashSet::new();
    for (pointer, field) in panel.fields_by_pointer() {
        let id = field.id.as_deref().or(field.name()).unwrap_or_default();
        let id_place = || document.place(&format!("{pointer}/id"));
        check_id(id, &mut seen_ids, id_place, findings);

        if let Some(renderer) = field.renderer.as_deref()
            && !RENDERERS.contains(&renderer)
        {
            let place = || document.place(&format!("{pointer}/renderer"));
            let message = phrase!(
                "The renderer “%{renderer}” is unknown, so valueType decides the widget.",
                renderer
            );
            let hint = phrase!("Known renderers: %{known}.", known = RENDERERS.join(", "));
            findings.add(Code::RENDERER_UNKNOWN, place, message, hint);
        }
    }
}

fn check_commands(contents: &Contents, findings: &mut Findings) {
    let document = &contents.documents.commands;
    let mut seen_ids = HashSet::new();
    for (number, command) in contents.definition.commands.entries.iter().enumerate() {
        let id_place = || document.place(&format!("/commands/{number}/id"));
        check_id(&command.id, &mut seen_ids, id_place, findings);

        let skill_place = || document.place(&format!("/commands/{number}/skill"));
        check_skill(command, contents, skill_place, findings);
    }
}

fn check_id<'a>(
    id: &'a str,
    seen_ids: &mut HashSet<&'a str>,
    place: impl FnOnce() -> Place,
    findings: &mut Findings,
) {
    let hint = phrase!("Give each an id of its own.");
    if id.trim().is_empty() {
        let message = phrase!("This entry has no id.");
        findings.add(Code::ID_INVALID, place, message, hint);
    } else if !seen_ids.insert(id) {
        let message = phrase!("The id “%{id}” is used twice.", id);
        findings.add(Code::ID_DUPLICATE, place, message, hint);
    }
}

/// A command binds one skill at most, and a requirement must name it.
fn check_skill(
    command: &spec::Command,
    contents: &Contents,
    place: impl FnOnce() -> Place,
    findings: &mut Findings,
) {
    let id = &command.id;
    let skills = command.skills();
    if skills.len() > 1 {
        let message = phrase!("The command “%{id}” binds more than one skill.", id);
        let hint = phrase!("Make one command for each skill.");
        findings.add(Code::SEVERAL_SKILLS, place, message, hint);
        return;
    }
    let Some(&skill) = skills.first() else {
        return;
    };
    let is_required = contents
        .requirements
        .iter()
        .any(|requirement| requirement.answers_binding(skill));
    if is_required || !contents.is_complete {
        return;
    }

    let message = phrase!(
        "The command “%{id}” binds the skill “%{skill}”, which no requirement names.",
        id,
        skill
    );
    let entry = json!({ "type": "skills", "name": skill });
    let file = match contents.documents.task.path.as_str() {
        "" => "task-preset.json",
        path => path,
    };
    let hint = phrase!("Add %{entry} to requirements in %{file}.", entry, file);
    findings.add(Code::SKILL_NOT_REQUIRED, place, message, hint);
}

fn check_placeholders(
    commands: &spec::Commands,
    document: &Document,
    context: &Context,
    findings: &mut Findings,
) {
    for (number, command) in commands.entries.iter().enumerate() {
        let key = if command.prelude_template.is_some() {
            "preludeTemplate"
        } else {
            "prompt"
        };
        let unknown_names = prelude::placeholders(command.template())
            .filter(|name| *name != "commandId" && !context.contains_key(*name));
        for name in unknown_names.take(Findings::MOST_PER_CODE) {
            let place = || document.place(&format!("/commands/{number}/{key}"));
            let message = phrase!(
                "The placeholder “%{name}” names no input, and is left as typed.",
                name
            );
            let hint = if let Some(known) = typos::nearest(name, context.keys().map(String::as_str))
            {
                phrase!("Did you mean “%{known}”?", known)
            } else {
                phrase!("Use a field's output, a host variable or commandId.")
            };
            findings.add(Code::PLACEHOLDER_UNKNOWN, place, message, hint);
        }
    }
}

/// Each `{"key": "a.b"}` must have a text in every bundle.
fn check_text_keys(known: &Locales, document: &Document, findings: &mut Findings) {
    for text_key in document.text_keys() {
        let lacking = if known.has_bundles() {
            known.lacking(text_key.key)
        } else {
            vec!["locales/*.json"]
        };
        if lacking.is_empty() {
            continue;
        }
        let message = phrase!(
            "“%{key}” has no text in %{locales}.",
            key = text_key.key,
            locales = lacking.join(", ")
        );
        report_untranslated(document, &text_key.pointer, message, findings);
    }
}

fn check_supported_locales(definition: &Definition, prompts: &Document, findings: &mut Findings) {
    let served = definition.locales.of_prompts();
    for locale in &definition.prompts.supported_locales {
        let is_served = served.iter().any(|one| one.eq_ignore_ascii_case(locale));
        if !is_served {
            let message = phrase!("There are no templates for %{locale}.", locale);
            report_untranslated(prompts, "/supportedLocales", message, findings);
        }
    }
}

fn report_untranslated(
    document: &Document,
    pointer: &str,
    message: Phrase,
    findings: &mut Findings,
) {
    let place = || document.place(pointer);
    let hint = phrase!("Add the translation. Until then the default language stands in.");
    findings.add(Code::TRANSLATION_MISSING, place, message, hint);
}
