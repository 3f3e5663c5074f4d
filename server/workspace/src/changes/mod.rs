//! What a run changed: snapshots before and after its work, and what can be told from them.

mod changed_files;
mod comparison;
mod diff;
mod leftovers;
mod record;
mod stored_work;
mod warning;

pub use changed_files::ChangedFiles;
pub use comparison::Comparison;
pub use leftovers::{Leftovers, some_of};
pub use record::{Changes, Survey};
pub use stored_work::StoredWork;
pub use warning::ChangeWarning;
