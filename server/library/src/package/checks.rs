//! The rules that span a package's files.

use std::collections::HashSet;

use goalpost_model::{phrase, prelude};

use super::{
    Package,
    document::{Document, nearest},
    finding::{Code, Findings},
    form::RENDERERS,
    load::Documents,
    locale::look_up,
    variants,
};
use crate::prompt;

impl Package {
    pub(super) fn check(&self, documents: &Documents, findings: &mut Findings) {
        self.check_fields(&documents.panel, findings);
        self.check_commands(documents, findings);
        self.check_translations(documents, findings);
        if let Some(variants) = &self.prompts.variants {
            variants::check(variants, &documents.prompts, findings);
        }
        if documents.complete {
            let context = prompt::blank_context(self);
            self.check_placeholders(&documents.commands, &context, findings);
            if findings.errors().next().is_none() {
                self.templates.try_out(&context, &self.files, findings);
            }
        }
    }

    fn check_fields(&self, panel: &Document, findings: &mut Findings) {
        let mut ids = HashSet::new();
        for (pointer, field) in self.fields() {
            let id = field.id.as_deref().or(field.name()).unwrap_or_default();
            check_id(id, &mut ids, panel, &pointer, findings);
            if let Some(renderer) = field
                .renderer
                .as_deref()
                .filter(|renderer| !RENDERERS.contains(renderer))
            {
                let message = phrase!(
                    "The renderer “%{renderer}” is unknown, so valueType decides the widget.",
                    renderer
                );
                let hint = phrase!("Known renderers: %{known}.", known = RENDERERS.join(", "));
                findings.add(
                    Code::RENDERER_UNKNOWN,
                    || panel.place(&format!("{pointer}/renderer")),
                    message,
                    hint,
                );
            }
        }
    }

    fn check_commands(&self, documents: &Documents, findings: &mut Findings) {
        let mut ids = HashSet::new();
        for (number, command) in self.commands.entries.iter().enumerate() {
            let (id, pointer) = (&command.id, format!("/commands/{number}"));
            check_id(id, &mut ids, &documents.commands, &pointer, findings);
            let place = || documents.commands.place(&format!("{pointer}/skill"));
            match command.skills()[..] {
                [skill]
                    if documents.complete
                        && !self.requirements.iter().any(|r| r.answers_binding(skill)) =>
                {
                    let message = phrase!(
                        "The command “%{id}” binds the skill “%{skill}”, which no requirement names.",
                        id,
                        skill
                    );
                    let entry = serde_json::json!({ "type": "skills", "name": skill });
                    let file = Some(documents.task.path.as_str()).filter(|path| !path.is_empty());
                    let hint = phrase!(
                        "Add %{entry} to requirements in %{file}.",
                        entry,
                        file = file.unwrap_or("task-preset.json")
                    );
                    findings.add(Code::SKILL_NOT_REQUIRED, place, message, hint);
                }
                [] | [_] => {}
                _ => {
                    let message = phrase!("The command “%{id}” binds more than one skill.", id);
                    findings.add(
                        Code::SEVERAL_SKILLS,
                        place,
                        message,
                        phrase!("Make one command for each skill."),
                    );
                }
            }
        }
    }

    fn check_placeholders(
        &self,
        commands: &Document,
        context: &prompt::Context,
        findings: &mut Findings,
    ) {
        for (number, command) in self.commands.entries.iter().enumerate() {
            let key = if command.prelude_template.is_some() {
                "preludeTemplate"
            } else {
                "prompt"
            };
            let unknown = |name: &&str| *name != "commandId" && !context.contains_key(*name);
            for name in prelude::placeholders(command.template())
                .filter(unknown)
                .take(Findings::MOST_PER_CODE)
            {
                let message = phrase!(
                    "The placeholder “%{name}” names no input, and is left as typed.",
                    name
                );
                let hint = match nearest(name, context.keys().map(String::as_str)) {
                    Some(known) => phrase!("Did you mean “%{known}”?", known),
                    None => phrase!("Use a field's output, a host variable or commandId."),
                };
                findings.add(
                    Code::PLACEHOLDER_UNKNOWN,
                    || commands.place(&format!("/commands/{number}/{key}")),
                    message,
                    hint,
                );
            }
        }
    }

    fn check_translations(&self, documents: &Documents, findings: &mut Findings) {
        let mut report = |document: &Document, pointer: &str, message| {
            let hint = phrase!("Add the translation. Until then the default language stands in.");
            findings.add(
                Code::TRANSLATION_MISSING,
                || document.place(pointer),
                message,
                hint,
            );
        };
        for document in [&documents.manifest, &documents.panel, &documents.commands] {
            for (pointer, key) in document.text_keys() {
                let lacking = self
                    .bundles
                    .iter()
                    .filter(|(_, bundle)| look_up(bundle, key).is_none());
                let lacking: Vec<&str> = lacking.map(|(locale, _)| locale.as_str()).collect();
                if !lacking.is_empty() || self.bundles.is_empty() {
                    let locales = if lacking.is_empty() {
                        "locales/*.json".to_owned()
                    } else {
                        lacking.join(", ")
                    };
                    report(
                        document,
                        &pointer,
                        phrase!("“%{key}” has no text in %{locales}.", key, locales),
                    );
                }
            }
        }
        let served = self.prompt_locales();
        for locale in self
            .prompts
            .supported_locales
            .iter()
            .filter(|l| !served.iter().any(|s| s.eq_ignore_ascii_case(l)))
        {
            report(
                &documents.prompts,
                "/supportedLocales",
                phrase!("There are no templates for %{locale}.", locale),
            );
        }
    }
}

fn check_id<'a>(
    id: &'a str,
    seen: &mut HashSet<&'a str>,
    document: &Document,
    pointer: &str,
    findings: &mut Findings,
) {
    let place = || document.place(&format!("{pointer}/id"));
    if id.trim().is_empty() {
        findings.add(
            Code::ID_INVALID,
            place,
            phrase!("This entry has no id."),
            phrase!("Give each an id of its own."),
        );
    } else if !seen.insert(id) {
        findings.add(
            Code::ID_DUPLICATE,
            place,
            phrase!("The id “%{id}” is used twice.", id),
            phrase!("Give each an id of its own."),
        );
    }
}
