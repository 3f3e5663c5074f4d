//! Compiles one template, unless that would take too long or overflow the stack.

use goalpost_model::phrase;
use handlebars::Template;

use super::{helpers, nesting};
use crate::package::{
    files::TextFile,
    finding::{Code, Findings, Place},
};

/// Handlebars finds each tag's line by reading from the start, so this product is its time to
/// compile.
const MOST_TAGS_TIMES_BYTES: usize = 1_000_000_000;

pub fn compile(name: &str, file: &TextFile, findings: &mut Findings) -> Option<Template> {
    let TextFile { path, text } = file;
    if let Some(offset) = nesting::too_deep_at(text) {
        nesting::report_too_deep(|| Place::at_offset(path, text, offset), findings);
        return None;
    }
    let tags = text.matches("{{").count();
    if tags.saturating_mul(text.len()) > MOST_TAGS_TIMES_BYTES {
        let place = || Place::start_of(path);
        let message = phrase!("This template has too many tags for its length.");
        let hint = phrase!("Split it into partials.");
        findings.add(Code::FILE_TOO_LARGE, place, message, hint);
        return None;
    }
    match Template::compile_with_name(text.as_str(), name.to_owned()) {
        Ok(mut template) => {
            helpers::apply(&mut template);
            Some(template)
        }
        Err(error) => {
            let (line, column) = error.pos().unwrap_or((1, 1));
            let place = || Place::at_line(path, text, line, column);
            let cause = error.reason();
            let message = phrase!("This template does not compile: %{cause}", cause);
            let hint = phrase!("Close each block and tag. Write \\{{ for two literal braces.");
            findings.add(Code::TEMPLATE_INVALID, place, message, hint);
            None
        }
    }
}
