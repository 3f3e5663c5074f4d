//! `goalpost service`.

mod definition;
mod manager;

use std::{
    thread,
    time::{Duration, Instant},
};

use clap::Subcommand;
use goalpost_engine::{DEFAULT_PORT, Engine, is_agents_setting};
use goalpost_sandbox::contents::{everyday_variables, is_proxy_variable};
use goalpost_support::{Result, text::path_text};
use serde::Serialize;

use self::{definition::Definition, manager::Manager};
use super::{
    common::{Common, Exit, full_path, this_program},
    serve::signing_link,
    terminal::{self, PLAIN, WARNING, styled},
};

const MANAGER: Manager = Manager::OF_THIS_SYSTEM;
/// Each terminal has its own.
const OF_TERMINAL: [&str; 8] = [
    "HOME",
    "USER",
    "LOGNAME",
    "TERM",
    "COLORTERM",
    "TMPDIR",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_ID",
];
const AGENT_KEY_ENDINGS: [&str; 6] = [
    "_API_KEY",
    "_AUTH_TOKEN",
    "_OAUTH_TOKEN",
    "_SECRET_ACCESS_KEY",
    "_BEDROCK",
    "GOALPOST_TOKEN",
];
const LONGEST_START: Duration = Duration::from_secs(3);

#[derive(Subcommand)]
pub enum Service {
    /// Start Goalpost now and at every login, with this terminal's PATH, proxy and tool settings
    Install {
        /// The port on 127.0.0.1
        #[arg(long, default_value_t = DEFAULT_PORT)]
        port: u16,
    },
    /// Say whether it is installed and running, and print its link
    Status,
    /// Stop it, and start it no more
    Remove,
}

#[derive(Serialize)]
struct Standing {
    installed: bool,
    /// Whether a server runs, be it the service or not.
    running: bool,
    file: String,
    url: Option<String>,
}

impl Service {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        let engine = common.engine()?;
        let environment = &engine.environment;
        match self {
            Self::Install { port } => {
                let definition = define(&engine, common, port)?;
                MANAGER.install(&definition, environment)?;
                warn_of_missing_variables(&engine, &definition);
                let started = Instant::now();
                while !engine.scheduler.has_server() && started.elapsed() < LONGEST_START {
                    thread::sleep(Duration::from_millis(50));
                }
            }
            Self::Remove if MANAGER.file(environment).exists() => {
                if let Some(problem) = MANAGER.remove(environment)? {
                    terminal::tell(&styled(WARNING, &format!("! {problem}")));
                }
            }
            Self::Remove | Self::Status => {}
        }
        common.terminal().answer(&standing(&engine)?, describe);
        Ok(Exit::Success)
    }
}

fn define(engine: &Engine, common: &Common, port: u16) -> Result<Definition> {
    let mut words = vec![this_program()?];
    words.extend(["serve", "--no-open", "--port", &port.to_string()].map(str::to_owned));
    for folder in common.preset_folders() {
        words.extend(["--presets".to_owned(), full_path(folder)?]);
    }
    // What a run's tools and agents need, but for keys. A proxy's password is the exception.
    let mut variables = everyday_variables(&engine.environment);
    let mut more = engine.environment.variables.clone();
    more.retain(|name, _| is_proxy_variable(name) || is_agents_setting(name));
    variables.extend(more);
    variables.retain(|name, _| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !OF_TERMINAL.contains(&name.as_str())
    });
    variables.insert("GOALPOST_HOME".to_owned(), path_text(engine.home.path()));
    Ok(Definition { words, variables })
}

fn warn_of_missing_variables(engine: &Engine, definition: &Definition) {
    let allowed = engine.settings.allowed_variables();
    let is_needed = |name: &&String| {
        allowed.contains(name)
            || AGENT_KEY_ENDINGS
                .iter()
                .any(|ending| name.ends_with(ending))
    };
    let names = engine.environment.variables.keys().filter(is_needed);
    let missing: Vec<&str> = names
        .filter(|name| !definition.variables.contains_key(*name))
        .map(String::as_str)
        .collect();
    if !missing.is_empty() {
        let warning = format!(
            "! The service does not get {}. If an agent needs one, put it under [agents.NAME.env] in config.toml.",
            missing.join(", ")
        );
        terminal::tell(&styled(WARNING, &warning));
    }
}

fn standing(engine: &Engine) -> Result<Standing> {
    let file = MANAGER.file(&engine.environment);
    let running = engine.scheduler.has_server();
    let mut url = None;
    if let Some(port) = engine.home.port().filter(|_| running) {
        url = Some(signing_link(
            &format!("http://127.0.0.1:{port}"),
            &engine.home.token()?,
        ));
    }
    Ok(Standing {
        installed: file.exists(),
        running,
        file: path_text(&file),
        url,
    })
}

fn describe(standing: &Standing) -> String {
    let installed = if standing.installed {
        format!("Goalpost starts at login: {}", standing.file)
    } else {
        "Goalpost does not start at login.".to_owned()
    };
    let running = match &standing.url {
        Some(url) => format!("It is running at {url}"),
        None => "It is not running.".to_owned(),
    };
    styled(PLAIN, &format!("{installed}\n{running}"))
}
