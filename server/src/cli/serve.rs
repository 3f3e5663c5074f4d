//! `goalpost serve`.

use std::{net::Ipv4Addr, sync::Arc, thread};

use clap::Args;
use goalpost_engine::{DEFAULT_PORT, Engine, scheduler::Role};
use goalpost_model::{Problem, phrase, share};
use goalpost_support::Result;
use serde_json::json;
use tokio::net::TcpListener;

use super::{
    common::{Common, Exit},
    progress,
    signals::{self, Asker},
    terminal::{BOLD, DIM, Terminal, print, styled, tell},
};
use crate::http;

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
        let asker = *served.as_ref().unwrap_or(&Asker::System);
        engine.scheduler.shut_down(asker.parting());
        engine.library.discard_staged();
        // The process ends next. Dropping the runtime would answer open requests with a false 500.
        std::mem::forget(runtime);
        if served? == Asker::ClosedTerminal {
            engine.scheduler.detach()?;
        }
        progress::see_notices_off(&engine);
        tracing::info!("the server has shut down");
        Ok(Exit::Success)
    }

    async fn serve_until_stopped(&self, engine: &Arc<Engine>, terminal: Terminal) -> Result<Asker> {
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
        if let Err(error) = engine.home.remember_port(port) {
            tracing::info!(%error, "cannot note the port for the links in notifications");
        }
        engine.scheduler.start(Role::Server)?;
        engine.ticker.start();
        engine.follower.start();

        // The link holds the token, so it stays out of the log.
        let link = signing_link(&format!("http://127.0.0.1:{port}"), &token);
        announce(terminal, &link);
        for host in engine.settings.allowed_hosts() {
            let link = signing_link(&format!("https://{host}"), &token);
            if !terminal.json {
                print(&styled(DIM, &format!("Through your tunnel: {link}")));
            }
        }
        if !self.no_open {
            thread::spawn(move || open::that(link));
        }

        let router = http::router(Arc::clone(engine), token);
        tokio::select! {
            served = axum::serve(listener, router) => Ok(served.map(|()| Asker::System)?),
            asker = asked_to_stop => Ok(asker),
        }
    }
}

/// It signs a browser in.
pub fn signing_link(origin: &str, token: &str) -> String {
    share::address(&format!("{origin}/"), [("token", token)])
}

async fn listen_on(port: u16) -> Result<TcpListener> {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
    bound.map_err(|error| {
        let message = phrase!("Cannot listen on port %{port}: %{error}", port, error);
        let hint =
            phrase!("Goalpost may be running already, and `goalpost service status` then has its link. Otherwise choose another with --port.");
        Problem::bad_input("port-unusable", message).hint(hint)
    })
}

fn announce(terminal: Terminal, link: &str) {
    let text = format!("Goalpost is ready at {}", styled(BOLD, link));
    terminal.answer(&json!({ "url": link }), |_| text);
    let advice = "The link signs your browser in. Ctrl-C stops Goalpost and interrupts its runs.";
    tell(&styled(DIM, advice));
}
