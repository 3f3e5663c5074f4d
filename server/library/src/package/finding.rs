//! What the loader finds wrong with a package.

use goalpost_model::{
    Locale, Phrase,
    preset::{Diagnostic, Severity},
};

/// A diagnostic's stable code. `docs/format.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub &'static str, pub Severity);

macro_rules! codes {
    ($($name:ident = $severity:ident $code:literal,)*) => {
        impl Code {
            $(pub const $name: Self = Self($code, Severity::$severity);)*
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
    TEMPLATE_FAILS = Warning "template-render-fails",
}

/// A position in one of the package's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub source_line: String,
}

impl Place {
    pub fn start_of(file: &str) -> Self {
        Self::at_offset(file, "", 0)
    }

    pub fn at_offset(file: &str, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before
            .rsplit('\n')
            .next()
            .unwrap_or_default()
            .chars()
            .count()
            + 1;
        Self::at_line(file, text, before.matches('\n').count() + 1, column)
    }

    pub fn at_line(file: &str, text: &str, line: usize, column: usize) -> Self {
        let source_line = text
            .lines()
            .nth(line.saturating_sub(1))
            .unwrap_or_default()
            .chars()
            .take(400)
            .collect();
        Self {
            file: file.to_owned(),
            line,
            column,
            source_line,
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
    pub fn localize(&self, locale: Locale) -> Diagnostic {
        let Place {
            file,
            line,
            column,
            source_line,
        } = self.place.clone();
        let (message, hint) = (self.message.text(locale), self.hint.text(locale));
        Diagnostic {
            severity: self.code.1,
            code: self.code.0.into(),
            file,
            line,
            column,
            message,
            hint,
            source_line,
        }
    }
}

#[derive(Debug, Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    /// More of one kind than anybody reads. The cap bounds the work that a hostile package causes.
    pub const MOST_PER_CODE: usize = 100;

    pub fn add(
        &mut self,
        code: Code,
        place: impl FnOnce() -> Place,
        message: Phrase,
        hint: Phrase,
    ) {
        if self.0.iter().filter(|finding| finding.code == code).count() < Self::MOST_PER_CODE {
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
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.0
            .iter()
            .filter(|finding| finding.code.1 == Severity::Error)
    }

    /// Errors first, each kind in the order of the files.
    pub fn localize(&self, locale: Locale) -> Vec<Diagnostic> {
        let mut diagnostics: Vec<_> = self
            .0
            .iter()
            .map(|finding| finding.localize(locale))
            .collect();
        diagnostics.sort_by_key(|d| {
            (
                d.severity == Severity::Warning,
                d.file.clone(),
                d.line,
                d.column,
            )
        });
        diagnostics
    }
}
