//! Brings an ended run's changes to the user, and takes them out again. The caller holds the run.

pub mod as_branch;
pub mod as_files;
pub mod at_end;
pub mod case;
mod description;
pub mod landing;
mod neighbours;
pub mod refusal;
mod trial;
pub mod undoing;
