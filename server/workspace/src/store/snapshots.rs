//! The folder with all the shadows, as one run uses it.

use std::{
    collections::BTreeSet,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use goalpost_model::Problem;
use goalpost_sandbox::Stop;
use goalpost_support::{Result, RunId};
use sha2::{Digest, Sha256};

use super::{
    cleanup,
    lock::{Attempt, Lock, Sharing},
    object_id::ObjectId,
    objects::Objects,
    references::{References, entries_of},
    scratch::remove_scratch,
    shadow::Shadow,
};
use crate::copy_layout::CopyLayout;

/// No source, setting or script is larger.
pub const LARGEST_TEXT_BYTES: u64 = 8 * 1024 * 1024;

/// Where snapshots are kept, and for which run.
#[derive(Clone)]
pub struct Snapshots {
    folder: PathBuf,
    run: RunId,
    copy: Option<CopyLayout>,
    stop: Stop,
}

impl Snapshots {
    pub fn new(folder: &Path, run: &RunId) -> Self {
        Self {
            folder: folder.to_owned(),
            run: run.clone(),
            copy: None,
            stop: Stop::default(),
        }
    }

    /// Says which of the run's copies is looked at.
    pub fn with_copy(mut self, copy: &CopyLayout) -> Self {
        self.copy = Some(copy.clone());
        self
    }

    /// The stop ends the first snapshot and a survey. What must still happen after a cancel, such
    /// as the last snapshot, does not heed it.
    pub fn stopped_by(mut self, stop: &Stop) -> Self {
        self.stop = stop.clone();
        self
    }

    /// Frees all that the run keeps and no other run needs. It works without the run's record, and
    /// on a full disk. One shadow's failure does not stop the others.
    pub fn release(&self) -> Result<()> {
        let mut outcome = Ok(());
        for shadow in entries_of(&self.folder)? {
            if shadow.is_dir() {
                let released = self.release_in(&shadow);
                outcome = outcome.and(released);
            }
        }
        outcome
    }

    fn release_in(&self, shadow: &Path) -> Result<()> {
        let references = References::of(shadow, &self.run);
        if references.exist() {
            if let Some(_lock) = Lock::wait_for(shadow, Sharing::Exclusive, &Stop::default())? {
                references.remove_all()?;
                cleanup::remove_unkept(shadow)?;
            }
        } else if let Attempt::Locked(_lock) = Lock::attempt(shadow, Sharing::Exclusive)? {
            // The run may have been killed here, before it kept anything.
            remove_scratch(shadow)?;
            if References::of_all_runs(shadow)?.is_empty() {
                cleanup::remove_unkept(shadow)?;
            }
        }
        Ok(())
    }

    /// Lets go of all else that the run keeps of one repository. No shadow of it may be open in this
    /// thread. A stop ends only the wait for others who use it.
    pub(crate) fn keep_only(&self, work_tree: &Path, needed: &[ObjectId]) -> Result<()> {
        let shadow = self.shadow_folder(work_tree);
        let references = References::of(&shadow, &self.run);
        let mut superseded: BTreeSet<ObjectId> = references.list()?;
        superseded.retain(|id| !needed.contains(id));
        if superseded.is_empty() {
            return Ok(());
        }
        let Some(_lock) = Lock::wait_for(&shadow, Sharing::Exclusive, &self.stop)? else {
            return Ok(());
        };
        for id in &superseded {
            references.remove(id)?;
        }
        cleanup::remove_unkept(&shadow)
    }

    /// Of an object that the run keeps. It is empty if that is very large, or cannot be read.
    pub(crate) fn text_of(&self, work_tree: &Path, id: &ObjectId) -> String {
        let objects = Objects::new(&self.shadow_folder(work_tree), &Stop::default());
        let is_small = objects
            .size_of(id)
            .is_some_and(|size| size <= LARGEST_TEXT_BYTES);
        let bytes = is_small.then(|| objects.read(id).ok().flatten());
        String::from_utf8_lossy(&bytes.flatten().unwrap_or_default()).into_owned()
    }

    pub(crate) fn stop(&self) -> &Stop {
        &self.stop
    }

    pub(crate) fn open(&self, work_tree: &Path) -> Result<Shadow> {
        let folder = self.shadow_folder(work_tree);
        Shadow::open(&folder, work_tree, &self.run, &Stop::default())
    }

    pub(crate) fn open_stoppable(&self, work_tree: &Path) -> Result<Shadow> {
        let folder = self.shadow_folder(work_tree);
        Shadow::open(&folder, work_tree, &self.run, &self.stop)
    }

    pub(crate) fn open_in_copy(&self, work_tree: &Path, stop: &Stop) -> Result<Shadow> {
        let copy = self.copy.as_ref();
        let copy = copy.ok_or_else(|| Problem::internal("the run's copy is not known"))?;
        let folder = self.shadow_folder(work_tree);
        Ok(Shadow::open(&folder, work_tree, &self.run, stop)?.in_copy(copy))
    }

    fn shadow_folder(&self, work_tree: &Path) -> PathBuf {
        let hash = Sha256::digest(work_tree.as_os_str().as_bytes());
        self.folder.join(hex::encode(&hash[..8]))
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::{
        super::{batch::Batch, content::Kind},
        *,
    };

    #[test]
    fn nothing_is_removed_under_a_snapshot_in_progress() {
        let folder = Folder::temporary();
        let work_tree = Path::new("/project");
        let stop = Stop::default();
        let of_run = |run: &str| Snapshots::new(folder.path(), &RunId::from(run));
        let shadow = of_run("busy").open(work_tree).unwrap();
        let mut batch = Batch::new(&shadow);
        let id = batch.add_bytes(Kind::Blob, b"content").unwrap();
        let kept = [id.clone()];
        let other = of_run("other").stopped_by(&stop);

        other.release().unwrap();
        other
            .open(work_tree)
            .unwrap()
            .references
            .add(&kept)
            .unwrap();
        stop.request();
        assert!(other.keep_only(work_tree, &[]).is_err(), "it had to wait");

        batch.finish(&kept).unwrap();
        assert!(shadow.objects.verify(&id).unwrap());
    }
}
