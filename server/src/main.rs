//! Goalpost: a web app, a command line and an HTTP API over one engine.
#![recursion_limit = "256"]

mod cli;
mod http;

use std::process::ExitCode;

use clap::Parser;
use tracing::level_filters::LevelFilter;

fn main() -> ExitCode {
    let level = std::env::var("GOALPOST_LOG")
        .ok()
        .and_then(|level| level.parse().ok())
        .unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .init();
    cli::Arguments::parse().carry_out()
}
