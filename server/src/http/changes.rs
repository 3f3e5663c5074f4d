//! Lets an event stream sleep until a run or a preset changes.

use std::time::Duration;

use goalpost_engine::{Engine, bell::Topic};
use tokio::sync::watch;

/// Changes that come this close together are answered as one.
const GATHERING_TIME: Duration = Duration::from_millis(40);

/// How often each has changed.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub presets: u64,
    pub lists: u64,
}

#[derive(Clone)]
pub struct Changes {
    /// Wakes its readers on every change, also on one that leaves the numbers as they are.
    counts: watch::Receiver<Counts>,
}

impl Changes {
    pub fn of(engine: &Engine) -> Self {
        let (sender, counts) = watch::channel(Counts::default());
        let waker = sender.clone();
        engine.bell.listen(move |topic| {
            waker.send_modify(|counts| counts.lists += u64::from(topic == Topic::Lists));
            !waker.is_closed()
        });
        let count_reload = move || sender.send_modify(|counts| counts.presets += 1);
        engine.library.presets.on_reload(count_reload);
        Self { counts }
    }

    pub fn counts(&self) -> Counts {
        *self.counts.borrow()
    }

    /// Waits for a change. False when the engine is gone.
    pub async fn wait(&mut self) -> bool {
        let is_alive = self.counts.changed().await.is_ok();
        tokio::time::sleep(GATHERING_TIME).await;
        self.counts.mark_unchanged();
        is_alive
    }
}
