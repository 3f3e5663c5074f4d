//! What the loader finds wrong with a package.

use goalpost_model::{
    Locale, Phrase,
    preset::{Diagnostic, Severity},
};

/// A diagnostic's stable code. `docs/format.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
}

macro_rules! codes {
    ($($name:ident = $severity:ident $code:literal,)*) => {
        impl Code {
            $(pub const $name: Self = Self { name: $code, severity: Severity::$severity };)*
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

codes! {
    FILE_MISSING = Error "file-missing",
    FILE_UNREADABLE = Error "file-unreadable",
    FILE_TOO_LARGE = Error "file-too-large",
    PATH_LEAVES_PACKAGE = Error "path-leaves-package",
    ARCHIVE_INVALID = Error "archive-invalid",
    JSON_INVALID = Error "json-invalid",
    VALUE_INVALID = Error "value-invalid",
    ID_INVALID = Error "id-invalid",
    ID_DUPLICATE = Error "id-duplicate",
    SKILL_NOT_REQUIRED = Error "command-skill-not-in-requirements",
    SEVERAL_SKILLS = Error "command-has-several-skills",
    TEMPLATE_INVALID = Error "template-invalid",
    TEMPLATE_TOO_DEEP = Error "template-too-deep",
    PARTIAL_INCLUDES_ITSELF = Error "partial-includes-itself",
    FALLBACK_MISSING = Error "variants-fallback-missing",
    SELECTOR_UNDECLARED = Error "variant-selector-undeclared",
    VARIANT_SHADOWED = Warning "variant-shadowed",
    TRANSLATION_MISSING = Warning "translation-missing",
    RENDERER_UNKNOWN = Warning "renderer-unknown",
    PLACEHOLDER_UNKNOWN = Warning "prelude-placeholder-unknown",
    SKILL_SOURCE_UNKNOWN = Warning "skill-source-unknown",
    KEY_MISSPELT = Warning "key-misspelt",
    KEY_UNSUPPORTED = Warning "key-unsupported",
    TEMPLATE_FAILS = Warning "template-render-fails",
}

/// How much of a line a diagnostic quotes.
const MOST_QUOTED_CHARACTERS: usize = 400;

/// A position in one of the package's files. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub source_line: String,
}

impl Place {
    pub fn start_of(file: &str) -> Self {
        Self::at_line(file, "", 1, 1)
    }

    pub fn at_offset(file: &str, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let before_on_line = before.rsplit('\n').next().unwrap_or_default();
        let column = before_on_line.chars().count() + 1;
        Self::at_line(file, text, line, column)
    }

    pub fn at_line(file: &str, text: &str, line: usize, column: usize) -> Self {
        let whole_line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        Self {
            file: file.to_owned(),
            line,
            column,
            source_line: whole_line.chars().take(MOST_QUOTED_CHARACTERS).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub code: Code,
    pub place: Place,
    pub message: Phrase,
    pub hint: Phrase,
}

impl Finding {
    fn localize(&self, locale: Locale) -> Diagnostic {
        Diagnostic {
            severity: self.code.severity,
            code: self.code.name.to_owned(),
            file: self.place.file.clone(),
            line: self.place.line,
            column: self.place.column,
            message: self.message.text(locale),
            hint: self.hint.text(locale),
            source_line: self.place.source_line.clone(),
        }
    }
}

#[derive(Debug, Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// More of one kind than anybody reads. The cap bounds the work that a hostile package causes.
    pub const MOST_PER_CODE: usize = 100;

    /// Finding a place means reading its file, so `place` is called only below the cap.
    pub fn add(
        &mut self,
        code: Code,
        place: impl FnOnce() -> Place,
        message: Phrase,
        hint: Phrase,
    ) {
        let alike = self.0.iter().filter(|finding| finding.code == code);
        if alike.count() >= Self::MOST_PER_CODE {
            return;
        }
        let finding = Finding {
            code,
            place: place(),
            message,
            hint,
        };
        if !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.0
            .iter()
            .filter(|finding| finding.code.severity == Severity::Error)
    }

    /// Errors first, each kind in the order of the files.
    pub fn localize(&self, locale: Locale) -> Vec<Diagnostic> {
        let mut diagnostics: Vec<Diagnostic> = self
            .0
            .iter()
            .map(|finding| finding.localize(locale))
            .collect();
        diagnostics.sort_by_key(|found| {
            let is_warning = found.severity == Severity::Warning;
            (is_warning, found.file.clone(), found.line, found.column)
        });
        diagnostics
    }
}
