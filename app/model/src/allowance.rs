//! What the boundary refuses, and what the user lets through.

use macro_rules_attribute::apply;

#[apply(wire)]
#[derive(Copy, Eq, PartialOrd, Ord)]
pub enum AllowKind {
    Read,
    Write,
    Reach,
    Variable,
}

impl AllowKind {
    pub const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Reach, Self::Variable];

    /// As `goalpost allow` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Reach => "reach",
            Self::Variable => "variable",
        }
    }
}

#[apply(wire)]
#[derive(Eq, PartialOrd, Ord)]
pub struct Allowance {
    pub kind: AllowKind,
    /// A path; a host, port or socket; or a variable's name.
    pub what: String,
}

#[apply(wire)]
pub struct Denial {
    pub kind: AllowKind,
    pub what: String,
    pub count: u32,
    /// What it is, and what allowing it would mean.
    pub text: String,
    /// False where no setting would help, or should.
    pub can_allow: bool,
}

#[apply(wire)]
pub struct AllowRequest {
    /// Some of the run's `denied`, each by its `kind` and `what`.
    pub denied: Vec<Allowance>,
}

/// What a run would be able to read and reach.
#[apply(wire)]
pub struct Outlook {
    pub summary: String,
    /// What this machine's boundary cannot hold, or why there is none.
    pub caveat: Option<String>,
    /// False where a run is refused, unless its `boundary` is `advisory`.
    pub has_boundary: bool,
    /// What the preset and `goalpost.toml` ask for, and is not allowed yet.
    pub asks: Option<String>,
}

/// Allows what an outlook's `asks` names, unless that has changed since.
#[apply(wire)]
pub struct Consent {
    pub project: String,
    pub asks: String,
}
