//! A package's Handlebars templates: compiled once, rendered within bounds.

mod helpers;
mod partials;

use std::{collections::BTreeMap, io};

use goalpost_model::{Phrase, Problem, limits::PROMPT_BYTES, phrase};
use handlebars::{Handlebars, RenderError, RenderErrorReason, Template};

pub use self::helpers::print;
use super::{
    Files,
    document::{Document, child},
    files::resolve,
    finding::{Code, Findings, Place},
    nesting, spec,
};
use crate::{Result, prompt::Context};

#[derive(Default)]
pub struct Templates {
    /// Templates under the path that names them, and partials under their names.
    registry: Handlebars<'static>,
    /// The file of each registered name.
    files: BTreeMap<String, String>,
    /// The file that template paths are relative to.
    base: String,
}

/// Handlebars finds each tag's line by reading from the start, so this product is its time to compile.
const MOST_TAGS_TIMES_BYTES: usize = 1_000_000_000;
/// Keeps a template's name apart from any partial's.
const FILE_PREFIX: &str = "file:";

impl Templates {
    pub fn load(
        prompts: &spec::Prompts,
        document: &Document,
        files: &Files,
        findings: &mut Findings,
    ) -> Self {
        let mut templates = Self {
            base: document.path.clone(),
            ..Self::default()
        };
        templates.registry.register_escape_fn(handlebars::no_escape);
        templates
            .registry
            .set_strict_mode(prompts.rendering.strict_variables);
        helpers::register(&mut templates.registry);

        let partials = prompts
            .partials
            .iter()
            .map(|(name, path)| (name.clone(), child("/partials", name), path));
        let named = references(prompts)
            .into_iter()
            .map(|(pointer, path)| (name_of(&document.path, path), pointer, path));
        for (name, pointer, path) in partials.chain(named) {
            if templates.files.contains_key(&name) {
                continue;
            }
            let read = files.follow(&document.path, path, || document.place(&pointer), findings);
            if let Some(template) = read
                .as_ref()
                .and_then(|(file, text)| compile(&name, file, text, findings))
            {
                templates.registry.register_template(&name, template);
            }
            // Also one that cannot be read, or each use of it would be reported as undeclared.
            templates
                .files
                .insert(name, read.map_or_else(|| path.clone(), |(file, _)| file));
        }
        partials::check(&templates, files, findings);
        templates
    }

    /// Renders the template that `prompts.json` names by `path`, trimmed.
    pub fn render(&self, path: &str, context: &Context) -> Result<String> {
        self.render_named(&name_of(&self.base, path), context)
            .map_err(|error| match error.reason() {
                RenderErrorReason::IOError(_) => crate::prompt::too_large(),
                _ => Problem::bad_input(
                    "template-failed",
                    self.describe(&name_of(&self.base, path), &error).1,
                )
                .hint(phrase!(
                    "`goalpost check` and the preset's page show all its diagnostics."
                )),
            })
    }

    fn render_named(&self, name: &str, context: &Context) -> Result<String, RenderError> {
        let mut output = Bounded(Vec::new());
        helpers::refill();
        self.registry.render_to_write(name, context, &mut output)?;
        Ok(String::from_utf8_lossy(&output.0).trim().to_owned())
    }

    /// Renders each template with blank answers, to find unknown helpers and undeclared names early.
    pub fn try_out(&self, context: &Context, files: &Files, findings: &mut Findings) {
        for name in self
            .files
            .keys()
            .filter(|name| name.starts_with(FILE_PREFIX))
        {
            if let Err(error) = self.render_named(name, context) {
                let (failing, message) = self.describe(name, &error);
                let place = || self.place(&failing, error.line_no.zip(error.column_no), files);
                findings.add(
                    Code::TEMPLATE_FAILS,
                    place,
                    message,
                    phrase!("Correct the name, or declare it in inputs."),
                );
            }
        }
    }

