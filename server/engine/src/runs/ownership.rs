//! The process that owns a run holds a file lock until the run's end. A free lock means a lost owner.

use std::{
    collections::HashSet,
    fs::{self, File, TryLockError},
    path::PathBuf,
    sync::{
        Arc, Condvar, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use crate::{Result, lock};

pub(crate) struct Ownership {
    folder: PathBuf,
    owned: Arc<Owned>,
    /// The runs whose owners a thread is waiting out.
    watched: Arc<Mutex<HashSet<String>>>,
    /// Whether this process takes over runs that were queued or waiting when their owner ended.
    pub adopts: AtomicBool,
    pub closing: AtomicBool,
}

#[derive(Default)]
struct Owned {
    ids: Mutex<HashSet<String>>,
    released: Condvar,
}

/// Dropping it gives the run up.
pub(crate) struct Claim {
    id: String,
    file: File,
    owned: Arc<Owned>,
}

impl Ownership {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            owned: Arc::default(),
            watched: Arc::default(),
            adopts: AtomicBool::new(false),
            closing: AtomicBool::new(false),
        }
    }

    fn open(&self, id: &str) -> std::io::Result<File> {
        File::options()
            .create(true)
            .append(true)
            .read(true)
            .open(self.folder.join(id))
    }

    /// None if the run has an owner.
    pub fn claim(&self, id: &str) -> Result<Option<Claim>> {
        let file = self.open(id)?;
        // Others hold the lock for an instant to look at it, and an owner a little past the run's end.
        for _ in 0..50 {
            match file.try_lock() {
                Ok(()) => {
                    lock(&self.owned.ids).insert(id.to_owned());
                    return Ok(Some(Claim {
                        id: id.to_owned(),
                        file,
                        owned: Arc::clone(&self.owned),
                    }));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Ok(None)
    }

    pub fn is_ours(&self, id: &str) -> bool {
        lock(&self.owned.ids).contains(id)
    }

    pub fn has_owner(&self, id: &str) -> bool {
        self.is_ours(id)
            || File::open(self.folder.join(id)).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// Calls `then` once the run's owner has let go of it, or died.
    pub fn when_free(&self, id: &str, then: impl FnOnce() + Send + 'static) {
        let Ok(file) = self.open(id) else { return };
        if lock(&self.watched).insert(id.to_owned()) {
            let (id, watched) = (id.to_owned(), Arc::clone(&self.watched));
            thread::spawn(move || {
                let _ = file.lock_shared().and_then(|()| file.unlock());
                lock(&watched).remove(&id);
                then();
            });
        }
    }

    pub fn is_closing(&self) -> bool {
        self.closing.load(Ordering::SeqCst)
    }

    pub fn wait_for_all(&self, limit: Duration) {
        drop(
            self.owned
                .released
                .wait_timeout_while(lock(&self.owned.ids), limit, |ids| !ids.is_empty())
                .unwrap_or_else(PoisonError::into_inner),
        );
    }

    pub fn forget(&self, id: &str) {
        drop(fs::remove_file(self.folder.join(id)));
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // Closing would not do while a child that is just being started still shares the file.
        let mut ids = lock(&self.owned.ids);
        let _ = self.file.unlock();
        ids.remove(&self.id);
        self.owned.released.notify_all();
    }
}
