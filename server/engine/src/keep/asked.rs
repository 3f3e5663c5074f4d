//! Keeps a run in the way that was asked for.

use goalpost_model::copy::KeepAs;
use goalpost_support::Result;
use goalpost_workspace::{Direction, keep::BranchName};

use super::{
    as_branch, as_commits,
    as_files::{self, Checking},
    case::Case,
    ticks,
};
use crate::{
    boundary::Machine,
    copies::tracking,
    run::{Decision, KeptBy},
};

/// The caller has the claim on its copies.
pub fn keep(
    case: &mut Case,
    machine: &Machine,
    way: KeepAs,
    is_unchecked: bool,
    name: Option<BranchName>,
) -> Result<()> {
    let kept = try_keeping(case, machine, way, is_unchecked, name);
    tracking::drop_unneeded(&case.changes, &case.snapshots());
    kept
}

fn try_keeping(
    case: &mut Case,
    machine: &Machine,
    way: KeepAs,
    is_unchecked: bool,
    name: Option<BranchName>,
) -> Result<()> {
    if case.record.decision == Decision::Discarded {
        return case.record.decision.ensure_open();
    }
    case.record.decision.ensure_not_half_restored()?;
    case.read_late_changes()?;
    case.ensure_fit_to_keep(is_unchecked)?;
    match way {
        KeepAs::Branch | KeepAs::Pr => as_branch::keep(case, machine, way, is_unchecked, name),
        KeepAs::Commit => as_commits::keep(case, machine, is_unchecked, name.as_ref()),
        KeepAs::Files => {
            let checking = if is_unchecked {
                Checking::Off
            } else {
                Checking::On(machine)
            };
            let is_verified = case.record.has_passed_checks();
            as_files::keep(case, KeptBy::User, checking, is_verified)?;
            ticks::write(case, Direction::Redo);
            case.store(None)
        }
    }
}
