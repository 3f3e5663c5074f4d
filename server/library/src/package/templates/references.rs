//! The templates and partials that `prompts.json` names.

use crate::package::{
    files::resolve,
    pointer,
    spec::{Prompts, Variant},
};

/// Keeps a template's name apart from any partial's.
const TEMPLATE_PREFIX: &str = "file:";

pub struct Reference<'a> {
    /// What Handlebars knows it by.
    pub name: String,
    /// Where `prompts.json` names it.
    pub pointer: String,
    /// As it is written there.
    pub path: &'a str,
}

/// One name for a template, however the file `base` spells its path.
pub fn template_name(base: &str, path: &str) -> String {
    let resolved = resolve(base, path).unwrap_or_default();
    format!("{TEMPLATE_PREFIX}{resolved}")
}

pub fn is_partial(name: &str) -> bool {
    !name.starts_with(TEMPLATE_PREFIX)
}

/// The partials, then the templates. `base` is the path of `prompts.json`.
pub fn all<'a>(prompts: &'a Prompts, base: &str) -> Vec<Reference<'a>> {
    let mut references = Vec::new();
    for (name, path) in &prompts.partials {
        references.push(Reference {
            name: name.clone(),
            pointer: pointer::child("/partials", name),
            path,
        });
    }
    for (set_pointer, set) in template_sets(prompts) {
        for (key, path) in [
            ("systemTemplate", &set.system_template),
            ("developerTemplate", &set.developer_template),
            ("userTemplate", &set.user_template),
        ] {
            if let Some(path) = path {
                references.push(template(base, pointer::child(&set_pointer, key), path));
            }
        }
    }
    for (command, paths) in &prompts.command_system_prompts {
        let command_pointer = pointer::child("/commandSystemPrompts", command);
        for (locale, path) in paths {
            let pointer = pointer::child(&command_pointer, locale);
            references.push(template(base, pointer, path));
        }
    }
    references
}

fn template<'a>(base: &str, pointer: String, path: &'a str) -> Reference<'a> {
    Reference {
        name: template_name(base, path),
        pointer,
        path,
    }
}

/// The templates of each locale and of each variant, after their JSON pointer.
fn template_sets(prompts: &Prompts) -> Vec<(String, &Variant)> {
    let mut sets = Vec::new();
    for (locale, set) in &prompts.locales {
        sets.push((pointer::child("/locales", locale), set));
    }
    if let Some(variants) = &prompts.variants {
        for (number, entry) in variants.entries.iter().enumerate() {
            sets.push((format!("/variants/entries/{number}"), entry));
        }
        if let Some(fallback) = &variants.fallback {
            sets.push(("/variants/fallback".to_owned(), fallback));
        }
    }
    sets
}
