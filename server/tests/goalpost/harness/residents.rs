//! Finds processes by the folder that they work in, since an orphan has no parent to be found by.

use std::{fs, path::Path};

use rustix::process::Pid;

#[derive(Debug)]
pub struct Resident {
    pub pid: Pid,
    /// Its arguments, joined by spaces.
    pub command: String,
}

/// The processes that work in a folder or below it.
pub fn residents_of(folder: &Path) -> Vec<Resident> {
    let mut residents = Vec::new();
    for entry in fs::read_dir("/proc").unwrap().flatten() {
        if let Some(resident) = resident_at(&entry.path(), folder) {
            residents.push(resident);
        }
    }
    residents
}

/// Also `None` for a process that has just ended, or that is another user's.
fn resident_at(proc_entry: &Path, folder: &Path) -> Option<Resident> {
    let number = proc_entry.file_name()?.to_str()?.parse().ok()?;
    let working_folder = fs::read_link(proc_entry.join("cwd")).ok()?;
    if !working_folder.starts_with(folder) {
        return None;
    }
    let arguments = fs::read(proc_entry.join("cmdline")).ok()?;
    let command = String::from_utf8_lossy(&arguments).replace('\0', " ");
    Some(Resident {
        pid: Pid::from_raw(number)?,
        command: command.trim().to_owned(),
    })
}
