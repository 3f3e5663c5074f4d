//! Where snapshots lie. Each repository has a *shadow*: a git folder of Goalpost's own, which stores
//! files exactly as they are on disk and leaves the user's objects, index and branches alone.
//!
//! Objects are in git's format, so that git can diff them. They are written and read here, because
//! git trusts any object whose file exists and cannot restore a file in one step. What holds:
//!
//! - An object gets its name only once it is whole and on disk.
//! - An object is trusted only while it is sealed, and is checked against its hash when it is read.
//! - The names of the references say what must stay. All else but the objects is a cache.
//! - Whoever uses a shadow shares its lock. Whoever removes something from it holds the lock alone.

mod batch;
mod cleanup;
mod content;
mod damage;
mod files;
mod git_tools;
mod hashes;
mod lock;
mod object_id;
mod objects;
mod references;
mod scratch;
mod shadow;
mod snapshots;
mod tree;

pub use batch::Batch;
pub use content::{Content, Kind, blob_id};
pub use damage::snapshot_damaged;
pub use files::{Files, Mode, Version};
pub use git_tools::{
    PATCH_CUT, TextMerge, count_lines, patches, renames, unignored_files, users_files,
};
pub use hashes::{Hashes, is_unchanged_since};
pub use lock::{Attempt, Lock, Sharing};
pub use object_id::ObjectId;
pub use shadow::Shadow;
pub use snapshots::{LARGEST_TEXT_BYTES, Snapshots};
pub use tree::{Trees, changed_files, changed_versions, visit_files};
