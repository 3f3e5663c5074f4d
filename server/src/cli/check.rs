//! `goalpost check`: diagnostics as a compiler prints them.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::Args;
use goalpost_library::presets;
use goalpost_model::preset::{Diagnostic, Severity};
use goalpost_support::{
    Result,
    text::{path_text, printable},
};
use serde::Serialize;

use super::{
    common::{Common, Exit, LOCALE},
    terminal::{BAD, GOOD, PLAIN, WARNING, styled},
};

#[derive(Args)]
pub struct Check {
    /// Package folders or zips, or folders of packages
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Check {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let mut reports = Vec::new();
        for given in self.paths {
            let mut packages = presets::packages_in(&given);
            // A zip, or something whose report will say why it is no package.
            if packages.is_empty() {
                packages.push(given);
            }
            for path in packages {
                reports.push(Report::of(&path)?);
            }
        }
        common.terminal().answer(&reports, |reports| {
            reports.iter().map(Report::describe).collect()
        });
        let has_errors = |report: &Report| report.count(Severity::Error) > 0;
        if reports.iter().any(has_errors) {
            return Ok(Exit::Failure);
        }
        Ok(Exit::Success)
    }
}

#[derive(Serialize)]
struct Report {
    path: String,
    id: String,
    enabled: bool,
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    fn of(path: &Path) -> Result<Self> {
        let package = presets::load_path(path)?;
        Ok(Self {
            path: path_text(path),
            id: package.id.clone(),
            enabled: package.is_enabled(),
            diagnostics: package.diagnostics(LOCALE),
        })
    }

    fn count(&self, severity: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == severity)
            .count()
    }

    fn describe(&self) -> String {
        let errors = self.count(Severity::Error);
        let warnings = self.count(Severity::Warning);
        let verdict = if errors > 0 {
            styled(BAD, "disabled")
        } else if self.enabled {
            styled(GOOD, "ok")
        } else {
            styled(WARNING, "turned off")
        };
        let summary = format!(
            "{} ({}): {}, {}",
            self.id,
            self.path,
            counted(errors, "error"),
            counted(warnings, "warning")
        );
        let annotated = annotate(&self.diagnostics, Path::new(&self.path));
        format!("{annotated}{verdict} {}\n", styled(PLAIN, &summary))
    }
}

fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// Each diagnostic with the line that it is about. `folder` is the package's.
pub fn annotate(diagnostics: &[Diagnostic], folder: &Path) -> String {
    let mut text = String::new();
    for diagnostic in diagnostics {
        text.push_str(&annotate_one(diagnostic, folder));
        text.push_str("\n\n");
    }
    text
}

fn annotate_one(diagnostic: &Diagnostic, folder: &Path) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let source = printable(&diagnostic.source_line);
    let path = printable(&path_text(&folder.join(&diagnostic.file)));
    let underline = AnnotationKind::Primary.span(word_at(&source, diagnostic.column));
    let snippet = Snippet::source(&source)
        .line_start(diagnostic.line)
        .path(path)
        .annotation(underline);
    let hint = Level::HELP
        .with_name("hint")
        .message(printable(&diagnostic.hint));
    let group = level
        .primary_title(printable(&diagnostic.message))
        .id(&diagnostic.code)
        .element(snippet)
        .element(hint);
    Renderer::styled().render(&[group])
}

/// The bytes of the word that starts in a column, which counts characters from 1.
fn word_at(line: &str, column: usize) -> Range<usize> {
    let start = match line.char_indices().nth(column.saturating_sub(1)) {
        Some((offset, _)) => offset,
        None => line.len(),
    };
    match line[start..].find([' ', ',', ':']) {
        Some(length) => start..start + length,
        None => start..line.len(),
    }
}
