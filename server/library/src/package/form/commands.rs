//! The choices of the command picker.

use goalpost_model::{
    form::{Command, CommandGroup},
    prelude, share,
};

use crate::{
    markdown,
    package::{locale::Translator, spec},
};

pub fn build_group(declared: &spec::Group, translator: &Translator<'_>) -> CommandGroup {
    let title = translator.text(declared.title.as_ref());
    CommandGroup {
        id: declared.id.clone(),
        title: title.unwrap_or_else(|| declared.id.clone()),
        description: translator.text(declared.description.as_ref()),
    }
}

pub fn build(
    declared: &spec::Command,
    docs_url: Option<String>,
    translator: &Translator<'_>,
) -> Command {
    let label = translator.text(declared.label.as_ref());
    let skill = declared.skills().first().copied();
    Command {
        id: declared.id.clone(),
        group: declared.group_id.clone(),
        label: label.unwrap_or_else(|| declared.id.clone()),
        description: translator.text(declared.description.as_ref()),
        skill: skill.map(str::to_owned),
        prelude_template: declared.template().to_owned(),
        docs_url,
    }
}

pub fn docs_url(command: &spec::Command, docs: &spec::Docs, language: &str) -> Option<String> {
    let base = docs.base_url.as_deref()?;
    if !markdown::is_web_address(base) {
        return None;
    }
    let slug = command.docs_slug.as_ref().unwrap_or(&command.id);
    let template = docs.route_template.as_deref().unwrap_or("/{commandId}");
    let route = prelude::fill(template, |name| match name {
        "lang" => Some(language.to_owned()),
        "commandId" | "docsSlug" => Some(share::segment(slug)),
        _ => None,
    });
    let base = base.trim_end_matches('/');
    let route = route.trim_start_matches('/');
    Some(format!("{base}/{route}"))
}
