//! The helper processes that enforce a boundary. They are Goalpost's own program under a hidden command.
//!
//! ```text
//! Goalpost ─ supervisor ─ [bubblewrap] ─ init ─ services, and the program
//! ```
//!
//! The supervisor stays outside. It makes the run's layer, runs the proxy, and minds the limits.
//! `init` is the first process inside. It opens the ports that lead to the proxy, and starts the rest.

mod agent_files;
mod bubblewrap;
#[cfg(target_os = "linux")]
mod call_filter;
#[cfg(target_os = "linux")]
mod call_judge;
#[cfg(target_os = "linux")]
mod call_targets;
mod channel;
mod init;
#[cfg(target_os = "linux")]
mod landlock;
mod layer;
mod limits;
mod mirror;
#[cfg(target_os = "linux")]
mod overlays;
pub(crate) mod processes;
mod seatbelt;
mod services;
mod starting;
mod supervise;
mod tunnel;

use std::{
    env, io,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{ExitCode, ExitStatus},
    sync::{Arc, LazyLock},
};

use goalpost_support::text::path_text;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

pub(crate) use self::agent_files::{
    holds_conversations, holds_sign_in, is_history, is_setting, without_other_projects,
};
use crate::boundary::Backend;

const COMMAND: &str = "boundary-helper";
/// The name of the supervisor and of `init` in the list of processes.
pub(crate) const PROCESS_NAME: &str = "goalpost-helper";
/// As `env` and `docker` use it.
const OWN_FAILURE: u8 = 125;

/// Looked up once, since after an upgrade the system calls it deleted.
static THIS_PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| env::current_exe().unwrap_or_default());

/// To be called first in `main`. None unless this process was started as a helper.
pub fn act_as_helper_if_asked() -> Option<ExitCode> {
    LazyLock::force(&THIS_PROGRAM);
    if env::args_os().nth(1)? != COMMAND {
        return None;
    }
    let words: Vec<String> = env::args().skip(2).collect();
    let outcome = match (words.first().map(String::as_str), words.get(1..)?) {
        (Some("supervise"), [orders, program @ ..]) => supervise::run(Path::new(orders), program),
        (Some("init"), [channel, program @ ..]) => init::run(channel, program),
        (Some("tunnel"), [host, port]) => tunnel::run(host, port),
        #[cfg(target_os = "linux")]
        (Some("mount"), [overlays, program @ ..]) => overlays::mount_and_run(overlays, program),
        #[cfg(target_os = "linux")]
        (Some("try-landlock"), []) => landlock::trial().map(|()| 0),
        _ => return None,
    };
    Some(ExitCode::from(outcome.unwrap_or_else(|error| {
        eprintln!("goalpost: {error}");
        OWN_FAILURE
    })))
}

fn helper_words(role: &str) -> Vec<String> {
    vec![
        path_text(&THIS_PROGRAM),
        COMMAND.to_owned(),
        role.to_owned(),
    ]
}

/// The words that come before a program's own.
pub(crate) fn supervisor_words(orders: &Path) -> Vec<String> {
    [helper_words("supervise"), vec![path_text(orders)]].concat()
}

/// Under bubblewrap, it connects to the host and port that follow.
pub(crate) fn tunnel_command() -> String {
    format!("{} {COMMAND} tunnel", bubblewrap::HELPER_INSIDE)
}

/// A command that succeeds if the back end works.
pub(crate) fn trial_words(backend: Backend) -> Vec<String> {
    match backend {
        Backend::Bubblewrap => bubblewrap::trial_words(),
        Backend::Landlock => helper_words("try-landlock"),
        Backend::Seatbelt => seatbelt::trial_words(),
    }
}

/// A helper ends when its child has. Signals are meant for that child, which is sent them too.
fn become_helper() -> io::Result<()> {
    for signal in [SIGTERM, SIGINT, SIGHUP, SIGQUIT] {
        // Unlike ignoring it, a handler is not passed on to children.
        signal_hook::flag::register(signal, Arc::default())?;
    }
    #[cfg(target_os = "linux")]
    {
        rustix::thread::set_name(&std::ffi::CString::new(PROCESS_NAME)?)?;
        // What leaves its parent stays among the descendants.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    }
    Ok(())
}

/// As a shell would give it.
fn code_of(status: ExitStatus) -> u8 {
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    code.and_then(|code| code.try_into().ok())
        .unwrap_or(OWN_FAILURE)
}
