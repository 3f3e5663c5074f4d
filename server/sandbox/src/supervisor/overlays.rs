//! Mounts overlays for a bubblewrap before 0.11, which cannot. This runs in an outer bubblewrap, whose
//! mounts nobody else sees, and then becomes the inner one.

use std::{
    ffi::CString,
    fs::File,
    io,
    os::{fd::AsRawFd, unix::process::CommandExt},
    path::Path,
    process::Command,
};

use rustix::mount::{MountFlags, mount};

use super::bubblewrap::Overlay;

pub fn mount_and_run(overlays: &str, words: &[String]) -> io::Result<u8> {
    for overlay in serde_json::from_str::<Vec<Overlay>>(overlays)? {
        mount_one(&overlay)?;
    }
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    Err(Command::new(program).args(arguments).exec())
}

fn mount_one(overlay: &Overlay) -> io::Result<()> {
    let mut open_folders = Vec::new();
    // By number, since a comma or colon in a path would be read as the end of it.
    let mut name_of = |folder: &Path| -> io::Result<String> {
        let folder = File::open(folder)?;
        let name = format!("/proc/self/fd/{}", folder.as_raw_fd());
        open_folders.push(folder);
        Ok(name)
    };
    let (lower, upper) = (name_of(&overlay.lower)?, name_of(&overlay.upper)?);
    let layers = match &overlay.work {
        Some(work) => format!(
            "lowerdir={lower},upperdir={upper},workdir={}",
            name_of(work)?
        ),
        None => format!("lowerdir={upper}:{lower}"),
    };
    let options = CString::new(format!("{layers},userxattr"))?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    Ok(mount(
        "overlay",
        &overlay.merged,
        "overlay",
        flags,
        options.as_c_str(),
    )?)
}
