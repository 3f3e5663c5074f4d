//! The kinds of Linux that people have, and decoys.

use std::{
    io::Write,
    net::TcpListener,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use goalpost_model::{evidence::Level, run::Run};

use crate::harness::{Folder, World, cli};

/// It listens on the port that follows, and answers each connection with the file `answer`.
pub const SERVE: &str = r#"perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalAddr => "127.0.0.1", LocalPort => shift, Listen => 9, ReuseAddr => 1) or die $@; while ($c = $s->accept) { print $c `cat answer`; close $c }'"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Linux {
    Bubblewrap,
    /// Before 0.11 it has no overlays.
    OldBubblewrap,
    Landlock,
}

pub const WITH_OWN_PORTS: [Linux; 2] = [Linux::Bubblewrap, Linux::OldBubblewrap];
pub const ALL: [Linux; 3] = [Linux::Bubblewrap, Linux::OldBubblewrap, Linux::Landlock];

/// It has default settings: its temporary folder is not shared.
pub fn world_on(linux: Linux) -> World {
    let world = World::new();
    world.share_only_folders_of_stand_ins();
    world.bin.symlink("perl", which::which("perl").unwrap());
    let real = which::which("bwrap").unwrap();
    match linux {
        Linux::Bubblewrap => {}
        Linux::OldBubblewrap => {
            world.install(
                "bwrap",
                &format!("[[ $* != *-overlay* ]] && exec {} \"$@\"", real.display()),
            );
        }
        Linux::Landlock => world.uninstall("bwrap"),
    }
    world
}

/// Where the tests run as root, each is tried as an ordinary user too.
pub fn on_each(kinds: &[Linux], test: impl Fn(&World)) {
    for &linux in kinds {
        for is_root in [true, false]
            .into_iter()
            .filter(|is_root| !is_root || rustix::process::geteuid().is_root())
        {
            eprintln!("--- {linux:?}, as root: {is_root}");
            let world = world_on(linux);
            if !is_root {
                world.give_up_root();
            }
            test(&world);
        }
    }
}

/// One round, in a copy.
#[track_caller]
pub fn run_once(world: &World, project: &Folder, agent: &str, flags: &[&str]) -> Run {
    let agent = world.plain_agent(&format!("{agent}\nmet"));
    let usual = ["--workspace", "copy", "--max-rounds", "1"];
    cli::goal(world, &agent.name, project, &[&usual, flags].concat()).run
}

pub fn is_proven(run: &Run) -> bool {
    run.evidence
        .as_ref()
        .is_some_and(|evidence| evidence.level == Level::Proven)
}

/// Each as `kind what`.
pub fn denied(run: &Run) -> Vec<String> {
    run.denied
        .iter()
        .map(|one| format!("{} {}", one.kind.name(), one.what))
        .collect()
}

/// Prints what a port answers, as soon as it does.
pub fn ask(port: u16) -> String {
    format!("for _ in {{1..20}}; do cat < /dev/tcp/127.0.0.1/{port} && break; sleep 0.05; done")
}

/// A server of the user's. It answers "ready".
pub struct Decoy {
    pub port: u16,
    visits: Arc<AtomicUsize>,
}

impl Decoy {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let decoy = Self {
            port: listener.local_addr().unwrap().port(),
            visits: Arc::default(),
        };
        let visits = Arc::clone(&decoy.visits);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                visits.fetch_add(1, Ordering::SeqCst);
                let _ = stream.write_all(b"ready\n");
            }
        });
        decoy
    }

    pub fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }
}
