//! One run's boundary, from which each of its programs gets a sandbox.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use goalpost_agents::Agent;
use goalpost_model::scope::Access;
use goalpost_sandbox::{
    WatchdogCommand,
    boundary::{Backend, Launcher, Limits, Permission, Policy, Service},
    contents::{Everyday, is_proxy_variable, pnpm_variables, secrets::holds_credentials},
    network::{Network, Reach},
};
use goalpost_support::{
    Environment, Result,
    text::{self, path_text},
};
use goalpost_workspace::{PrivateCopy, Scope, keep::HookRoom, secret_files};

use super::{
    agent_access, machine::Machine, project_hosts::project_hosts, sandbox::Sandbox, scope_rules,
};
use crate::{
    run::{AccessTerms, Reason, Terms},
    settings::{allowed::Allowed, config::Config, home::Home},
};

const LONGEST_SERVICE_START: u64 = 60;

/// Whom a sandbox is for.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Agent {
        agent: &'a Agent,
        /// Files and folders of the user's that are read-only, though the scope says otherwise.
        protected: &'a [PathBuf],
        /// Such as its skills and attachments.
        shown: &'a [PathBuf],
        /// Where its conversations lie.
        conversations: &'a Path,
    },
    Reviewer(&'a Agent),
    /// On the project as the user has it. That is their own code, and so may reach the whole web.
    CheckBeforeWork,
    Check,
    /// The project's `setup`, which needs no services.
    Setup,
}

pub struct RunBoundary {
    /// None where the boundary is advisory.
    pub backend: Option<Backend>,
    pub allowed: Allowed,
    /// The files of the scope that hold credentials.
    pub secret_files: Vec<PathBuf>,
    scope: Scope,
    everyday: Everyday,
    project_hosts: Vec<Reach>,
    limits: Limits,
    services: Vec<Service>,
    environment: Environment,
    home: Home,
    watchdog: WatchdogCommand,
}

/// A run that was enforced never goes on with a weaker boundary.
pub fn ensure_enforceable(backend: Option<Backend>) -> Result<(), Reason> {
    match backend.and_then(Backend::obstacle) {
        Some(obstacle) => Err(Reason::BoundaryUnavailable(obstacle)),
        None => Ok(()),
    }
}

pub fn allowed_for_run(
    terms: &Terms,
    preset: &str,
    scope: &Scope,
    config: &Config,
    environment: &Environment,
) -> Allowed {
    let mut allowed = config.allowed_for(&scope.project, preset, environment);
    allowed.reachable.extend_from_slice(&terms.access.reach);
    allowed
}

impl RunBoundary {
    /// It looks at the machine and the project, which takes some milliseconds.
    pub fn of_run(
        terms: &Terms,
        preset: &str,
        scope: &Scope,
        machine: &Machine,
        home: &Home,
    ) -> Result<Self> {
        let Machine {
            environment, stop, ..
        } = machine;
        let (config, backend) = (machine.config.clone()?, terms.backend());
        let allowed = allowed_for_run(terms, preset, scope, &config, environment);
        let hidden = allowed.hidden_paths(environment);
        let mut secret_files = secret_files(scope, stop);
        secret_files.retain(|file| !hidden.iter().any(|hidden| file.starts_with(hidden)));
        let service = |command: &String| Service {
            command: command.clone(),
            words: Vec::new(),
            // Its failure is to show before the check's time is up.
            seconds: LONGEST_SERVICE_START.min(terms.limits.check_seconds.div_ceil(2)),
        };
        let boundary = Self {
            backend,
            allowed,
            secret_files,
            scope: scope.clone(),
            everyday: Everyday::of(environment, &scope.project, stop),
            project_hosts: project_hosts(scope),
            limits: Limits {
                processes: config.max_processes.map(Into::into),
                memory_mb: config.max_memory_mb.map(Into::into),
            },
            services: terms.access.services.iter().map(service).collect(),
            environment: environment.clone(),
            home: home.clone(),
            watchdog: machine.watchdog.clone(),
        };
        // What was cut short may have missed a secret.
        stop.check().map(|()| boundary)
    }

