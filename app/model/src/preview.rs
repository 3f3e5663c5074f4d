//! The project's dev server, started on a run's work.

use macro_rules_attribute::apply;

#[apply(wire)]
#[derive(Copy, Default, Eq)]
pub enum PreviewState {
    #[default]
    Stopped,
    Starting,
    Ready,
    Failed,
}

#[apply(wire)]
#[derive(Default)]
pub struct Preview {
    pub state: PreviewState,
    /// From `goalpost.toml`.
    pub command: Option<String>,
    /// It stays the same over a follow-up.
    pub url: Option<String>,
    /// Why it has failed, and the end of what the server printed.
    pub error: Option<String>,
    pub output: Option<String>,
}
