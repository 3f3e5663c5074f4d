//! Fetches a folder, a zip or a git source to where it can be looked at. Nothing in it is run.

mod address;
mod archive;
mod checkout;
mod download;
mod fetcher;
mod limits;
mod replacement;
mod staging;
mod tree;

pub use self::{
    address::is_same_source,
    archive::unpack,
    fetcher::{Fetched, Fetcher},
    replacement::Replacement,
    staging::Staging,
    tree::{copy_tree, files_in, folders_holding, sha256_of},
};
