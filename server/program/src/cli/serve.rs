//! `goalpost serve`.

use std::{net::Ipv4Addr, sync::Arc, thread};

use clap::Args;
use goalpost_engine::{Engine, scheduler::Role};
use goalpost_model::{Problem, phrase, share};
use goalpost_support::Result;
use serde_json::json;
use tokio::net::TcpListener;

use super::{
    common::{Common, Exit},
    signals,
    terminal::{BOLD, DIM, Terminal, styled, tell},
};
use crate::http;

const DEFAULT_PORT: u16 = 7878;
const WORKER_THREADS: usize = 2;
const STACK_BYTES: usize = 8 << 20;

#[derive(Args)]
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
        let engine = common.engine()?;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(WORKER_THREADS)
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?;
        let served = runtime.block_on(self.serve_until_stopped(&engine, common.terminal()));
        engine.scheduler.shut_down();
        engine.library.discard_staged();
        // The process ends next. Dropping the runtime would answer open requests with a false 500.
        std::mem::forget(runtime);
        served?;
        tracing::info!("the server has shut down");
        Ok(Exit::Success)
    }

    async fn serve_until_stopped(&self, engine: &Arc<Engine>, terminal: Terminal) -> Result<()> {
        let listener = listen_on(self.port.unwrap_or(DEFAULT_PORT)).await?;
        let port = listener.local_addr()?.port();
        let token = engine.home.token()?;
        let asked_to_stop = signals::asked_to_stop()?;
        tracing::info!(
            version = env!("CARGO_PKG_VERSION"),
            port,
            "the server starts"
        );
        engine.library.presets.watch()?;
        engine.scheduler.start(Role::Server)?;

        // The link holds the token, so it stays out of the log.
        let origin = format!("http://127.0.0.1:{port}/");
        let link = share::address(&origin, [("token", token.as_str())]);
        announce(terminal, &link);
        if !self.no_open {
            thread::spawn(move || open::that(link));
        }

        let router = http::router(Arc::clone(engine), token, port);
        tokio::select! {
            served = axum::serve(listener, router) => Ok(served?),
            () = asked_to_stop => Ok(()),
        }
    }
}

async fn listen_on(port: u16) -> Result<TcpListener> {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    bound.map_err(|error| {
        let message = phrase!("Cannot listen on port %{port}: %{error}", port, error);
        let hint =
            phrase!("Goalpost may be running already. Otherwise choose another with --port.");
        Problem::bad_input("port-unusable", message).hint(hint)
    })
}

fn announce(terminal: Terminal, link: &str) {
    let text = format!("Goalpost is ready at {}", styled(BOLD, link));
    terminal.answer(&json!({ "url": link }), |_| text);
    let advice = "The link signs your browser in. Ctrl-C stops Goalpost and interrupts its runs.";
    tell(&styled(DIM, advice));
}
