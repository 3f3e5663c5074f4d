//! A build tool trusts output that is newer than its sources, whoever has written it.

use std::{
    fs::File,
    os::unix::fs::PermissionsExt,
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

use goalpost_proof::Work;
use goalpost_support::Result;

use super::work_files::WorkFiles;
use crate::{
    copy::dates::renew, copy_layout::CopyLayout, file_writing::remove_if_there,
    generated::is_bytecode, snapshot::is_real_folder,
};

/// The tools among the checks that make programs anew.
#[derive(Clone, Copy, Default)]
pub struct Builders {
    pub cargo: bool,
    pub make: bool,
}

/// Has the checks build again what the agent has built, in a copy that holds its work.
pub fn distrust_output(copy: &CopyLayout, work: &WorkFiles, builders: Builders) -> Result<()> {
    if builders.cargo || builders.make {
        for name in work.changed() {
            renew(&copy.place_of(&work.path_of(name)))?;
        }
    }
    for path in work.writes.build_output.iter().chain(&work.writes.others) {
        let mut places = vec![copy.frozen_place_of(path), copy.place_of(path)];
        places.retain(|place| place.parent().is_some_and(is_real_folder));
        let is_program = places.last().is_some_and(|place| is_program(place));
        // A library may have been built from a package that the agent had edited in its own cache.
        let is_library = path
            .extension()
            .is_some_and(|ending| ending == "rlib" || ending == "rmeta");
        let is_cargos = (is_program || is_library) && path.iter().any(|part| part == "target");
        if is_bytecode(path) || (builders.cargo && is_cargos) {
            places.iter().try_for_each(|place| remove_if_there(place))?;
        } else if builders.make && is_program {
            // Make may have no rule for it, so it stays. A frozen one would share its date.
            let place = copy.place_of(path);
            if places.contains(&place)
                && let Ok(file) = File::open(place)
            {
                file.set_modified(UNIX_EPOCH + Duration::from_secs(1))?;
            }
        }
    }
    Ok(())
}

fn is_program(place: &Path) -> bool {
    place.symlink_metadata().is_ok_and(|found| {
        let is_object = place.extension().is_some_and(|ending| ending == "o");
        let is_incremental = place.iter().any(|part| part == "incremental");
        found.is_file() && !is_incremental && (is_object || found.permissions().mode() & 0o100 != 0)
    })
}
