//! The files that a strict proof runs its checks on.
//!
//! The agent's work is looked at in the run's own copy, and what the checks write there is taken
//! back. Every other look has a throwaway copy.

mod freshness;
mod ignored_writes;
mod own_copy;
mod throwaway;
mod work_files;

pub use self::{
    freshness::Builders,
    own_copy::OwnLook,
    throwaway::{Start, Throwaway},
    work_files::WorkFiles,
};
