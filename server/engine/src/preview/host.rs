//! The process that serves one preview. It keeps the address, and starts the dev server anew on later work.

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver},
    },
    thread,
    time::Duration,
};

use goalpost_model::{Phrase, Problem, evidence::Proof, phrase};
use goalpost_sandbox::{
    AwakeInstant,
    network::{
        Door,
        relay::{accept_all, relay},
    },
};
use goalpost_support::{Result, RunId, lock};
use goalpost_workspace::{Changes, open_side_copy, remove_side_copy};

use super::{
    desk::command_of,
    dev_server::DevServer,
    folder::{LOOK_EVERY, Phase, PreviewFolder, Report},
};
use crate::{
    boundary::{Machine, Role, Sandbox},
    checks::check,
    keep::case::Case,
    run::Decision,
    store::{bell::Topic, parts, queue, runs, storage::Storage},
};

const LONGEST_START_SECONDS: u64 = 120;
const LONGEST_IDLENESS: Duration = Duration::from_hours(2);
/// For so long after its start, a server may still open a better port.
const SETTLING_TIME: Duration = Duration::from_secs(20);

pub struct Host<'a> {
    storage: &'a Storage,
    machine: &'a Machine,
    run: &'a RunId,
    folder: PreviewFolder,
    port: u16,
    traffic: Arc<Mutex<Traffic>>,
    rings: Receiver<()>,
    /// The fingerprint of the work that is served.
    shown: u64,
    was_ready: bool,
}

struct Traffic {
    /// None while no server listens.
    target: Option<(Door, u16)>,
    connections: usize,
    last_used: AwakeInstant,
}

/// Why a server is not served any longer.
enum End {
    Stop,
    LaterWork,
    Failure { why: Phrase, output: String },
}

/// Returns when the preview is stopped, has long been idle, or its run is discarded.
pub fn serve(storage: &Storage, machine: &Machine, run: &RunId) -> Result<()> {
    let folder = PreviewFolder::of(storage, run);
    let Some(_lock) = folder.occupy()? else {
        return Ok(());
    };
    let listen_on = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener =
        listen_on(folder.report().map_or(0, |earlier| earlier.port)).or_else(|_| listen_on(0))?;
    let (wake, rings) = mpsc::sync_channel(1);
    storage.bell.wake_on(&[Topic::State], wake);
    storage.bell.hear_others()?;
    let traffic = Traffic {
        target: None,
        connections: 0,
        last_used: AwakeInstant::now(),
    };
    let mut host = Host {
        storage,
        machine,
        run,
        folder,
        port: listener.local_addr()?.port(),
        traffic: Arc::new(Mutex::new(traffic)),
        rings,
        shown: 0,
        was_ready: false,
    };
    pass_on(listener, Arc::clone(&host.traffic));
    let served = host.serve_each_state();
    remove_side_copy(&host.folder.copy())?;
    storage.bell.ring(Topic::Lists);
    served
}

/// Bytes go through as they are, so websockets do too.
fn pass_on(listener: TcpListener, traffic: Arc<Mutex<Traffic>>) {
    accept_all(listener, move |client| {
        lock(&traffic).connections += 1;
        // A page that is loaded during a restart waits for it.
        let asked_at = AwakeInstant::now();
        while lock(&traffic).target.is_none() && asked_at.elapsed() < SETTLING_TIME {
            thread::sleep(LOOK_EVERY);
        }
        let target = lock(&traffic).target;
        if let Some(server) = target.and_then(|(door, port)| door.connect(port).ok()) {
            relay(&client, &server);
        }
        let mut traffic = lock(&traffic);
        traffic.connections -= 1;
        traffic.last_used = AwakeInstant::now();
    });
}

