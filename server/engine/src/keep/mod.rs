//! Brings an ended run's changes to the user, and takes them out again. The caller holds the run.

pub mod as_branch;
pub mod as_commits;
pub mod as_files;
pub mod asked;
pub mod at_end;
pub mod case;
mod description;
pub mod editing;
pub mod landing;
mod neighbours;
mod on_branch;
pub mod refusal;
mod series;
pub mod ticks;
pub mod trial;
pub mod undoing;
