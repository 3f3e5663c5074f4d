//! The signals that ask Goalpost to stop.

use std::{
    io::{self, IsTerminal},
    thread,
};

use futures::future::select_all;
use goalpost_engine::scheduler::Parting;
use goalpost_support::Result;
use tokio::signal::unix::{SignalKind, signal};

#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    /// With Ctrl-C.
    User,
    /// As before a reboot.
    System,
    ClosedTerminal,
}

impl Asker {
    /// For a Goalpost that works without a terminal.
    pub fn parting(self) -> Parting {
        match self {
            Self::User => Parting::Interrupt,
            Self::System | Self::ClosedTerminal => Parting::Suspend,
        }
    }
}

/// Listens from the call on, so that no signal is missed before the future is first polled.
/// It must be called inside a runtime.
pub fn asked_to_stop() -> Result<impl Future<Output = Asker>> {
    let mut kinds = vec![
        (SignalKind::interrupt(), Asker::User),
        (SignalKind::terminate(), Asker::System),
    ];
    // `nohup` takes the terminal away, and then a hangup must stay ignored.
    if io::stdout().is_terminal() || io::stderr().is_terminal() {
        kinds.push((SignalKind::hangup(), Asker::ClosedTerminal));
    }
    let mut arrivals = Vec::new();
    for (kind, asker) in kinds {
        let mut listener = signal(kind)?;
        arrivals.push(Box::pin(async move {
            listener.recv().await;
            tracing::info!(signal = kind.as_raw_value(), "asked to stop");
            asker
        }));
    }
    Ok(async move { select_all(arrivals).await.0 })
}

/// For a command that has no runtime. `stop` is called on a thread of its own.
pub fn when_asked_to_stop(stop: impl FnOnce(Asker) + Send + 'static) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let asked = {
        let _inside_runtime = runtime.enter();
        asked_to_stop()?
    };
    thread::spawn(move || {
        stop(runtime.block_on(asked));
    });
    Ok(())
}
