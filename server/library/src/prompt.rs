//! From a package and answers to a prompt. Rendering is a pure function.

use goalpost_model::{
    answers::Answers,
    form::{Command, Form},
    limits::PROMPT_BYTES,
    prelude,
    prompt::Rendered,
};
use goalpost_support::Result;

pub use crate::package::context::{NamedFolder, Targets};
use crate::package::{
    Package, context, print,
    spec::Variant,
    templates::{Context, prompt_too_large},
    variants::{self, Winner},
};

pub struct Request<'a> {
    pub package: &'a Package,
    pub form: &'a Form,
    pub answers: &'a Answers,
    pub targets: &'a Targets,
    pub family: Option<&'a str>,
    pub locale: &'a str,
}

/// A chosen command with its finished prelude line.
pub struct Step<'a> {
    pub command: &'a Command,
    pub prelude: String,
}

/// The id of the variant that [`render`] chooses. None for a package without variants.
pub fn variant_for(package: &Package, family: Option<&str>, locale: &str) -> Option<String> {
    let locale = package.definition.locales.choose_for_prompt(locale);
    let winner = winning_variant(package, family, locale)?;
    Some(winner.id)
}

/// The prompt, and a step for each chosen command.
pub fn render<'a>(request: &Request<'a>) -> Result<(Rendered, Vec<Step<'a>>)> {
    let package = request.package;
    let definition = &package.definition;
    let locale = definition.locales.choose_for_prompt(request.locale);
    let winner = winning_variant(package, request.family, locale);
    let (source, templates) = match &winner {
        Some(winner) => ("variants", winner.templates),
        None => ("legacy-locales", definition.prompts.locales.get(locale)),
    };
    let mut part_renderer = PartRenderer {
        package,
        context: context::build(definition, request.form, request.answers, request.targets),
        bytes_left: PROMPT_BYTES,
    };

    let mut steps = Vec::new();
    for command in &request.form.commands {
        if request.answers.commands.contains(&command.id) {
            let prelude = part_renderer.render_prelude(command)?;
            steps.push(Step { command, prelude });
        }
    }
    let user = match templates.and_then(|templates| templates.user_template.as_deref()) {
        Some(path) => part_renderer.render_template(path)?,
        None => String::new(),
    };
    let mut system_parts = Vec::new();
    for path in system_template_paths(package, &steps, templates, locale) {
        system_parts.push(part_renderer.render_template(path)?);
    }

    let prelude = join_filled(steps.iter().map(|step| &step.prelude), "\n");
    let prompt = join_filled([&prelude, &user], "\n\n");
    let used_fallback = winner.as_ref().is_some_and(|winner| winner.is_fallback);
    let rendered = Rendered {
        locale: locale.to_owned(),
        variant: winner.map(|winner| winner.id),
        used_fallback,
        source: source.to_owned(),
        prelude,
        user,
        system: join_filled(&system_parts, "\n\n"),
        prompt,
        delivery: Vec::new(),
    };
    Ok((rendered, steps))
}

fn winning_variant<'a>(
    package: &'a Package,
    family: Option<&str>,
    locale: &str,
) -> Option<Winner<'a>> {
    let declared = package.definition.prompts.variants.as_ref()?;
    Some(variants::winner(declared, family, locale))
}

/// The parts of the system prompt: those of the commands, then the system and developer templates.
fn system_template_paths<'a>(
    package: &'a Package,
    steps: &[Step<'_>],
    templates: Option<&'a Variant>,
    locale: &str,
) -> Vec<&'a str> {
    let definition = &package.definition;
    let by_command = &definition.prompts.command_system_prompts;
    let mut paths = Vec::new();
    for step in steps {
        let Some(by_locale) = by_command.get(&step.command.id) else {
            continue;
        };
        let available: Vec<&str> = by_locale.keys().map(String::as_str).collect();
        if let Some(path) = by_locale.get(definition.locales.choose(locale, &available)) {
            paths.push(path.as_str());
        }
    }
    if let Some(templates) = templates {
        if let Some(path) = &templates.system_template {
            paths.push(path.as_str());
        }
        if let Some(path) = &templates.developer_template {
            paths.push(path.as_str());
        }
    }
    paths
}

/// Joins the parts that are not empty.
fn join_filled<'a>(parts: impl IntoIterator<Item = &'a String>, separator: &str) -> String {
    let filled: Vec<&str> = parts
        .into_iter()
        .map(String::as_str)
        .filter(|part| !part.is_empty())
        .collect();
    filled.join(separator)
}

/// Renders the parts of one prompt, which share its limit.
struct PartRenderer<'a> {
    package: &'a Package,
    context: Context,
    bytes_left: usize,
}

impl PartRenderer<'_> {
    fn render_template(&mut self, path: &str) -> Result<String> {
        let text = self.package.templates.render(path, &self.context)?;
        self.count_against_limit(&text)?;
        Ok(text)
    }

    fn render_prelude(&mut self, command: &Command) -> Result<String> {
        let mut filled_bytes = 0;
        let filled = prelude::fill(&command.prelude_template, |name| {
            // Many placeholders for a long answer must cost no memory past the limit.
            if filled_bytes > PROMPT_BYTES {
                return None;
            }
            let value = match name {
                "commandId" => command.id.clone(),
                _ => print(self.context.get(name)?),
            };
            filled_bytes += value.len();
            Some(value)
        });
        self.count_against_limit(&filled)?;
        Ok(prelude::route(&filled, command.skill.as_deref()))
    }

    fn count_against_limit(&mut self, part: &str) -> Result<()> {
        if part.len() > self.bytes_left {
            return Err(prompt_too_large());
        }
        self.bytes_left -= part.len();
        Ok(())
    }
}