    /// Has the run remember what must hold for its later programs too.
    pub fn note_in(&self, access: &mut AccessTerms) {
        access.holds_secrets |= !self.secret_files.is_empty();
        access.starts_containers = self.allowed.starts_containers();
    }

    pub fn holds_secrets(&self) -> bool {
        !self.secret_files.is_empty() || self.allowed.lets_in_secrets(&self.environment)
    }

    /// Whether its sign-in or its settings give it more than a key to its model.
    pub fn agent_holds_secrets(&self, agent: &Agent) -> bool {
        let (policy, project) = (&mut Policy::default(), &self.scope.project);
        agent_access::let_in(agent, policy, &self.environment, project).holds_secrets
    }

    pub fn sandbox(
        &self,
        role: Role,
        copy: &PrivateCopy,
        access: &AccessTerms,
    ) -> io::Result<Sandbox> {
        let folder = copy.path_inside(&self.scope.project);
        let (mut policy, mut variables) = self.usual_policy(access);
        let mut holds_secrets = access.holds_secrets || self.holds_secrets();
        let mut scope = self.scope.clone();
        if let Role::Agent { agent, .. } | Role::Reviewer(agent) = role {
            let own = agent_access::let_in(agent, &mut policy, &self.environment, &scope.project);
            variables.extend(own.variables);
            holds_secrets |= own.holds_secrets;
        }
        if !holds_secrets || matches!(role, Role::CheckBeforeWork) {
            policy.network.allowed.push(Reach::Web);
        }
        if matches!(role, Role::Reviewer(_)) {
            scope
                .folders
                .values_mut()
                .for_each(|access| *access = Access::Read);
        } else if !matches!(role, Role::Setup) {
            policy.services.clone_from(&self.services);
            for service in &mut policy.services {
                let shell = self
                    .environment
                    .find_program("bash")
                    .unwrap_or_else(|| "/bin/sh".into());
                service.words = vec![
                    path_text(&shell),
                    "-c".into(),
                    copy.text_inside(&service.command),
                ];
            }
        }
        self.open_allowed(&mut policy, copy.is_mounted());
        scope_rules::add_copy(&mut policy.rules, &scope, copy);
        let allowed = self.allowed.readable.iter().chain(&self.allowed.writable);
        let neighbours = allowed.flat_map(|path| path.find(&self.environment));
        for path in neighbours.chain(self.everyday.linked.clone()) {
            copy.link_beside(&path)?;
        }
        let mut spared = policy.agent.folders.clone();
        spared.extend(
            scope
                .folders
                .keys()
                .cloned()
                .chain([self.home.path().to_owned()]),
        );
        for path in self.allowed.hidden_paths(&self.environment) {
            scope_rules::hide(&mut policy.rules, &path, &spared, Some(copy));
            if self.backend == Some(Backend::Landlock) {
                // Landlock cannot close a part of what is open.
                copy.remove_if_ignored(&path)?;
            }
        }
        policy.rules.set(self.home.path(), Permission::Hidden);
        if let Role::Agent {
            protected,
            shown,
            conversations,
            ..
        } = role
        {
            scope_rules::add_for_agent(&mut policy.rules, copy, protected, shown);
            variables.insert("GIT_TRACE".into(), path_text(&copy.git_log()));
            policy.agent.layer = Some(conversations.to_owned());
            // A service expects to make its data anew.
            policy.layer = policy
                .services
                .is_empty()
                .then(|| copy.outside().join("agent"));
        }
        if copy.is_mounted() {
            // Each overlay is a file system of its own, at whose edge git would stop looking.
            variables.insert("GIT_DISCOVERY_ACROSS_FILESYSTEM".into(), "1".into());
            variables.extend(pnpm_variables(&scope.project, &self.environment));
        }
        // An activated virtual environment, say, must be the copy's.
        for value in variables.values_mut() {
            *value = copy.text_inside(value);
        }
        self.launch(policy, variables, &folder, &copy.outside())
    }

    /// For a preset's probe, which sees the user's own project and cannot write it.
    pub fn sandbox_for_probe(&self) -> io::Result<Sandbox> {
        let (policy, variables) = self.read_only_policy();
        self.launch(policy, variables, &self.scope.project, &self.home.staging())
    }

