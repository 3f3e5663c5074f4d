//! A process that owns runs holds a file lock for as long as it lives. A free lock means it has ended.

use std::{
    collections::HashSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use goalpost_support::{Result, lock, random_word};
use tempfile::NamedTempFile;

use crate::store::queue::OwnerId;

const OWNER: &str = "owner";
/// The owner's watchdogs hold this lock too, until they have ended its agents.
const PROCESSES: &str = "processes";
const LONGEST_SWEEP: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(10);
const RETRY_AFTER: Duration = Duration::from_millis(200);
const UNFINISHED_PREFIX: &str = ".new-";

pub struct Owners {
    folder: PathBuf,
    own: Mutex<Option<Arc<OwnLocks>>>,
    watched: Arc<Mutex<HashSet<OwnerId>>>,
}

pub struct OwnLocks {
    pub id: OwnerId,
    pub processes: Arc<File>,
    _owner: File,
}

impl Owners {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            own: Mutex::default(),
            watched: Arc::default(),
        }
    }

    /// Makes this process an owner, if it is none yet.
    pub fn own(&self) -> Result<Arc<OwnLocks>> {
        let mut own = lock(&self.own);
        if let Some(locks) = &*own {
            return Ok(Arc::clone(locks));
        }
        let id = OwnerId(random_word());
        let locks = OwnLocks {
            processes: Arc::new(self.create_lock(&id, PROCESSES)?),
            _owner: self.create_lock(&id, OWNER)?,
            id,
        };
        Ok(Arc::clone(own.insert(Arc::new(locks))))
    }

    /// It gets its name only once it is locked, so that nobody takes it for a stale one.
    pub fn create_lock(&self, owner: &OwnerId, kind: &str) -> io::Result<File> {
        let file = NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, &self.folder)?;
        file.as_file().lock()?;
        Ok(file.persist(self.path(owner, kind))?)
    }

    fn path(&self, owner: &OwnerId, kind: &str) -> PathBuf {
        self.folder.join(format!("{owner}.{kind}"))
    }

    pub fn is_alive(&self, owner: &OwnerId) -> bool {
        is_locked(&self.path(owner, OWNER))
    }

    /// Waits until no agent of an owner that has ended can still write.
    pub fn wait_for_sweep(&self, owner: &OwnerId) {
        let started = Instant::now();
        while is_locked(&self.path(owner, PROCESSES)) && started.elapsed() < LONGEST_SWEEP {
            thread::sleep(LOOK_EVERY);
        }
    }

    /// Calls `then` once another owner has ended, unless it is being watched already.
    pub fn watch(&self, owner: &OwnerId, then: impl FnOnce() + Send + 'static) {
        if !lock(&self.watched).insert(owner.clone()) {
            return;
        }
        let path = self.path(owner, OWNER);
        let owner = owner.clone();
        let watched = Arc::clone(&self.watched);
        thread::spawn(move || {
            if let Err(error) = File::open(path).and_then(|file| file.lock_shared()) {
                tracing::debug!(%error, "cannot wait for the end of another Goalpost");
                thread::sleep(RETRY_AFTER);
            }
            lock(&watched).remove(&owner);
            then();
        });
    }

    /// The living owners that hold a lock of this kind.
    pub fn holders_of(&self, is_of_kind: impl Fn(&str) -> bool) -> Vec<OwnerId> {
        let mut holders = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if let Some((owner, kind)) = name.split_once('.')
                && is_of_kind(kind)
                && is_locked(&entry.path())
            {
                holders.push(OwnerId(owner.to_owned()));
            }
        }
        holders
    }

    /// Removes the lock files that nobody holds.
    pub fn clear_stale_locks(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let is_unfinished = entry
                .file_name()
                .to_string_lossy()
                .starts_with(UNFINISHED_PREFIX);
            if !is_unfinished && !is_locked(&entry.path()) {
                // Another process may have been quicker.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

/// When in doubt it is, since a living owner's runs must never be taken from it.
fn is_locked(path: &Path) -> bool {
    match File::open(path) {
        Ok(file) => file.try_lock_shared().is_err(),
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn the_end_of_an_owner_is_noticed() {
        let folder = Folder::temporary();
        let other = Owners::new(folder.path().into());
        let id = other.own().unwrap().id.clone();
        let owners = Owners::new(folder.path().into());
        let (sender, ended) = mpsc::channel();
        owners.watch(&id, move || sender.send(()).unwrap());
        owners.clear_stale_locks().unwrap();
        assert!(owners.is_alive(&id));
        assert!(ended.try_recv().is_err());

        drop(other);

        ended.recv().unwrap();
        assert!(!owners.is_alive(&id));
    }
}
