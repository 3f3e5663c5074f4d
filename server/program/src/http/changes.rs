//! Lets an event stream sleep until a run or a preset changes.

use std::time::Duration;

use goalpost_engine::Engine;
use tokio::sync::watch;

/// Changes that come this close together are answered as one.
const GATHERING_TIME: Duration = Duration::from_millis(40);

#[derive(Clone)]
pub struct Changes {
    /// Wakes its readers on every change, also on one that leaves the number as it is.
    preset_reloads: watch::Receiver<u64>,
}

impl Changes {
    pub fn of(engine: &Engine) -> Self {
        let (sender, preset_reloads) = watch::channel(0_u64);
        let waker = sender.clone();
        engine.bell.listen(move |_topic| {
            waker.send_modify(|_| {});
            !waker.is_closed()
        });
        let count_reload = move || sender.send_modify(|reloads| *reloads += 1);
        engine.library.presets.on_reload(count_reload);
        Self { preset_reloads }
    }

    /// How often the presets have been reloaded.
    pub fn preset_reloads(&self) -> u64 {
        *self.preset_reloads.borrow()
    }

    /// Waits for a change. False when the engine is gone.
    pub async fn wait(&mut self) -> bool {
        let is_alive = self.preset_reloads.changed().await.is_ok();
        tokio::time::sleep(GATHERING_TIME).await;
        self.preset_reloads.mark_unchanged();
        is_alive
    }
}
