//! Gives memory back once the requests have stopped.

use std::{sync::Arc, time::Duration};

use futures::FutureExt;
use goalpost_support::{release_freed_memory, release_unused_code};
use tokio::{sync::Notify, time::sleep};

const QUIET_TIME: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Rest(Arc<Notify>);

impl Rest {
    pub fn start() -> Self {
        let requests = Arc::new(Notify::new());
        let rest = Self(Arc::clone(&requests));
        tokio::spawn(async move {
            loop {
                requests.notified().await;
                sleep(QUIET_TIME).await;
                while requests.notified().now_or_never().is_some() {
                    sleep(QUIET_TIME).await;
                }
                release_freed_memory();
                release_unused_code();
            }
        });
        rest
    }

    pub fn put_off(&self) {
        self.0.notify_one();
    }
}
