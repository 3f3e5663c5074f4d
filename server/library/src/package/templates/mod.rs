//! A package's Handlebars templates: compiled once, rendered within bounds.

mod compile;
mod helpers;
mod nesting;
mod partials;
mod references;

use std::{collections::BTreeMap, io};

use goalpost_model::{Phrase, Problem, limits::PROMPT_BYTES, phrase};
use goalpost_support::Result;
use handlebars::{Handlebars, RenderError, RenderErrorReason};
use serde_json::Value;

pub use self::helpers::print;
use self::{compile::compile, references::Reference};
use super::{
    document::Document,
    files::Files,
    finding::{Code, Findings},
    spec,
};

/// The values that a template can name.
pub type Context = serde_json::Map<String, Value>;

#[derive(Default)]
pub struct Templates {
    /// Templates under the path that names them, and partials under their names.
    registry: Handlebars<'static>,
    /// The file of each name. One that cannot be read or compiled is here too, or each use of it
    /// would be reported as undeclared.
    paths: BTreeMap<String, String>,
    /// The path of `prompts.json`, which the paths of templates are relative to.
    base: String,
}

impl Templates {
    pub fn load(
        prompts: &spec::Prompts,
        document: &Document,
        files: &Files,
        findings: &mut Findings,
    ) -> Self {
        let mut registry = Handlebars::new();
        registry.register_escape_fn(handlebars::no_escape);
        registry.set_strict_mode(prompts.rendering.strict_variables);
        helpers::register(&mut registry);

        let base = document.path.clone();
        let mut paths = BTreeMap::new();
        for reference in references::all(prompts, &base) {
            let Reference {
                name,
                pointer,
                path,
            } = reference;
            if paths.contains_key(&name) {
                continue;
            }
            let Some(file) = files.follow(&base, path, || document.place(&pointer), findings)
            else {
                paths.insert(name, path.to_owned());
                continue;
            };
            if let Some(template) = compile(&name, &file, findings) {
                registry.register_template(&name, template);
            }
            paths.insert(name, file.path);
        }
        partials::check(&registry, &paths, files, findings);
        Self {
            registry,
            paths,
            base,
        }
    }

    /// Renders the template that `prompts.json` names by `path`, trimmed.
    pub fn render(&self, path: &str, context: &Context) -> Result<String> {
        let name = references::template_name(&self.base, path);
        let error = match self.render_named(&name, context) {
            Ok(text) => return Ok(text),
            Err(error) => error,
        };
        // Writing fails only at the limit.
        if matches!(error.reason(), RenderErrorReason::IOError(_)) {
            return Err(prompt_too_large());
        }
        let message = describe(&error, self.path_at_fault(&name, &error));
        let hint = phrase!("`goalpost check` and the preset's page show all its diagnostics.");
        Err(Problem::bad_input("template-failed", message).hint(hint))
    }

    /// Renders each template with blank answers, to find unknown helpers and undeclared names early.
    pub fn try_out(&self, context: &Context, files: &Files, findings: &mut Findings) {
        for name in self.paths.keys() {
            if references::is_partial(name) {
                continue;
            }
            let Err(error) = self.render_named(name, context) else {
                continue;
            };
            let path = self.path_at_fault(name, &error);
            let (line, column) = error.line_no.zip(error.column_no).unwrap_or((1, 1));
            let place = || files.place(path, line, column);
            let hint = phrase!("Correct the name, or declare it in inputs.");
            findings.add(Code::TEMPLATE_FAILS, place, describe(&error, path), hint);
        }
    }

    fn render_named(&self, name: &str, context: &Context) -> Result<String, RenderError> {
        let mut output = BoundedOutput(Vec::new());
        helpers::reset_item_budget();
        self.registry.render_to_write(name, context, &mut output)?;
        Ok(String::from_utf8_lossy(&output.0).trim().to_owned())
    }

    /// The file in which rendering failed, which may be a partial's.
    fn path_at_fault<'a>(&'a self, rendered_name: &'a str, error: &RenderError) -> &'a str {
        if let Some(failing_name) = &error.template_name
            && let Some(path) = self.paths.get(failing_name)
        {
            return path;
        }
        match self.paths.get(rendered_name) {
            Some(path) => path.as_str(),
            None => rendered_name,
        }
    }
}

fn describe(error: &RenderError, path: &str) -> Phrase {
    if let RenderErrorReason::MissingVariable(Some(name)) = error.reason() {
        return phrase!(
            "%{path} cannot be rendered: nothing is called “%{name}”.",
            path,
            name
        );
    }
    let cause = error.reason();
    phrase!("%{path} cannot be rendered: %{cause}", path, cause)
}

pub fn prompt_too_large() -> Problem {
    let message = phrase!("The rendered prompt is over the limit of 4 MiB.");
    let hint = phrase!("Put long material in a file, and name the file in your answer.");
    Problem::too_large(message).hint(hint)
}

/// Refuses to grow past the limit of a prompt.
struct BoundedOutput(Vec<u8>);

impl io::Write for BoundedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > PROMPT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
