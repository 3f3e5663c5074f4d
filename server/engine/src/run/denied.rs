//! What the boundary has refused a run.

use goalpost_model::{
    Locale, Phrase,
    allowance::{AllowKind, Allowance, Denial},
    phrase,
};
use goalpost_sandbox::network::Reach;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denied {
    pub subject: Allowance,
    pub count: u32,
    pub cure: Cure,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cure {
    Allow,
    /// It lies in the project, whose marks decide.
    Scope,
    /// The run means to listen there itself, and shares the user's port numbers.
    FreePort,
    /// It has named `/tmp`, where it has none of its own.
    TemporaryFolder,
    None,
}

/// What an allowance lets a run do.
pub fn action_of(allowance: &Allowance) -> Phrase {
    let what = &allowance.what;
    match allowance.kind {
        AllowKind::Read => phrase!("read `%{what}`", what),
        AllowKind::Write => phrase!("write `%{what}`", what),
        AllowKind::Reach if what == "*" => phrase!("reach the whole web"),
        AllowKind::Reach => phrase!("reach `%{what}`", what),
        AllowKind::Variable => phrase!("use the variable `%{what}`", what),
    }
}

impl Denied {
    pub fn once(subject: Allowance) -> Self {
        Self {
            subject,
            count: 1,
            cure: Cure::Allow,
        }
    }

    pub fn phrase(&self) -> Phrase {
        let reach = self
            .subject
            .what
            .parse()
            .ok()
            .filter(|_| self.subject.kind == AllowKind::Reach);
        let sentence = match (self.cure, reach) {
            (Cure::Scope, _) => {
                phrase!("It may not %{action}, which is marked read or is protected.")
            }
            (Cure::FreePort, _) => phrase!(
                "It may not %{action}, where a server of yours listens. Stop that, so that the run can start its own."
            ),
            (Cure::TemporaryFolder, _) => phrase!(
                "It may not %{action}. On this machine a run's temporary files go in `$TMPDIR`."
            ),
            (Cure::None, _) => phrase!(
                "It may not %{action}, which is the system's or a toolchain's, or is hidden."
            ),
            (_, Some(Reach::Port(_))) => phrase!(
                "It may not %{action}. That is a port of your own machine, and what it changed there would last."
            ),
            (_, Some(Reach::Socket(_))) => {
                phrase!("It may not %{action}. What listens there acts outside the boundary.")
            }
            _ => phrase!("It may not %{action}."),
        };
        sentence.with("action", action_of(&self.subject))
    }

    /// For a check that this has broken.
    pub fn advice(&self) -> Phrase {
        let is_port = matches!(self.subject.what.parse(), Ok(Reach::Port(_)));
        let cure = match self.cure {
            Cure::TemporaryFolder => phrase!("Have the check use `$TMPDIR`."),
            _ if is_port => {
                phrase!("Allow that, or give the run its own with `services` in goalpost.toml.")
            }
            _ => phrase!("Allow that."),
        };
        phrase!("%{cure} If the check does not need it, just continue the run.").with("cure", cure)
    }

    pub fn describe(&self, locale: Locale) -> Denial {
        Denial {
            kind: self.subject.kind,
            what: self.subject.what.clone(),
            count: self.count,
            text: self.phrase().text(locale),
            can_allow: self.cure == Cure::Allow,
        }
    }
}
