//! The signals that ask Goalpost to stop.

use std::{
    io::{self, IsTerminal},
    thread,
};

use futures::future::select_all;
use goalpost_support::Result;
use tokio::signal::unix::{SignalKind, signal};

/// Listens from the call on, so that no signal is missed before the future is first polled.
/// It must be called inside a runtime.
pub fn asked_to_stop() -> Result<impl Future<Output = ()>> {
    let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate()];
    // `nohup` takes the terminal away, and then a hangup must stay ignored.
    if io::stdout().is_terminal() || io::stderr().is_terminal() {
        kinds.push(SignalKind::hangup());
    }
    let mut arrivals = Vec::new();
    for kind in kinds {
        let mut listener = signal(kind)?;
        arrivals.push(Box::pin(async move {
            listener.recv().await;
            tracing::info!(signal = kind.as_raw_value(), "asked to stop");
        }));
    }
    Ok(async move {
        select_all(arrivals).await;
    })
}

/// For a command that has no runtime. `stop` is called on a thread of its own.
pub fn when_asked_to_stop(stop: impl FnOnce() + Send + 'static) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let asked = {
        let _inside_runtime = runtime.enter();
        asked_to_stop()?
    };
    thread::spawn(move || {
        runtime.block_on(asked);
        stop();
    });
    Ok(())
}