    /// The template at fault, which may be a partial, and what is wrong in it.
    fn describe(&self, rendered: &str, error: &RenderError) -> (String, Phrase) {
        let failing = error
            .template_name
            .as_deref()
            .filter(|name| self.files.contains_key(*name))
            .unwrap_or(rendered);
        let path = self.files.get(failing).map_or(failing, String::as_str);
        let message = match error.reason() {
            RenderErrorReason::MissingVariable(Some(name)) => {
                phrase!(
                    "%{path} cannot be rendered: nothing is called “%{name}”.",
                    path,
                    name
                )
            }
            cause => phrase!("%{path} cannot be rendered: %{cause}", path, cause),
        };
        (failing.to_owned(), message)
    }

    fn place(&self, name: &str, position: Option<(usize, usize)>, files: &Files) -> Place {
        let (file, (line, column)) = (&self.files[name], position.unwrap_or((1, 1)));
        Place::at_line(file, &files.read(file).unwrap_or_default(), line, column)
    }
}

fn name_of(base: &str, path: &str) -> String {
    format!("{FILE_PREFIX}{}", resolve(base, path).unwrap_or_default())
}

/// Each template path in `prompts.json`, with its JSON pointer.
fn references(prompts: &spec::Prompts) -> Vec<(String, &String)> {
    let mut sets: Vec<_> = prompts
        .locales
        .iter()
        .map(|(locale, set)| (child("/locales", locale), set))
        .collect();
    if let Some(variants) = &prompts.variants {
        sets.extend(
            variants
                .entries
                .iter()
                .enumerate()
                .map(|(i, entry)| (format!("/variants/entries/{i}"), entry)),
        );
        sets.extend(
            variants
                .fallback
                .iter()
                .map(|fallback| ("/variants/fallback".to_owned(), fallback)),
        );
    }
    let mut references = Vec::new();
    for (pointer, set) in sets {
        let paths = [
            ("system", &set.system_template),
            ("developer", &set.developer_template),
            ("user", &set.user_template),
        ];
        references.extend(paths.into_iter().filter_map(|(role, path)| {
            Some((format!("{pointer}/{role}Template"), path.as_ref()?))
        }));
    }
    for (command, paths) in &prompts.command_system_prompts {
        let pointer = child("/commandSystemPrompts", command);
        references.extend(
            paths
                .iter()
                .map(|(locale, path)| (child(&pointer, locale), path)),
        );
    }
    references
}

fn compile(name: &str, file: &str, text: &str, findings: &mut Findings) -> Option<Template> {
    if let Some(offset) = nesting::too_deep_at(text) {
        report_too_deep(|| Place::at_offset(file, text, offset), findings);
        return None;
    }
    if text.matches("{{").count().saturating_mul(text.len()) > MOST_TAGS_TIMES_BYTES {
        let (message, hint) = (
            phrase!("This template has too many tags for its length."),
            phrase!("Split it into partials."),
        );
        findings.add(
            Code::FILE_TOO_LARGE,
            || Place::start_of(file),
            message,
            hint,
        );
        return None;
    }
    match Template::compile_with_name(text, name.to_owned()) {
        Ok(mut template) => {
            helpers::apply(&mut template);
            Some(template)
        }
        Err(error) => {
            let (line, column) = error.pos().unwrap_or((1, 1));
            let message = phrase!(
                "This template does not compile: %{cause}",
                cause = error.reason()
            );
            let hint = phrase!("Close each block and tag. Write \\{{ for two literal braces.");
            findings.add(
                Code::TEMPLATE_INVALID,
                || Place::at_line(file, text, line, column),
                message,
                hint,
            );
            None
        }
    }
}

fn report_too_deep(place: impl FnOnce() -> Place, findings: &mut Findings) {
    let message = phrase!("This template nests deeper than the limit of 64 levels.");
    findings.add(
        Code::TEMPLATE_TOO_DEEP,
        place,
        message,
        phrase!("Use fewer blocks and partials within each other."),
    );
}

/// Refuses to grow past the limit of a prompt.
struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > PROMPT_BYTES {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
