//! `goalpost check`: diagnostics as a compiler prints them.

use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::Args;
use goalpost_engine::{
    Result, library,
    text::{path_text, printable},
};
use goalpost_model::preset::{Diagnostic, Severity};
use serde::Serialize;

use super::{
    Common, Exit, LOCALE,
    terminal::{BAD, GOOD, PLAIN, WARNING, styled},
};

#[derive(Args)]
pub struct Check {
    /// Package folders or zips, or folders of packages
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    path: String,
    id: String,
    enabled: bool,
    diagnostics: Vec<Diagnostic>,
}

fn count(diagnostics: &[Diagnostic], severity: Severity) -> usize {
    diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == severity)
        .count()
}

impl Check {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let mut reports = Vec::new();
        for given in self.paths {
            let inside = library::packages_in(&given);
            for path in if inside.is_empty() {
                vec![given]
            } else {
                inside
            } {
                let package = library::load_path(&path)?;
                reports.push(Report {
                    path: path_text(&path),
                    enabled: package.is_enabled(),
                    diagnostics: package.diagnostics(LOCALE),
                    id: package.id,
                });
            }
        }
        common
            .terminal()
            .answer(&reports, |reports| reports.iter().map(describe).collect());
        Ok(
            if reports
                .iter()
                .any(|report| count(&report.diagnostics, Severity::Error) > 0)
            {
                Exit::Failure
            } else {
                Exit::Success
            },
        )
    }
}

fn describe(report: &Report) -> String {
    let [errors, warnings] =
        [Severity::Error, Severity::Warning].map(|severity| count(&report.diagnostics, severity));
    let verdict = match (errors, report.enabled) {
        (0, true) => styled(GOOD, "ok"),
        (0, false) => styled(WARNING, "turned off"),
        _ => styled(BAD, "disabled"),
    };
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let summary = format!(
        "{} ({}): {}, {}",
        report.id,
        report.path,
        counted(errors, "error"),
        counted(warnings, "warning")
    );
    format!(
        "{}{verdict} {}\n",
        annotate(&report.diagnostics, Path::new(&report.path)),
        styled(PLAIN, &summary)
    )
}

pub fn annotate(diagnostics: &[Diagnostic], folder: &Path) -> String {
    let annotate_one = |diagnostic: &Diagnostic| {
        let level = if diagnostic.severity == Severity::Error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let source = printable(&diagnostic.source_line);
        let start = source
            .char_indices()
            .nth(diagnostic.column.saturating_sub(1))
            .map_or(source.len(), |(start, _)| start);
        let word = source[start..]
            .find([' ', ',', ':'])
            .unwrap_or(source.len() - start);
        let snippet = Snippet::source(&source)
            .line_start(diagnostic.line)
            .path(printable(&path_text(&folder.join(&diagnostic.file))));
        let group = level
            .primary_title(printable(&diagnostic.message))
            .id(&diagnostic.code)
            .element(snippet.annotation(AnnotationKind::Primary.span(start..start + word)))
            .element(
                Level::HELP
                    .with_name("hint")
                    .message(printable(&diagnostic.hint)),
            );
        Renderer::styled().render(&[group]) + "\n\n"
    };
    diagnostics.iter().map(annotate_one).collect()
}
