//! Tells threads and other processes that something changed, so that nothing polls.

use std::{
    fs::File,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
        mpsc::{SyncSender, TrySendError},
    },
    time::SystemTime,
};

use goalpost_model::{Problem, phrase};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::{Result, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A run changed its state or its owner, or was asked to cancel.
    State,
    /// A run has new events.
    Output,
    Presets,
}

/// Returns false to stop listening.
type Listener = Box<dyn FnMut(Topic) -> bool + Send>;

pub struct Bell {
    folder: PathBuf,
    listeners: Mutex<Vec<Listener>>,
    state_rings: AtomicU64,
    watcher: Mutex<Option<RecommendedWatcher>>,
}

impl Bell {
    pub(crate) fn new(folder: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            folder,
            listeners: Mutex::default(),
            state_rings: AtomicU64::new(1),
            watcher: Mutex::default(),
        })
    }

    pub fn listen(&self, listener: impl FnMut(Topic) -> bool + Send + 'static) {
        lock(&self.listeners).push(Box::new(listener));
    }

    /// Sends on each change of state, for as long as the receiver lives. A full channel needs no more.
    pub fn wake_on_state<T: Send + 'static>(&self, sender: SyncSender<T>, message: fn() -> T) {
        self.listen(move |topic| {
            topic != Topic::State
                || !matches!(
                    sender.try_send(message()),
                    Err(TrySendError::Disconnected(_))
                )
        });
    }

    /// Rings here and in every other process.
    pub(crate) fn ring(&self, topic: Topic) {
        self.ring_here(topic);
        // Only the time is set, which works on a full disk too.
        let file = File::options()
            .create(true)
            .append(true)
            .open(self.file(topic));
        if let Err(error) = file.and_then(|file| file.set_modified(SystemTime::now())) {
            tracing::warn!("cannot tell other Goalpost processes of a change: {error}");
        }
    }

    pub(crate) fn ring_here(&self, topic: Topic) {
        if topic == Topic::State {
            self.state_rings.fetch_add(1, Ordering::SeqCst);
        }
        lock(&self.listeners).retain_mut(|listener| listener(topic));
    }

    /// Counts up with each [`Topic::State`], for a listener too busy to be woken.
    pub(crate) fn state_rings(&self) -> u64 {
        self.state_rings.load(Ordering::SeqCst)
    }

    /// Starts hearing the rings of other processes.
    pub(crate) fn hear_others(self: &Arc<Self>) -> Result<()> {
        let bell = Arc::downgrade(self);
        let mut watcher = watcher(move |paths| {
            let Some(bell) = bell.upgrade() else { return };
            for topic in [Topic::State, Topic::Output] {
                // No path means that events were lost.
                if paths.is_empty()
                    || paths
                        .iter()
                        .any(|path| path.file_name() == bell.file(topic).file_name())
                {
                    bell.ring_here(topic);
                }
            }
        })?;
        watcher
            .watch(&self.folder, RecursiveMode::NonRecursive)
            .map_err(cannot_watch)?;
        *lock(&self.watcher) = Some(watcher);
        Ok(())
    }

    fn file(&self, topic: Topic) -> PathBuf {
        self.folder.join(format!("{topic:?}").to_lowercase())
    }
}

/// A file watcher that reports changes, and not mere reading.
pub(crate) fn watcher(
    mut on_change: impl FnMut(&[PathBuf]) + Send + 'static,
) -> Result<RecommendedWatcher> {
    let handler = move |event: notify::Result<notify::Event>| {
        if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
            on_change(&event.paths);
        }
    };
    notify::recommended_watcher(handler).map_err(cannot_watch)
}

pub(crate) fn cannot_watch(error: impl std::fmt::Display) -> Problem {
    Problem::conflict(
        "cannot-watch",
        phrase!("Cannot watch files for changes: %{error}", error),
    )
    .hint(phrase!(
        "Close some programs, or raise the system's limit on file watches."
    ))
}
