//! Why a transaction is rolled back.

use std::error::Error;

use goalpost_model::{Problem, ProblemKind, phrase};

pub type StoreResult<T> = Result<T, StoreError>;

#[derive(Debug)]
pub enum StoreError {
    Database(rusqlite::Error),
    /// What was read does not allow the work.
    Refused(Problem),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error)
    }
}

impl From<Problem> for StoreError {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Database(error) => unusable(error),
            StoreError::Refused(problem) => problem,
        }
    }
}

pub fn unusable(error: impl Error + Send + Sync + 'static) -> Problem {
    let message = phrase!("Goalpost cannot use its database: %{error}", error);
    Problem::new(ProblemKind::Internal, "storage-failed", message)
        .hint(phrase!("Make room on the disk, then try again."))
        .caused_by(error)
}