impl Host<'_> {
    fn serve_each_state(&mut self) -> Result<()> {
        loop {
            self.tell(Phase::Starting)?;
            let mut end = self
                .serve_present_work()
                .unwrap_or_else(|problem| End::Failure {
                    why: problem.message,
                    output: String::new(),
                });
            if let End::Failure { why, output } = end {
                self.tell(Phase::Failed { why, output })?;
                // The next follow-up may mend what this one has broken.
                end = if self.was_ready {
                    self.wait_for_news()
                } else {
                    End::Stop
                };
            }
            if matches!(end, End::Stop) {
                return Ok(());
            }
        }
    }

    fn serve_present_work(&mut self) -> Result<End> {
        let case = Case::load(self.storage, self.run)?;
        self.shown = case.changes.fingerprint();
        let command = command_of(&case.record, &self.machine.environment)?;
        let boundary = case.boundary(self.machine)?;
        let mut terms = case.record.terms.clone();
        boundary.note_in(&mut terms.access);
        let order = self
            .storage
            .copy_order(&case.request.scope, terms.mounts_copy());
        let (copy, _) = open_side_copy(
            &self.folder.copy(),
            &case.copies(),
            &case.snapshots(),
            &order,
            &case.changes,
        )?;
        if let Some(setup) = case.request.setup.as_ref().filter(|_| !copy.is_mounted()) {
            let sandbox = boundary.sandbox(Role::Setup, &copy, &terms.access)?;
            let result = check::run_to_end(
                &copy.text_inside(setup),
                Proof::Basic,
                &sandbox,
                terms.limits.check_seconds,
                &self.machine.stop,
            )?;
            if !result.has_passed() {
                return Ok(End::Failure {
                    why: phrase!(
                        "`%{command}` failed, so the preview could not start.",
                        command = setup
                    ),
                    output: result.output,
                });
            }
        }
        let sandbox = boundary.sandbox(Role::Check, &copy, &terms.access)?;
        let mut server = DevServer::start(&copy.text_inside(&command), &sandbox)?;
        let end = self.attend(
            &mut server,
            &sandbox,
            &command,
            LONGEST_START_SECONDS.min(terms.limits.check_seconds),
        );
        lock(&self.traffic).target = None;
        end
    }

    fn attend(
        &mut self,
        server: &mut DevServer,
        sandbox: &Sandbox,
        command: &str,
        seconds: u64,
    ) -> Result<End> {
        let (started_at, mut looked_at, mut ready_at) = (
            AwakeInstant::now(),
            AwakeInstant::now(),
            None::<AwakeInstant>,
        );
        loop {
            server.take_output();
            let is_too_late = ready_at.is_none() && started_at.elapsed().as_secs() >= seconds;
            if server.exit.is_some() || is_too_late {
                let output = server.output();
                let why = match (sandbox.news(&output).hindrance, server.exit) {
                    (Some(hindrance), _) => hindrance.reason.text(),
                    (None, Some(exit)) => {
                        phrase!("The preview's `%{command}` ended: %{exit}", command, exit)
                    }
                    (None, None) => phrase!(
                        "The preview's `%{command}` listened on no port within %{seconds} s.",
                        command,
                        seconds
                    ),
                };
                return Ok(End::Failure { why, output });
            }
            if looked_at.elapsed() < LOOK_EVERY {
                continue;
            }
            looked_at = AwakeInstant::now();
            if let Some(end) = self.news() {
                return Ok(end);
            }
            if ready_at.is_none_or(|since| since.elapsed() < SETTLING_TIME)
                && let Some(port) = server.port()
            {
                lock(&self.traffic).target = Some((server.door, port));
                if ready_at.is_none() {
                    (ready_at, self.was_ready) = (Some(AwakeInstant::now()), true);
                    self.tell(Phase::Ready)?;
                }
            }
        }
    }

    fn wait_for_news(&self) -> End {
        loop {
            match self.news() {
                Some(end) => return end,
                None => thread::sleep(4 * LOOK_EVERY),
            }
        }
    }

    fn news(&self) -> Option<End> {
        let is_idle = {
            let traffic = lock(&self.traffic);
            traffic.connections == 0 && traffic.last_used.elapsed() > LONGEST_IDLENESS
        };
        if is_idle || self.folder.is_asked_to_stop() {
            return Some(End::Stop);
        }
        self.rings.try_recv().ok()?;
        let read = self.storage.store.read(|tables| {
            if runs::load(tables, self.run)?.decision == Decision::Discarded {
                return Ok(Some(End::Stop));
            }
            let is_at_rest = queue::find(tables, self.run)?.is_none();
            let has_later_work =
                is_at_rest && parts::load::<Changes>(tables, self.run)?.fingerprint() != self.shown;
            Ok(has_later_work.then_some(End::LaterWork))
        });
        read.unwrap_or_else(|problem: Problem| (problem.code == "run-unknown").then_some(End::Stop))
    }

    fn tell(&self, phase: Phase) -> Result<()> {
        self.folder.tell(
            self.storage,
            &Report {
                port: self.port,
                phase,
            },
        )
    }
}
