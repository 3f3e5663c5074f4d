//! The files that a strict proof runs its checks on.
//!
//! The agent's work is looked at in the run's own copy, and what the checks write there is taken
//! back. Every other look has a throwaway copy.

mod freshness;
mod ignored_writes;
mod own_copy;
mod test_reports;
mod throwaway;
mod work_files;

pub use self::{
    own_copy::{OwnLook, put_files},
    test_reports::TestReports,
    throwaway::{Start, Throwaway},
    work_files::WorkFiles,
};
