//! A look in the run's own copy. What the checks write there is not the agent's work.

use goalpost_sandbox::Stop;
use goalpost_support::Result;

use super::{
    freshness::{distrust_output, drop_bytecode},
    work_files::WorkFiles,
};
use crate::{
    changes::Changes,
    copy::{PrivateCopy, pictures::set_aside_if_picture, private_copy::FileTime},
    file_writing::overwrite_copy,
    store::Snapshots,
};

pub struct OwnLook<'a> {
    copy: &'a PrivateCopy,
    began_at: FileTime,
}

impl<'a> OwnLook<'a> {
    /// For a copy that no agent has worked in yet.
    pub fn at_start(copy: &'a PrivateCopy) -> Result<Self> {
        let began_at = copy.present_time()?;
        Ok(Self { copy, began_at })
    }

    pub fn at_work(copy: &'a PrivateCopy, work: &WorkFiles) -> Result<Self> {
        distrust_output(&copy.layout, work)?;
        Self::at_start(copy)
    }

    /// Makes the files those that `changes` end with again. Ignored ones stay, for the next build.
    ///
    /// Gives the names of those that the checks had changed or removed.
    pub fn end(self, snapshots: &Snapshots, changes: &Changes) -> Result<Vec<String>> {
        let rewritten = put_files(self.copy, snapshots, changes)?;
        self.copy.note_look_since(self.began_at)?;
        Ok(rewritten)
    }
}

/// Makes a copy's files those that `changes` end with. Gives the names of those that it had to write.
pub fn put_files(
    copy: &PrivateCopy,
    snapshots: &Snapshots,
    changes: &Changes,
) -> Result<Vec<String>> {
    let snapshots = snapshots.clone().with_copy(&copy.layout);
    let mut written = Vec::new();
    for tracked in changes.writable() {
        let shadow = snapshots.open_in_copy(&tracked.folder, &Stop::default())?;
        let present = tracked.scan(&shadow)?.files;
        let wanted = tracked.after.files(&shadow)?;
        if present == wanted {
            continue;
        }
        let differing = wanted.differences(&present);
        let paths: Vec<_> = differing
            .iter()
            .map(|path| tracked.folder.join(path))
            .collect();
        for path in &paths {
            set_aside_if_picture(&copy.layout, path);
        }
        let known = differing.iter().filter(|path| wanted.contains(path));
        written.extend(known.map(|path| tracked.name_of(path)));
        overwrite_copy(&shadow, &present, &wanted)?;
        drop_bytecode(&copy.layout, &paths)?;
    }
    Ok(written)
}
