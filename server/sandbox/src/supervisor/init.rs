//! The first process inside a boundary.

use std::{
    env, io,
    net::{Ipv4Addr, TcpListener},
    os::{
        fd::{AsFd, FromRawFd},
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    process::{Command, ExitStatus},
    thread,
};

use rustix::{
    io::{FdFlags, fcntl_setfd, retry_on_intr},
    process::{Pid, WaitOptions, wait},
};

use super::{
    OWN_FAILURE, become_helper,
    channel::{Channel, FromInit, ToInit},
    code_of, services,
};
use crate::{
    boundary::{Backend, Report},
    network::connect_to_loopback,
};

const NOT_FOUND: u8 = 127;
/// The user's own work comes first.
const NICENESS: i32 = 5;

pub fn run(channel: &str, words: &[String]) -> io::Result<u8> {
    let number = channel.parse().map_err(io::Error::other)?;
    #[expect(unsafe_code, reason = "an inherited file is known only by its number")]
    // SAFETY: the supervisor has left this one open for `init`, and nothing else here knows of it.
    let channel = Channel(unsafe { UnixStream::from_raw_fd(number) });
    fcntl_setfd(&channel.0, FdFlags::CLOEXEC)?;
    become_helper()?;
    let (orders, stderr): (ToInit, _) = channel.receive()?;
    let mut variables = Vec::new();
    if let Some(backend) = orders.backend {
        let proxy_port = match orders.proxy_port {
            Some(port) => port,
            None => open_ports(&orders, &channel)?,
        };
        variables = proxy_variables(proxy_port);
        confine(backend, &orders, &channel)?;
    }
    channel.send(&FromInit::Started, None)?;
    if let Some(stderr) = stderr {
        rustix::stdio::dup2_stderr(stderr)?;
    }

    let command_of = |words: &[String]| {
        let mut command = Command::new(words.first().map_or("", String::as_str));
        command.args(words.iter().skip(1)).envs(variables.clone());
        command
    };
    let mut services = orders.services.iter();
    let failure = services.find_map(|service| {
        let output = services::start(command_of(&service.words), service.seconds).err()?;
        Some((service.command.clone(), output))
    });
    let code = if let Some((command, output)) = failure {
        eprintln!("The service `{command}` did not come up:\n{output}");
        channel.send(
            &FromInit::Report(Report::ServiceFailed { command, output }),
            None,
        )?;
        OWN_FAILURE
    } else {
        run_to_end(command_of(words))?
    };
    if !orders.services.is_empty() {
        services::end_all();
    }
    Ok(code)
}

fn run_to_end(mut command: Command) -> io::Result<u8> {
    let program = match command.spawn() {
        Ok(child) => Pid::from_child(&child),
        Err(error) => {
            eprintln!("{}: {error}", command.get_program().display());
            return Ok(NOT_FOUND);
        }
    };
    // Orphans come to this process too, and must be waited for.
    loop {
        if let Some((pid, status)) = retry_on_intr(|| wait(WaitOptions::empty()))?
            && pid == program
        {
            return Ok(code_of(ExitStatus::from_raw(status.as_raw())));
        }
    }
}

/// The supervisor accepts on them from outside. Returns the proxy's port.
fn open_ports(orders: &ToInit, channel: &Channel) -> io::Result<u16> {
    for bridge in &orders.bridges {
        // A machine may lack IPv6, and only root can have a port below 1024.
        if let Ok(listener) = TcpListener::bind(bridge.address) {
            channel.send(&FromInit::Bridge(bridge.clone()), Some(listener.as_fd()))?;
        }
    }
    let proxy = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    channel.send(&FromInit::Proxy, Some(proxy.as_fd()))?;
    if orders.publishes_port {
        let (own, other) = UnixStream::pair()?;
        channel.send(&FromInit::Dialler, Some(other.as_fd()))?;
        thread::spawn(move || {
            let dialler = Channel(own);
            while let Ok((port, _)) = dialler.receive::<u16>() {
                let stream = connect_to_loopback(port).ok();
                let _ = dialler.send(&(), stream.as_ref().map(AsFd::as_fd));
            }
        });
    }
    Ok(proxy.local_addr()?.port())
}

fn proxy_variables(port: u16) -> Vec<(String, String)> {
    // With the first, Node 22 would print a warning at each start. Older ones refuse the flag that drops only that.
    let mut variables: Vec<_> = ["NODE_USE_ENV_PROXY", "NODE_NO_WARNINGS"]
        .map(|name| (name.to_owned(), "1".to_owned()))
        .into();
    let address = format!("http://127.0.0.1:{port}");
    let own_hosts = "localhost,127.0.0.1,::1,0.0.0.0,.localhost";
    for (name, value) in [
        ("http_proxy", &*address),
        ("https_proxy", &address),
        ("no_proxy", own_hosts),
    ] {
        variables
            .extend([name.to_owned(), name.to_uppercase()].map(|name| (name, value.to_owned())));
    }
    // Yarn 2 and Java read none of those.
    variables.extend(
        ["YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"].map(|name| (name.to_owned(), address.clone())),
    );
    let java = ["http", "https"]
        .map(|scheme| format!("-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={port}"));
    let added_to = |name: &str, more: &str| {
        let own = env::var(name).unwrap_or_default();
        (name.to_owned(), format!("{own} {more}").trim().to_owned())
    };
    variables.push(added_to("JAVA_TOOL_OPTIONS", &java.join(" ")));
    variables.push(added_to(
        "MAVEN_OPTS",
        "-Daether.connector.http.useSystemProperties=true",
    ));
    variables
}

/// It holds for this thread, and so for the programs that it starts.
#[cfg(target_os = "linux")]
fn confine(backend: Backend, orders: &ToInit, channel: &Channel) -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, Signal, setrlimit};

    use super::{call_filter, landlock};

    let _ = rustix::process::nice(NICENESS);
    // When the machine runs out of memory, the kernel is to end the run's programs first.
    let _ = std::fs::write("/proc/self/oom_score_adj", "500");
    if backend == Backend::Landlock {
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if !orders.keeps_terminal {
            rustix::process::setsid()?;
        }
        landlock::restrict(&orders.grants)?;
        let calls = call_filter::install(true)?;
        return channel.send(&FromInit::Calls, Some(calls.as_fd()));
    }
    // Here it counts the run's own processes. It lies above the limit, so that the supervisor sees the excess.
    let most = Some(orders.most_processes + orders.most_processes / 8 + 8);
    let _ = setrlimit(
        Resource::Nproc,
        Rlimit {
            current: most,
            maximum: most,
        },
    );
    // With a network of its own the filter only tells of refusals, so it may fail.
    match call_filter::install(false) {
        Ok(calls) => channel.send(&FromInit::Calls, Some(calls.as_fd())),
        Err(_) => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
fn confine(_: Backend, _: &ToInit, _: &Channel) -> io::Result<()> {
    Ok(rustix::process::nice(NICENESS).map(drop)?)
}
