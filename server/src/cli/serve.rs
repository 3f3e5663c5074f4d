//! `goalpost serve`.

use std::{
    io::{self, IsTerminal},
    net::Ipv4Addr,
    sync::Arc,
};

use clap::Args;
use goalpost_engine::Result;
use goalpost_model::{Problem, phrase, share};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use super::{
    Common, Exit,
    terminal::{BOLD, DIM, styled, tell},
};
use crate::http;

#[derive(Args, Default)]
pub struct Serve {
    /// The port on 127.0.0.1; 0 picks a free one [default: 7878]
    #[arg(long)]
    port: Option<u16>,
    /// Do not open the browser
    #[arg(long)]
    no_open: bool,
}

impl Serve {
    /// The flags may stand before the word `serve` too.
    pub fn or(self, earlier: &Self) -> Self {
        Self {
            port: self.port.or(earlier.port),
            no_open: self.no_open || earlier.no_open,
        }
    }

    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let (engine, port) = (common.engine()?, self.port.unwrap_or(7878));
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .thread_stack_size(8 << 20)
            .enable_all()
            .build()?;
        let served = runtime.block_on(async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
                Problem::bad_input("port-unusable", phrase!("Cannot listen on port %{port}: %{error}", port, error))
                    .hint(phrase!("Goalpost may be running already. Otherwise choose another with --port."))
            })?;
            let (port, token, asked_to_close) =
                (listener.local_addr()?.port(), engine.home.token()?, asked_to_close()?);
            engine.watch_presets()?;
            engine.supervise(true)?;
            let link = share::address(&format!("http://127.0.0.1:{port}/"), [("token", token.as_str())]);
            common.terminal().answer(&serde_json::json!({ "url": link }), |_| {
                format!("Goalpost is ready at {}", styled(BOLD, &link))
            });
            tell(&styled(DIM, "The link signs your browser in. Ctrl-C stops Goalpost and interrupts its runs."));
            if !self.no_open {
                std::thread::spawn(move || open::that(link));
            }
            tokio::select! {
                served = axum::serve(listener, http::router(Arc::clone(&engine), token, port)) => Ok(served?),
                () = asked_to_close => Ok(()),
            }
        });
        engine.shut_down();
        // The process ends next. Shutting the runtime down would answer requests in flight with a false 500.
        std::mem::forget(runtime);
        served.map(|()| Exit::Success)
    }
}

/// Listens from the call on, so that no signal is missed before the future is first polled.
pub fn asked_to_close() -> Result<impl Future<Output = ()> + use<>> {
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    // `nohup` takes the terminal away, and then a hangup must stay ignored.
    let has_terminal = io::stdout().is_terminal() || io::stderr().is_terminal();
    let mut hangup = signal(if has_terminal {
        SignalKind::hangup()
    } else {
        SignalKind::terminate()
    })?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}
