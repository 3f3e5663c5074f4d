//! Takes from a program what many machines lack: root, and Landlock.

use std::{
    os::unix::{fs::lchown, process::CommandExt},
    path::Path,
    process::Command,
};

use walkdir::WalkDir;

const NOBODY: u32 = 65534;

/// Has the command run as an ordinary user, who owns all in the folder.
pub fn hand_over(folder: &Path, command: &mut Command) {
    // The binary is a link to the build's own, and Goalpost's folder is that user's already.
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| {
        !entry.path().ends_with("goalpost-binary") && !entry.path().ends_with("goalpost/copies")
    });
    for entry in entries.flatten() {
        // A program may have removed it meanwhile.
        lchown(entry.path(), Some(NOBODY), Some(NOBODY)).ok();
    }
    command.uid(NOBODY).gid(NOBODY);
}

/// To what `start` starts, the kernel seems to have no Landlock. The filter ends with the thread.
#[cfg(target_os = "linux")]
pub fn without_landlock<T: Send>(start: impl FnOnce() -> T + Send) -> T {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, apply_filter};
    const CREATE_RULESET: i64 = 444;
    const NO_SUCH_CALL: u32 = 38;

    let filter = SeccompFilter::new(
        [(CREATE_RULESET, Vec::new())].into(),
        SeccompAction::Allow,
        SeccompAction::Errno(NO_SUCH_CALL),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let program = BpfProgram::try_from(filter.unwrap()).unwrap();
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| {
            apply_filter(&program).unwrap();
            start()
        });
        thread.join().unwrap()
    })
}

#[cfg(not(target_os = "linux"))]
pub fn without_landlock<T>(start: impl FnOnce() -> T) -> T {
    start()
}
