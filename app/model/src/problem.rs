//! Why a request was refused: the cause, and what to do next.

use std::{collections::BTreeMap, error::Error, fmt, io, sync::Arc};

use macro_rules_attribute::apply;

use crate::{Locale, Phrase, phrase};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Decides the HTTP status and the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    BadInput,
    TooLarge,
    NotFound,
    Conflict,
    RequirementUnmet,
    Unauthorized,
    Forbidden,
    Unreachable,
    Internal,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub code: &'static str,
    pub message: Phrase,
    pub hint: Option<Box<Phrase>>,
    /// The flags or commands for what the hint says. Only the command line shows them.
    pub command_line: Option<Box<Phrase>>,
    /// What is wrong with each answer, by field name.
    pub fields: BTreeMap<String, Phrase>,
    pub cause: Option<Cause>,
}

/// The error behind a problem. It is boxed twice to be one word wide, which keeps results small.
pub type Cause = Arc<Box<dyn Error + Send + Sync>>;

impl Problem {
    pub fn new(kind: ProblemKind, code: &'static str, message: Phrase) -> Self {
        Self {
            kind,
            code,
            message,
            hint: None,
            command_line: None,
            fields: BTreeMap::new(),
            cause: None,
        }
    }

    pub fn bad_input(code: &'static str, message: Phrase) -> Self {
        Self::new(ProblemKind::BadInput, code, message)
    }

    pub fn not_found(code: &'static str, message: Phrase) -> Self {
        Self::new(ProblemKind::NotFound, code, message)
    }

    pub fn conflict(code: &'static str, message: Phrase) -> Self {
        Self::new(ProblemKind::Conflict, code, message)
    }

    pub fn too_large(message: Phrase) -> Self {
        Self::new(ProblemKind::TooLarge, "too-large", message)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ProblemKind::Internal, "internal", Phrase::verbatim(cause))
    }

    pub fn hint(self, hint: Phrase) -> Self {
        Self {
            hint: Some(Box::new(hint)),
            ..self
        }
    }

    pub fn on_command_line(self, words: impl fmt::Display) -> Self {
        Self {
            command_line: Some(Box::new(Phrase::verbatim(words))),
            ..self
        }
    }

    pub fn caused_by(self, cause: impl Error + Send + Sync + 'static) -> Self {
        Self {
            cause: Some(Arc::new(Box::new(cause))),
            ..self
        }
    }

    /// Also shows the message beside a field.
    pub fn at(mut self, field: &str) -> Self {
        self.fields.insert(field.to_owned(), self.message.clone());
        self
    }

    pub fn localize(&self, locale: Locale) -> ApiError {
        ApiError {
            code: self.code.to_owned(),
            message: self.message.text(locale),
            hint: self.hint.as_ref().map(|hint| hint.text(locale)),
            fields: self
                .fields
                .iter()
                .map(|(name, text)| (name.clone(), text.text(locale)))
                .collect(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(formatter)
    }
}

impl Error for Problem {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        let cause = self.cause.as_deref()?;
        Some(cause.as_ref())
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        let mut problem = Self::internal(&error);
        if error.kind() == io::ErrorKind::StorageFull {
            problem = problem.hint(phrase!("Make room on the disk, then try again."));
        }
        problem.caused_by(error)
    }
}

/// The body of every error answer.
#[apply(wire)]
pub struct ApiError {
    pub code: String,
    pub message: String,
    pub hint: Option<String>,
    pub fields: BTreeMap<String, String>,
}
