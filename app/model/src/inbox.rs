//! Runs, sorted by what they ask of the user.

use macro_rules_attribute::apply;

use crate::{Phrase, phrase};

#[apply(wire)]
#[derive(Copy, Eq)]
pub enum Shelf {
    /// It ended short of its goal.
    #[serde(rename = "needs-you")]
    NeedsYou,
    /// It has changes to keep, or a result that the user has not seen.
    Ready,
    Working,
    /// It goes on by itself at a set time.
    Scheduled,
    Earlier,
}

impl Shelf {
    pub const ALL: [Self; 5] = [
        Self::NeedsYou,
        Self::Ready,
        Self::Working,
        Self::Scheduled,
        Self::Earlier,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NeedsYou => "needs-you",
            Self::Ready => "ready",
            Self::Working => "working",
            Self::Scheduled => "scheduled",
            Self::Earlier => "earlier",
        }
    }

    pub fn title(self) -> Phrase {
        match self {
            Self::NeedsYou => phrase!("Needs you"),
            Self::Ready => phrase!("Ready to review"),
            Self::Working => phrase!("Working"),
            Self::Scheduled => phrase!("Scheduled"),
            Self::Earlier => phrase!("Earlier"),
        }
    }
}
