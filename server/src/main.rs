//! Goalpost: a web app, a command line and an HTTP API over one engine.
#![recursion_limit = "512"]

mod cli;
mod http;
mod logging;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    if let Some(exit) = goalpost_sandbox::act_as_helper_if_asked() {
        return exit;
    }
    goalpost_support::release_large_blocks_when_freed();
    let arguments = cli::Arguments::parse();
    logging::start(arguments.log_file());
    arguments.carry_out()
}
