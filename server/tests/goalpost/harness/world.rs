//! All that one test's programs can see: a scratch folder, and an environment built from nothing.

use std::{
    collections::BTreeMap,
    fmt::Write,
    fs,
    os::unix::fs::symlink,
    path::PathBuf,
    process::Command,
    sync::{
        LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use goalpost_testing::Folder;
use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};

use super::{
    acp_agent::{AcpAction, AcpAgent},
    cli,
    plain_agent::PlainAgent,
    privileges::{hand_over, without_landlock},
    process::{Process, read_log},
    residents::{Resident, residents_of},
    wait::wait_until,
};

/// The whole of a world's PATH, so that no test can start a real agent.
const TOOLS: &str = "awk base64 basename bash bwrap cat chmod cmp cp cut date diff dirname env \
    false find git grep head id ln ls mkdir mktemp mv od printenv printf readlink realpath rm \
    rmdir sed seq setsid sh sleep sort stat tail tee test touch tr true uname uniq wc xargs yes";

static TOOL_PATHS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let find = |name| which::which(name).unwrap_or_else(|_| panic!("the tests need {name}"));
    TOOLS.split_whitespace().map(find).collect()
});

const GIT_CONFIG: &str = r#"[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "https"]
allow = never
[protocol "ssh"]
allow = never
"#;

/// How much of each program's output a failed test shows, in characters.
const SHOWN_OUTPUT: usize = 2000;

pub struct World {
    pub root: Folder,
    pub home: Folder,
    /// `TMPDIR`. The settings let every run write it, so that a stand-in and its test can talk.
    pub tmp: Folder,
    pub goalpost_home: Folder,
    pub projects: Folder,
    /// The only folder on PATH. It holds links, so change it with `install` and `uninstall`.
    pub bin: Folder,
    logs: Folder,
    variables: Mutex<BTreeMap<String, String>>,
    config: Mutex<Config>,
    is_unprivileged: AtomicBool,
    lacks_landlock: AtomicBool,
    /// The command lines, by the number of their logs.
    started: Mutex<Vec<String>>,
}

/// The parts of config.toml, as TOML.
#[derive(Default)]
struct Config {
    settings: String,
    profiles: BTreeMap<String, String>,
    shares_only_stand_ins: bool,
}

impl World {
    pub fn new() -> Self {
        let root = Folder::temporary();
        let world = Self {
            home: root.folder("home"),
            tmp: root.folder("tmp"),
            goalpost_home: root.folder("goalpost"),
            projects: root.folder("projects"),
            bin: root.folder("bin"),
            logs: root.folder("logs"),
            root,
            variables: Mutex::default(),
            config: Mutex::default(),
            is_unprivileged: AtomicBool::default(),
            lacks_landlock: AtomicBool::default(),
            started: Mutex::default(),
        };
        world.set_variable("HOME", world.home.path_text());
        world.set_variable("TMPDIR", world.tmp.path_text());
        world.set_variable("GOALPOST_HOME", world.goalpost_home.path_text());
        world.set_variable("PATH", world.bin.path_text());
        world.set_variable("SHELL", "/bin/bash");
        world.set_variable("LANG", "C.UTF-8");
        world.set_variable("GIT_CONFIG_NOSYSTEM", "1");
        world.home.write(".gitconfig", GIT_CONFIG);
        for tool in TOOL_PATHS.iter() {
            let link = world.bin.path().join(tool.file_name().unwrap());
            symlink(tool, link).unwrap();
        }
        world
    }

    /// For the programs that start from now on.
    pub fn set_variable(&self, name: &str, value: &str) {
        let mut variables = self.variables.lock().unwrap();
        variables.insert(name.to_owned(), value.to_owned());
    }

    /// Puts a bash script on PATH, in place of any program of that name.
    pub fn install(&self, name: &str, source: &str) {
        // Writing through a link would overwrite the machine's own program.
        if self.bin.has(name) {
            self.uninstall(name);
        }
        self.bin.script(name, source);
    }

    pub fn uninstall(&self, program: &str) {
        self.bin.remove(program);
    }

    /// From now on the temporary folder is each run's own, as it is by default.
    pub fn share_only_folders_of_stand_ins(&self) {
        self.config.lock().unwrap().shares_only_stand_ins = true;
    }

    /// From now on, programs run as an ordinary user who owns the world.
    pub fn give_up_root(&self) {
        if rustix::process::geteuid().is_root() {
            // That user may not be let into the folder of the build.
            let (binary, own) = (cli::binary(), self.root.at("goalpost-binary"));
            fs::hard_link(&binary, &own)
                .or_else(|_| fs::copy(&binary, &own).map(drop))
                .unwrap();
            self.is_unprivileged.store(true, Ordering::SeqCst);
        }
    }

    /// From now on, the machine has neither bubblewrap nor Landlock.
    pub fn take_away_boundary(&self) {
        self.uninstall("bwrap");
        self.lacks_landlock.store(true, Ordering::SeqCst);
    }

    /// The path of the Goalpost under test.
    pub fn binary(&self) -> String {
        let own = self.root.at("goalpost-binary");
        if own.exists() {
            own.display().to_string()
        } else {
            cli::binary()
        }
    }

    /// A project with one committed file, `README.md`.
    pub fn repository(&self, name: &str) -> Folder {
        self.projects
            .repository(name, &[("README.md", "A project.\n")])
    }

    /// Installs a skill for the user, in the two folders that between them reach every family.
    pub fn skill(&self, name: &str, body: &str) {
        let content = format!("---\nname: {name}\ndescription: The {name} skill.\n---\n\n{body}\n");
        for folder in [".agents", ".claude"] {
            let path = format!("{folder}/skills/{name}/SKILL.md");
            self.home.write(path, &content);
        }
    }

