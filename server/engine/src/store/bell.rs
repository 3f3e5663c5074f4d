//! Tells threads and other processes that something changed, so that nothing polls the database.

use std::{
    fs::File,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        mpsc::{SyncSender, TrySendError},
    },
    time::SystemTime,
};

use goalpost_support::{FolderWatcher, Result, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// A run changed its state or its owner, or was asked to cancel.
    State,
    /// A run has new events.
    Output,
    /// A list has changed in a way that no run's events tell of.
    Lists,
}

impl Topic {
    pub const ALL: &[Self] = &[Self::State, Self::Output, Self::Lists];

    fn file_name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Output => "output",
            Self::Lists => "lists",
        }
    }
}

/// Returns false to stop listening.
type Listener = Box<dyn FnMut(Topic) -> bool + Send>;

pub struct Bell {
    folder: PathBuf,
    listeners: Mutex<Vec<Listener>>,
    watcher: Mutex<Option<FolderWatcher>>,
}

impl Bell {
    pub(crate) fn new(folder: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            folder,
            listeners: Mutex::default(),
            watcher: Mutex::default(),
        })
    }

    pub fn listen(&self, listener: impl FnMut(Topic) -> bool + Send + 'static) {
        lock(&self.listeners).push(Box::new(listener));
    }

    /// Sends on each ring, for as long as the receiver lives. One unread ring is as good as many.
    pub fn wake_on(&self, topics: &'static [Topic], sender: SyncSender<()>) {
        self.listen(move |topic| {
            if !topics.contains(&topic) {
                return true;
            }
            sender.try_send(()) != Err(TrySendError::Disconnected(()))
        });
    }

    /// Rings here and in every other process.
    pub(crate) fn ring(&self, topic: Topic) {
        self.ring_here(topic);
        // Only the time is set, which works on a full disk too.
        let path = self.folder.join(topic.file_name());
        let file = File::options().create(true).append(true).open(&path);
        if let Err(error) = file.and_then(|file| file.set_modified(SystemTime::now())) {
            tracing::warn!(?path, %error, "cannot tell other Goalpost processes of a change");
        }
    }

    pub(crate) fn ring_here(&self, topic: Topic) {
        lock(&self.listeners).retain_mut(|listener| listener(topic));
    }

    /// Starts hearing the rings of other processes.
    pub(crate) fn hear_others(self: &Arc<Self>) -> Result<()> {
        let bell = Arc::downgrade(self);
        let mut watcher = FolderWatcher::new(move |paths| {
            let Some(bell) = bell.upgrade() else { return };
            let were_events_lost = paths.is_empty();
            for &topic in Topic::ALL {
                if were_events_lost || paths.iter().any(|path| path.ends_with(topic.file_name())) {
                    bell.ring_here(topic);
                }
            }
        })?;
        watcher.watch(&self.folder)?;
        *lock(&self.watcher) = Some(watcher);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_ring_reaches_another_bell_on_the_same_folder() {
        let folder = Folder::temporary();
        let other = Bell::new(folder.path().into());
        let (sender, rings) = mpsc::sync_channel(1);
        other.wake_on(&[Topic::State], sender);
        other.hear_others().unwrap();

        Bell::new(folder.path().into()).ring(Topic::State);

        assert_eq!(
            rings.recv_timeout(std::time::Duration::from_mins(1)),
            Ok(())
        );
    }
}
