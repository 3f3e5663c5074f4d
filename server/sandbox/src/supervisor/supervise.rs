//! The process that stays outside the boundary for as long as the program runs.

use std::{
    fs,
    io::{self, Read},
    net::{Ipv4Addr, TcpListener, TcpStream},
    os::fd::OwnedFd,
    path::Path,
    process::Child,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use goalpost_support::{lock, remove_folder};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{
    OWN_FAILURE,
    agent_files::AgentCopies,
    become_helper,
    channel::{Channel, FromInit, ToInit},
    code_of,
    layer::Layer,
    limits::LimitWatch,
    processes,
    starting::{Started, Starter, bridges},
};
#[cfg(target_os = "linux")]
use super::{call_filter::Calls, call_judge::CallJudge};
use crate::{
    boundary::{
        Backend, Report, Reporter,
        orders::{Orders, PublishedPort},
    },
    network::{
        proxy::Proxy,
        relay::{accept_all, relay},
    },
};

const TICK: Duration = Duration::from_millis(25);
const TICKS_BETWEEN_SIGN_INS: u32 = 4;

pub fn run(orders: &Path, words: &[String]) -> io::Result<u8> {
    become_helper()?;
    let mut orders: Orders = serde_json::from_slice(&fs::read(orders)?)?;
    let reporter = Arc::new(Reporter::to(&orders.reports)?);
    let outcome = supervise(&mut orders, words, &reporter);
    let _ = remove_folder(&orders.scratch);
    outcome.inspect_err(|error| {
        let error = error.to_string();
        reporter.send(&Report::NotStarted { error });
    })
}

fn supervise(orders: &mut Orders, words: &[String], reporter: &Arc<Reporter>) -> io::Result<u8> {
    let is_orphan = watch_parent()?;
    let has_namespaces = orders.backend.is_some_and(Backend::has_namespaces);
    let bridges = if has_namespaces {
        bridges(orders)
    } else {
        Vec::new()
    };
    let (orders, policy) = (&*orders, &orders.policy);
    let layer = Layer::open(policy, &orders.scratch)?;
    layer.furnish(&policy.rules)?;
    let mut agent_copies = AgentCopies::bring_in(&policy.agent, &policy.rules, &layer)?;
    let mut limits = LimitWatch::new(policy.limits, &orders.scratch);
    let mut starter = Starter {
        to_init: ToInit {
            backend: orders.backend,
            proxy_port: None,
            bridges,
            publishes_port: orders.published_port.is_some(),
            grants: Vec::new(),
            services: policy.services.clone(),
            most_processes: limits.most_processes,
            keeps_terminal: orders.keeps_terminal,
        },
        layer: &layer,
        orders,
        words,
    };
    let (started, _short_path) = match orders.backend {
        None => (starter.unconfined()?, None),
        Some(Backend::Bubblewrap) => (starter.under_bubblewrap()?, None),
        Some(backend) => starter
            .without_mounts(backend)
            .map(|(started, path)| (started, Some(path)))?,
    };
    let Started {
        child,
        channel,
        messages,
    } = started;
    allow_many_connections();
    let outside = Outside::new(orders, starter.to_init, reporter);
    for (message, file) in messages {
        outside.take_over(message, file);
    }

    let exit = wait_in_background(child);
    let mut ticks = 0_u32;
    let code = loop {
        match exit.recv_timeout(TICK) {
            Err(mpsc::RecvTimeoutError::Timeout) if !is_orphan.load(Ordering::SeqCst) => {
                ticks = ticks.wrapping_add(1);
            }
            outcome => break outcome.unwrap_or(OWN_FAILURE),
        }
        if let Some(excess) = orders.backend.and_then(|_| limits.enforce()) {
            eprintln!("\n[{}]", excess.phrase());
            reporter.send(&Report::Exceeded(excess));
        }
        if ticks.is_multiple_of(TICKS_BETWEEN_SIGN_INS) {
            agent_copies.share_sign_ins();
            outside.report_ports(false);
        }
    };
    processes::kill_all();
    channel.0.set_nonblocking(true)?;
    while let Ok((message, file)) = channel.receive() {
        outside.take_over(message, file);
    }
    outside.report_ports(true);
    agent_copies.take_back();
    Ok(code)
}

/// The flag is set when Goalpost dies.
fn watch_parent() -> io::Result<Arc<AtomicBool>> {
    let is_orphan = Arc::default();
    signal_hook::flag::register(signal_hook::consts::SIGUSR1, Arc::clone(&is_orphan))?;
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::USR1))?;
    Ok(is_orphan)
}

/// Only now, so that the program keeps the user's own limit.
fn allow_many_connections() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: maximum,
            maximum,
        },
    );
}

fn wait_in_background(mut child: Child) -> mpsc::Receiver<u8> {
    let (sender, exit) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait().map_or(OWN_FAILURE, code_of)));
    exit
}

/// What serves the program from outside.
struct Outside {
    proxy: Arc<Proxy>,
    #[cfg(target_os = "linux")]
    judge: Arc<CallJudge>,
    published_port: Option<PublishedPort>,
    reporter: Arc<Reporter>,
}

impl Outside {
    fn new(orders: &Orders, to_init: ToInit, reporter: &Arc<Reporter>) -> Self {
        let network = &orders.policy.network;
        let grants = (orders.backend == Some(Backend::Landlock)).then_some(to_init.grants);
        Self {
            proxy: Arc::new(Proxy::new(network.clone(), reporter)),
            #[cfg(target_os = "linux")]
            judge: Arc::new(CallJudge::new(
                grants,
                to_init.proxy_port,
                network,
                reporter,
            )),
            published_port: orders.published_port,
            reporter: Arc::clone(reporter),
        }
    }

    fn take_over(&self, message: FromInit, file: Option<OwnedFd>) {
        let proxy = Arc::clone(&self.proxy);
        match (message, file) {
            (FromInit::Proxy, Some(listener)) => {
                accept_all(listener.into(), move |client| proxy.serve(client));
            }
            (FromInit::Bridge(bridge), Some(listener)) => {
                accept_all(listener.into(), move |client| {
                    proxy.bridge(&client, &bridge.host, bridge.address.port());
                });
            }
            (FromInit::Dialler, Some(dialler)) => self.publish(Channel(dialler.into())),
            #[cfg(target_os = "linux")]
            (FromInit::Calls, Some(calls)) => {
                let judge = Arc::clone(&self.judge);
                thread::spawn(move || judge.answer_all(&Calls(calls)));
            }
            (FromInit::Report(report), _) => self.reporter.send(&report),
            _ => {}
        }
    }

    fn publish(&self, dialler: Channel) {
        let Some(published @ (PublishedPort::Same(port) | PublishedPort::Door(port))) =
            self.published_port
        else {
            return;
        };
        let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, port)) else {
            return;
        };
        let dialler = Mutex::new(dialler);
        accept_all(listener, move |mut client| {
            let mut wanted = port.to_be_bytes();
            if matches!(published, PublishedPort::Door(_))
                && client.read_exact(&mut wanted).is_err()
            {
                return;
            }
            let dialler = lock(&dialler);
            let answer = dialler
                .send(&u16::from_be_bytes(wanted), None)
                .and_then(|()| dialler.receive::<()>());
            drop(dialler);
            if let Ok(((), Some(server))) = answer {
                relay(&client, &TcpStream::from(server));
            }
        });
    }

    fn report_ports(&self, has_ended: bool) {
        #[cfg(target_os = "linux")]
        self.judge.report_ports(has_ended);
    }
}
