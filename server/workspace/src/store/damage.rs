//! The refusal for a snapshot that cannot give what is needed of it.

use goalpost_model::{Problem, phrase};

pub fn snapshot_damaged(files: &[String]) -> Problem {
    let files = files.join(", ");
    tracing::warn!(%files, "a snapshot is damaged");
    let message = phrase!(
        "The run's snapshot of these is damaged or gone: %{files}",
        files
    );
    Problem::conflict("snapshot-damaged", message).hint(phrase!(
        "Nothing was changed. You can still start a new run."
    ))
}
