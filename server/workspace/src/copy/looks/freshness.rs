//! A build tool trusts output that seems no older than its sources, whoever has written it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    fs::File,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use goalpost_proof::Work;
use goalpost_support::{Result, text::file_name};

use super::work_files::WorkFiles;
use crate::{
    copy::dates::renew, copy_layout::CopyLayout, file_writing::remove_if_there,
    generated::is_bytecode, snapshot::is_real_folder,
};

/// Has the checks build again what the agent has built, in a copy that holds its work.
pub fn distrust_output(copy: &CopyLayout, work: &WorkFiles) -> Result<()> {
    let changed: Vec<PathBuf> = work
        .changed()
        .iter()
        .map(|name| work.path_of(name))
        .collect();
    for path in &changed {
        renew(&copy.place_of(path))?;
    }
    drop_bytecode(copy, &changed)?;
    for path in work.writes.build_output.iter().chain(&work.writes.others) {
        let mut places = vec![copy.frozen_place_of(path), copy.place_of(path)];
        places.retain(|place| place.parent().is_some_and(is_real_folder));
        let is_program = places.last().is_some_and(|place| is_program(place));
        // A library may have been built from a package that the agent had edited in its own cache.
        let is_library = path
            .extension()
            .is_some_and(|ending| ending == "rlib" || ending == "rmeta");
        // Only cargo itself calls for these, and it makes them again.
        let is_cargos = (is_program || is_library)
            && path.iter().any(|part| part == "target")
            && path.iter().any(|part| part == "deps" || part == "build");
        if is_bytecode(path) || is_cargos {
            places.iter().try_for_each(|place| remove_if_there(place))?;
        } else if is_program {
            // No build may have a rule for it, so it stays. A frozen one would share its date.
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

/// Python knows a source by its size and its whole second, which two versions can share.
pub fn drop_bytecode(copy: &CopyLayout, sources: &[PathBuf]) -> Result<()> {
    let mut by_cache: BTreeMap<PathBuf, BTreeSet<&OsStr>> = BTreeMap::new();
    for source in sources {
        if source.extension().is_some_and(|ending| ending == "py") {
            let stems = by_cache.entry(source.with_file_name("__pycache__"));
            stems.or_default().extend(source.file_stem());
        }
    }
    for (cache, stems) in by_cache {
        let places = [copy.frozen_place_of(&cache), copy.place_of(&cache)];
        for folder in places.iter().filter(|place| is_real_folder(place)) {
            for file in folder.read_dir()?.flatten().map(|entry| entry.path()) {
                let name = file_name(&file);
                let mut stems_of_name = name.match_indices('.').map(|(end, _)| &name[..end]);
                if stems_of_name.any(|stem| stems.contains(OsStr::new(stem))) {
                    remove_if_there(&file)?;
                }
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
