//! A run's private copies, as the engine makes, prepares and clears them.

use std::io;

use goalpost_model::run::Boundary;
use goalpost_sandbox::{Stop, boundary::Launcher};
use goalpost_support::{Result, RunId, text};
use goalpost_workspace::{CopyOrder, PrivateCopy, Scope};

use crate::{
    check::{self, CheckEnd, CheckResult},
    run::{Plan, Record},
    storage::Storage,
    store::{queue, runs},
};

pub fn order<'a>(storage: &'a Storage, scope: &'a Scope, boundary: Boundary) -> CopyOrder<'a> {
    CopyOrder {
        scope,
        boundary,
        left_out: &storage.real_home,
    }
}

/// The project's `setup` command, if this copy still needs it.
pub fn due_setup<'a>(plan: &'a Plan, copy: &PrivateCopy) -> Option<&'a str> {
    plan.setup
        .as_deref()
        .filter(|_| !copy.is_mounted() && !copy.is_set_up())
}

/// Returns the result of a command that failed.
pub fn set_up(
    command: &str,
    copy: &PrivateCopy,
    launcher: &Launcher,
    record: &Record,
    stop: &Stop,
) -> io::Result<Option<CheckResult>> {
    let command = copy.text_inside(command);
    let result = check::run_to_end(&command, launcher, record.limits.check_seconds, stop)?;
    if result.end != CheckEnd::Passed {
        return Ok(Some(result));
    }
    copy.mark_set_up()?;
    Ok(None)
}

/// Frees the copies that a process was about to free when it was killed.
pub fn clear_abandoned(storage: &Storage) -> Result<()> {
    for entry in fs_err::read_dir(&storage.copies)? {
        let id = RunId::from(text::file_name(&entry?.path()).as_str());
        let is_spent = storage.store.read(|tables| {
            if queue::find(tables, &id)?.is_some() {
                return Ok(None);
            }
            Ok(Some(
                runs::find(tables, &id)?.is_none_or(|record| record.is_decided()),
            ))
        })?;
        let copies = storage.copies_of(&id);
        let Some(is_spent) = is_spent.filter(|is_spent| *is_spent || copies.has_trial()) else {
            continue;
        };
        // Whoever has the claim is at work on them.
        let Ok(_claim) = copies.claim() else { continue };
        if is_spent {
            copies.free()?;
        } else {
            copies.free_trial()?;
        }
    }
    Ok(())
}