    /// A short-form package under `packages/`, with a command picker and a required `topic`.
    /// To change or add a file, write to the folder that this returns.
    pub fn preset(&self, id: &str, commands: &Value) -> Folder {
        let fields = json!([
            {
                "id": "steps",
                "renderer": "command-picker",
                "label": "Steps",
                "selectionMode": "multiple",
                "required": true,
            },
            { "id": "topic", "renderer": "multiline-text", "label": "Topic", "required": true },
        ]);
        let manifest = json!({ "taskPresetId": id });
        let panel = json!({ "sections": [{ "id": "main", "fields": fields }] });
        let commands = json!({ "version": "1.1", "commands": commands });

        let package = self.root.folder(format!("packages/{id}"));
        package.write("manifest.json", format!("{manifest:#}"));
        package.write("panel.json", format!("{panel:#}"));
        package.write("commands.json", format!("{commands:#}"));
        package.write("task-preset.json", r#"{ "requirements": [] }"#);
        package
    }

    /// Replaces the top of config.toml, as in `configure("retry_seconds = 5")`. Profiles stay.
    pub fn configure(&self, settings: &str) {
        let mut config = self.config.lock().unwrap();
        settings.clone_into(&mut config.settings);
        self.save(&config);
    }

    /// Sets the TOML under `[agents.NAME]` in config.toml.
    pub fn profile(&self, name: &str, profile: &str) {
        let mut config = self.config.lock().unwrap();
        config.profiles.insert(name.to_owned(), profile.to_owned());
        self.save(&config);
    }

    /// An agent with a profile, that runs this bash source in each round.
    pub fn plain_agent(&self, source: &str) -> PlainAgent {
        let name = self.next_agent_name();
        let agent = PlainAgent::new(&name, self.folder_of_stand_in(&name), source);
        self.profile(&name, &agent.profile);
        agent
    }

    /// An agent with a profile, that plays one list of actions per prompt. The last one repeats.
    pub fn acp_agent(&self, turns: &[&[AcpAction]]) -> AcpAgent {
        let name = self.next_agent_name();
        let agent = AcpAgent::new(&name, self.folder_of_stand_in(&name), turns);
        self.profile(&name, &agent.profile);
        agent
    }

    /// Starts a program, given as its name or path and then its arguments, in the home folder.
    pub fn spawn(&self, words: &[&str]) -> Process {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command.current_dir(self.home.path());
        command.env_clear();
        command.envs(self.variables.lock().unwrap().iter());

        let mut started = self.started.lock().unwrap();
        let log = self.logs.at(started.len().to_string());
        started.push(words.join(" "));
        if self.is_unprivileged.load(Ordering::SeqCst) {
            hand_over(self.root.path(), &mut command);
        }
        if self.lacks_landlock.load(Ordering::SeqCst) {
            return without_landlock(|| Process::start(&mut command, &log));
        }
        Process::start(&mut command, &log)
    }

    /// What is at work in the projects or their copies: agents, checks and their children.
    pub fn running_in_projects(&self) -> Vec<Resident> {
        let mut residents = residents_of(self.projects.path());
        // A copy that cannot be mounted has a path of its own.
        residents.extend(residents_of(&self.goalpost_home.at("copies")));
        residents
    }

    #[track_caller]
    pub fn wait_until_projects_are_quiet(&self) {
        wait_until("nothing runs in the projects", || {
            self.running_in_projects().is_empty()
        });
    }

    fn stand_ins(&self) -> Folder {
        self.root.folder("stand-ins")
    }

    fn folder_of_stand_in(&self, name: &str) -> Folder {
        let is_apart = self.config.lock().unwrap().shares_only_stand_ins;
        if is_apart {
            self.stand_ins().folder(name)
        } else {
            self.tmp.folder(name)
        }
    }

    fn next_agent_name(&self) -> String {
        let profiles = self.config.lock().unwrap().profiles.len();
        format!("stand-in-{}", profiles + 1)
    }

    fn save(&self, config: &Config) {
        let mut text = format!("{}\n", config.settings);
        let shared = if config.shares_only_stand_ins {
            self.stand_ins().at("*")
        } else {
            self.tmp.path().to_owned()
        };
        writeln!(text, "[projects.'/']\nwritable = ['{}']", shared.display()).unwrap();
        for (name, profile) in &config.profiles {
            writeln!(text, "\n[agents.\"{name}\"]\n{profile}").unwrap();
        }
        // By renaming, since a Goalpost that is already running may read at any moment.
        self.root.write("config.toml", text);
        let draft = self.root.at("config.toml");
        fs::rename(draft, self.goalpost_home.at("config.toml")).unwrap();
    }

    /// Only this test's programs work in its folder. One may fork as it is killed, so this repeats.
    fn kill_residents(&self) {
        for _ in 0..100 {
            let residents = residents_of(self.root.path());
            if residents.is_empty() {
                return;
            }
            for resident in residents {
                // It may have ended with its parent.
                kill_process(resident.pid, Signal::KILL).ok();
            }
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn show_output(&self) {
        let started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        for (number, command) in started.iter().enumerate() {
            eprintln!("--- {command:.300}");
            for stream in ["stdout", "stderr"] {
                let output = read_log(&self.logs.at(format!("{number}.{stream}")));
                let skipped = output.chars().count().saturating_sub(SHOWN_OUTPUT);
                let end: String = output.chars().skip(skipped).collect();
                eprintln!("{stream}: {end}");
            }
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.kill_residents();
        if thread::panicking() {
            self.show_output();
        }
    }
}
