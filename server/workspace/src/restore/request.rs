//! What the user asks of undo.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Back to before the run.
    Undo,
    /// Forward to what the run left.
    Redo,
}

#[derive(Clone, Debug)]
pub struct Restore {
    pub direction: Direction,
    /// Whether files that the user has edited go too. The opposite step brings them back.
    pub force: bool,
    /// Whether the user knows it as keeping a copy, and not as a redo.
    pub is_keep: bool,
    /// Where such files are copied first. It is made only if there is one.
    pub rescue_folder: PathBuf,
}