    /// For the user's commit hooks, which may run what the agent has written.
    pub fn sandbox_for_hooks(&self, room: &HookRoom) -> io::Result<Sandbox> {
        let (mut policy, variables) = self.read_only_policy();
        for folder in &room.readable {
            policy.rules.show(folder, Permission::ReadOnly);
        }
        for folder in [&room.checkout, &room.objects] {
            policy.rules.set(folder, Permission::Writable);
        }
        self.launch(policy, variables, &room.checkout, &self.home.staging())
    }

    fn read_only_policy(&self) -> (Policy, BTreeMap<String, String>) {
        let (mut policy, variables) = self.usual_policy(&AccessTerms::default());
        if !self.holds_secrets() {
            policy.network.allowed.push(Reach::Web);
        }
        self.open_allowed(&mut policy, false);
        let spared: Vec<PathBuf> = self.scope.folders.keys().cloned().collect();
        for folder in &spared {
            policy.rules.set(folder, Permission::ReadOnly);
            let settings = folder.join(".git/config");
            if text::read(&settings).is_ok_and(|text| holds_credentials(&text)) {
                policy.rules.hide(&settings, &[]);
            }
        }
        for path in self.allowed.hidden_paths(&self.environment) {
            scope_rules::hide(&mut policy.rules, &path, &spared, None);
        }
        policy.rules.set(self.home.path(), Permission::Hidden);
        (policy, variables)
    }

    fn usual_policy(&self, access: &AccessTerms) -> (Policy, BTreeMap<String, String>) {
        let Everyday {
            rules,
            mut variables,
            registries,
            remotes,
            registry_questions,
            ..
        } = self.everyday.clone();
        let is_let_in = |name: &str| {
            self.allowed.variables.iter().any(|own| own.0 == name) || is_proxy_variable(name)
        };
        let let_in = self
            .environment
            .variables
            .iter()
            .filter(|(name, _)| is_let_in(name));
        variables.extend(let_in.map(|(name, value)| (name.clone(), value.clone())));
        let network = Network {
            allowed: [&*self.allowed.reachable, &registries].concat(),
            of_project: [&*self.project_hosts, &remotes, &access.reached_before].concat(),
            registry_questions,
        };
        let policy = Policy {
            rules,
            network,
            limits: self.limits,
            ..Policy::default()
        };
        (policy, variables)
    }

    fn open_allowed(&self, policy: &mut Policy, is_mounted: bool) {
        let (allowed, environment, rules) = (&self.allowed, &self.environment, &mut policy.rules);
        for path in allowed
            .readable
            .iter()
            .flat_map(|path| path.find(environment))
        {
            rules.open(&path, Permission::ReadOnly);
        }
        for pattern in &allowed.writable {
            let folder = pattern.path(environment);
            // Otherwise it would be made in the run's layer, and be lost. With an ending it may be meant as a file.
            if folder.extension().is_none() && !path_text(&folder).contains('*') {
                let _ = fs::create_dir_all(&folder);
            }
            for path in pattern.find(environment) {
                rules.open(&path, Permission::Writable);
            }
        }
        for device in allowed
            .devices
            .iter()
            .flat_map(|device| device.find(environment))
        {
            rules.set(&device, Permission::Device);
        }
        // At the project's own path, a container would get the user's files and not the copy's.
        let sockets = allowed
            .reachable
            .iter()
            .filter(|entry| !(is_mounted && entry.starts_containers()));
        for socket in sockets.filter_map(Reach::socket) {
            rules.set(&environment.expand_home(socket), Permission::ReadOnly);
        }
    }

    fn launch(
        &self,
        mut policy: Policy,
        variables: BTreeMap<String, String>,
        folder: &Path,
        rooms: &Path,
    ) -> io::Result<Sandbox> {
        if self.backend.is_none() {
            policy = Policy {
                services: policy.services,
                ..Policy::default()
            };
        }
        let launcher = Launcher::new(self.backend, policy, folder, rooms)?;
        Ok(Sandbox {
            launcher: launcher
                .with_variables(variables)
                .watched_by(&self.watchdog),
            backend: self.backend,
            folder: folder.to_owned(),
            project: self.scope.project.clone(),
            environment: self.environment.clone(),
            home: self.home.clone(),
        })
    }
}
