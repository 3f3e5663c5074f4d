//! One file's changes as rows, with colours and changed words. Nothing here does I/O.

mod alignment;
pub mod colours;
mod kinds;
mod line_html;
mod view;
mod words;

pub use self::{
    kinds::{is_lockfile, picture_type},
    view::{Content, Excerpt, FileChange, LARGEST_FILE},
};
