//! Starts programs inside a boundary.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead, BufReader},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use goalpost_support::{lock, random_word, remove_folder};

use super::{
    backend::Backend,
    orders::{Orders, PublishedPort},
    policy::Policy,
    report::Report,
    rules::{Permission, Rules},
    substitute::mirrored,
};
use crate::{
    exit::Exit,
    network::Door,
    program::Program,
    supervisor::supervisor_words,
    watchdog::{Containment, WatchdogCommand},
};

#[derive(Clone)]
pub struct Launcher {
    /// None where the boundary is advisory.
    backend: Option<Backend>,
    policy: Policy,
    folder: PathBuf,
    variables: BTreeMap<String, String>,
    published_port: Option<PublishedPort>,
    watchdog: Option<WatchdogCommand>,
    room: Arc<Room>,
}

/// A folder for orders, reports and the layers that end with their program.
struct Room {
    folder: PathBuf,
    reports: Mutex<Reports>,
}

struct Reports {
    file: BufReader<File>,
    unfinished_line: String,
}

impl Drop for Room {
    fn drop(&mut self) {
        let _ = remove_folder(&self.folder);
    }
}

impl Launcher {
    /// If the policy cannot be enforced, its programs fail to start. It never loosens.
    ///
    /// They work in `folder`, and have no variables yet. It keeps its own files below `rooms`.
    pub fn new(
        backend: Option<Backend>,
        policy: Policy,
        folder: &Path,
        rooms: &Path,
    ) -> io::Result<Self> {
        let room = rooms.join(&random_word()[..8]);
        fs::create_dir_all(&room)?;
        File::create(room.join("reports"))?;
        let reports = Reports {
            file: BufReader::new(File::open(room.join("reports"))?),
            unfinished_line: String::new(),
        };
        Ok(Self {
            backend,
            policy,
            folder: folder.to_owned(),
            variables: BTreeMap::new(),
            published_port: None,
            watchdog: None,
            room: Arc::new(Room {
                folder: room.canonicalize()?,
                reports: Mutex::new(reports),
            }),
        })
    }

    /// Its programs get these, and none of Goalpost's own.
    pub fn with_variables(self, variables: BTreeMap<String, String>) -> Self {
        Self { variables, ..self }
    }

    pub fn watched_by(mut self, watchdog: &WatchdogCommand) -> Self {
        self.watchdog = Some(watchdog.clone());
        self
    }

    pub fn showing(mut self, file: &Path) -> Self {
        self.policy.rules.show(file, Permission::ReadOnly);
        self
    }

    /// Writes files that its programs can read, and gives their folder.
    pub fn providing(self, files: &[(&str, &str)]) -> io::Result<(Self, PathBuf)> {
        let folder = self.room.folder.join("provided");
        for (name, text) in files {
            let file = folder.join(name);
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(file, text)?;
        }
        Ok((self.showing(&folder), folder))
    }

    pub fn with_more_variables(mut self, variables: BTreeMap<String, String>) -> Self {
        self.variables.extend(variables);
        self
    }

    /// Goalpost can then connect to this port of the program's.
    pub fn publishing(mut self, port: u16) -> Self {
        self.published_port = Some(PublishedPort::Same(port));
        self
    }

    /// For a program whose ports are not known before it starts.
    pub fn with_door(mut self) -> io::Result<(Self, Door)> {
        let door = Door::new(self.backend.is_some_and(Backend::has_namespaces))?;
        self.published_port = door.outside.map(PublishedPort::Door);
        Ok((self, door))
    }

    pub fn resuming(mut self, conversation: &str) -> Self {
        self.policy.agent.conversation = Some(conversation.to_owned());
        self
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    /// None where nothing is enforced.
    pub fn rules(&self) -> Option<&Rules> {
        self.backend.map(|_| &self.policy.rules)
    }

    /// Where Goalpost finds what the agent has written in one of its own folders.
    pub fn place_of_agent_folder(&self, folder: &Path) -> PathBuf {
        let real = Rules::real(folder);
        match &self.policy.agent.layer {
            Some(layer) if self.backend.is_some() && self.policy.agent.folders.contains(&real) => {
                mirrored(layer, &real)
            }
            _ => folder.to_owned(),
        }
    }

    /// Two mounts of one overlay would corrupt each other, and two starts of a service might.
    pub fn allows_only_one_program(&self) -> bool {
        self.policy.rules.has_frozen_files() || !self.policy.services.is_empty()
    }

    /// What the supervisors of its programs have reported since the last call.
    pub fn take_reports(&self) -> Vec<Report> {
        let Reports {
            file,
            unfinished_line: line,
        } = &mut *lock(&self.room.reports);
        let mut reports = Vec::new();
        while file.read_line(line).is_ok() && line.ends_with('\n') {
            reports.extend(serde_json::from_str::<Report>(line));
            line.clear();
        }
        reports
    }

    pub fn program(&self, words: &[String]) -> io::Result<Program> {
        self.supervised(words, false)
    }

    /// Runs a program to its end, on Goalpost's own terminal.
    pub fn run_attached(&self, words: &[String]) -> io::Result<Exit> {
        self.supervised(words, true)?.run_attached()
    }

    fn supervised(&self, words: &[String], keeps_terminal: bool) -> io::Result<Program> {
        let mut prefix = Vec::new();
        let mut containment = Containment::None;
        if self.backend.is_some() || !self.policy.services.is_empty() {
            prefix = supervisor_words(&self.write_orders(keeps_terminal)?);
            if cfg!(target_os = "linux") {
                containment = Containment::Supervisor;
            }
        }
        let program = Program::new(prefix.iter().chain(words))
            .with_only(&self.variables)
            .folder(&self.folder);
        Ok(match &self.watchdog {
            Some(watchdog) => program.watched_by(watchdog, containment),
            None => program,
        })
    }

    fn write_orders(&self, keeps_terminal: bool) -> io::Result<PathBuf> {
        let orders = Orders {
            backend: self.backend,
            policy: self.policy.clone(),
            folder: self.folder.clone(),
            scratch: self.room.folder.join(&random_word()[..8]),
            reports: self.room.folder.join("reports"),
            published_port: self.published_port,
            keeps_terminal,
        };
        fs::create_dir(&orders.scratch)?;
        let file = orders.scratch.join("orders.json");
        fs::write(&file, serde_json::to_vec(&orders)?)?;
        Ok(file)
    }
}
