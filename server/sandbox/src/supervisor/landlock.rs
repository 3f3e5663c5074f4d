//! The boundary on Linux without namespaces. Landlock confines files, and a filter of calls the rest.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::thread::{
    CapabilitySet, capabilities, remove_capability_from_bounding_set, set_capabilities,
};

use super::{THIS_PROGRAM, call_filter, channel::Grant, layer::Layer};
use crate::boundary::{Permission, Policy};

/// Before it, no file can be moved to another folder.
const OLDEST: ABI = ABI::V2;
const NEWEST: ABI = ABI::V6;
const DEVICES: [&str; 9] = [
    "null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm",
];

pub fn grants(policy: &Policy, layer: &Layer) -> Vec<(PathBuf, Grant)> {
    let rules = &policy.rules;
    let devices = DEVICES
        .iter()
        .map(|name| (Path::new("/dev").join(name), Grant::Write));
    let mut grants: Vec<_> = devices.collect();
    grants.extend([
        ("/proc".into(), Grant::Read),
        (THIS_PROGRAM.clone(), Grant::Read),
    ]);
    let databases = policy.agent.databases.iter();
    grants.extend(databases.map(|database| (database.with_file_name(""), Grant::Write)));
    let mut enforced = rules.to_enforce();
    for (file, text) in rules.stand_ins() {
        grants.push((layer.place_of(file), Grant::Read));
        // Some tools look for their settings in the folders above the copy, and fail on what they cannot read.
        if fs::read_to_string(file).is_ok_and(|own| own == *text) {
            grants.push((file.clone(), Grant::Read));
        }
    }
    enforced.retain(|path, _| !path.starts_with("/dev/shm"));
    for (&path, &permission) in &enforced {
        if matches!(permission, Permission::Fresh | Permission::Cache) {
            grants.push((layer.place_of(path), Grant::Write));
        }
        match permission {
            Permission::Hidden | Permission::Fresh => {}
            Permission::Writable | Permission::Device => {
                grants.push((path.to_owned(), Grant::Write));
            }
            _ => grant_reading(path, &enforced, &mut grants),
        }
    }
    grants
}

/// A grant holds for all below it. So a folder with something hidden in it is granted entry by entry.
fn grant_reading(
    path: &Path,
    enforced: &BTreeMap<&Path, Permission>,
    grants: &mut Vec<(PathBuf, Grant)>,
) {
    let mut below = enforced
        .range(path..)
        .take_while(|(inner, _)| inner.starts_with(path));
    if below.all(|(_, permission)| permission.shows()) {
        grants.push((path.to_owned(), Grant::Read));
        return;
    }
    grants.push((path.to_owned(), Grant::List));
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        let inner = entry.path();
        if !inner.is_symlink() && !enforced.contains_key(inner.as_path()) {
            grant_reading(&inner, enforced, grants);
        }
    }
}

/// For this thread, and what it starts.
pub fn restrict(grants: &[(PathBuf, Grant)]) -> io::Result<()> {
    drop_capabilities()?;
    restrict_files(grants).map_err(io::Error::other)
}

fn restrict_files(grants: &[(PathBuf, Grant)]) -> Result<(), RulesetError> {
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?;
    for (path, grant) in grants {
        let access = match grant {
            Grant::List => AccessFs::ReadDir.into(),
            Grant::Read => AccessFs::from_read(NEWEST),
            Grant::Write => AccessFs::from_all(NEWEST),
        };
        ruleset = ruleset.add_rules(path_beneath_rules([path], access))?;
    }
    ruleset.restrict_self().map(drop)
}

/// Root keeps what it keeps under bubblewrap.
fn drop_capabilities() -> io::Result<()> {
    let kept = CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::CHOWN
        | CapabilitySet::FOWNER
        | CapabilitySet::SETUID
        | CapabilitySet::SETGID
        | CapabilitySet::KILL
        | CapabilitySet::NET_BIND_SERVICE;
    for capability in CapabilitySet::all().difference(kept).iter() {
        // Only root can, and only root needs to.
        let _ = remove_capability_from_bounding_set(capability);
    }
    let mut sets = capabilities(None)?;
    for set in [
        &mut sets.effective,
        &mut sets.permitted,
        &mut sets.inheritable,
    ] {
        *set &= kept;
    }
    Ok(set_capabilities(None, sets)?)
}

pub fn trial() -> io::Result<()> {
    fs::read("/proc/thread-self/children")?;
    restrict(&[])?;
    call_filter::install(true).map(drop)
}
