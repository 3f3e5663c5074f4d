//! A run's state in the reader's language.

use goalpost_model::run::Status;

pub fn status_word(status: Status) -> String {
    match status {
        Status::Queued => t!("Queued"),
        Status::Running => t!("Running"),
        Status::Waiting => t!("Waiting"),
        Status::Verified => t!("Verified"),
        Status::Done => t!("Done"),
        Status::Stopped => t!("Stopped"),
        Status::Failed => t!("Failed"),
        Status::Cancelled => t!("Cancelled"),
        Status::Interrupted => t!("Interrupted"),
    }
}
