//! What the user lets through the boundary: for all runs, for a project's, or for a preset's.

use std::path::{Path, PathBuf};

use goalpost_model::allowance::{AllowKind, Allowance};
use goalpost_sandbox::{
    boundary::{Rules, matching},
    network::Reach,
};
use goalpost_support::{Environment, text::path_text};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Allowed {
    pub readable: Vec<PathPattern>,
    pub writable: Vec<PathPattern>,
    pub variables: Vec<VariableName>,
    pub reachable: Vec<Reach>,
    /// What no run may read, whatever else is allowed.
    pub hidden: Vec<PathPattern>,
    /// What runs may use under `/dev`.
    pub devices: Vec<PathPattern>,
}

/// Whose runs an allowance is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Audience {
    All,
    /// By its real path.
    Project(PathBuf),
    Preset(String),
}

/// The list of `config.toml` that takes this kind.
pub fn key_of(kind: AllowKind) -> &'static str {
    match kind {
        AllowKind::Read => "readable",
        AllowKind::Write => "writable",
        AllowKind::Reach => "reachable",
        AllowKind::Variable => "variables",
    }
}

/// The entry in its usual form, or what was expected.
pub fn entry_for(allowance: &Allowance) -> Result<String, &'static str> {
    let typed = allowance.what.trim();
    match allowance.kind {
        AllowKind::Read | AllowKind::Write => {
            PathPattern::try_from(PathBuf::from(typed)).map(|path| path_text(&path.0))
        }
        AllowKind::Reach => typed.parse::<Reach>().map(String::from),
        AllowKind::Variable => VariableName::try_from(typed.to_owned()).map(|name| name.0),
    }
}

impl Allowed {
    pub fn add(&mut self, more: &Self) {
        self.readable.extend_from_slice(&more.readable);
        self.writable.extend_from_slice(&more.writable);
        self.variables.extend_from_slice(&more.variables);
        self.reachable.extend_from_slice(&more.reachable);
        self.hidden.extend_from_slice(&more.hidden);
        self.devices.extend_from_slice(&more.devices);
    }

    pub fn entries(&self) -> Vec<Allowance> {
        let paths = |paths: &[PathPattern]| paths.iter().map(|path| path_text(&path.0)).collect();
        let lists: [Vec<String>; 4] = [
            paths(&self.readable),
            paths(&self.writable),
            self.reachable.iter().map(Reach::to_string).collect(),
            self.variables.iter().map(|name| name.0.clone()).collect(),
        ];
        let by_kind = AllowKind::ALL.into_iter().zip(lists);
        by_kind
            .flat_map(|(kind, list)| list.into_iter().map(move |what| Allowance { kind, what }))
            .collect()
    }

    pub fn covers(&self, wanted: &Allowance, environment: &Environment) -> bool {
        let real = |path: &Path| Rules::real(&environment.expand_home(path));
        let lies_in = |patterns: &[PathPattern]| {
            let mut paths = patterns.iter().flat_map(|one| {
                one.find(environment)
                    .into_iter()
                    .chain([one.path(environment)])
            });
            paths.any(|path| real(Path::new(&wanted.what)).starts_with(real(&path)))
        };
        match (wanted.kind, wanted.what.parse::<Reach>()) {
            (AllowKind::Read, _) => lies_in(&self.readable) || lies_in(&self.writable),
            (AllowKind::Write, _) => lies_in(&self.writable),
            (AllowKind::Variable, _) => self.variables.iter().any(|name| name.0 == wanted.what),
            (AllowKind::Reach, Ok(Reach::Socket(socket))) => self
                .reachable
                .iter()
                .filter_map(Reach::socket)
                .any(|own| real(own) == real(&socket)),
            // The whole web has no host of the user's own network.
            (AllowKind::Reach, Ok(reach)) => self
                .reachable
                .iter()
                .any(|own| *own == reach || (*own != Reach::Web && own.covers(&reach))),
            (AllowKind::Reach, Err(_)) => false,
        }
    }

    /// By their real paths.
    pub fn hidden_paths(&self, environment: &Environment) -> Vec<PathBuf> {
        let found = self
            .hidden
            .iter()
            .flat_map(|hidden| hidden.find(environment));
        found.map(|path| Rules::real(&path)).collect()
    }

    pub fn starts_containers(&self) -> bool {
        self.reachable.iter().any(Reach::starts_containers)
    }

    /// Any file or variable that the user has let in counts as one.
    pub fn lets_in_secrets(&self, environment: &Environment) -> bool {
        self.variables
            .iter()
            .any(|name| environment.variable(&name.0).is_some())
            || self
                .readable
                .iter()
                .any(|path| !path.find(environment).is_empty())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct VariableName(pub String);

impl TryFrom<String> for VariableName {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let name = typed.trim().trim_start_matches('$');
        if name.is_empty()
            || name.starts_with(|c: char| c.is_ascii_digit())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return Err("expected a variable's name without its value, such as NPM_TOKEN");
        }
        if name == "GOALPOST_TOKEN" {
            return Err("no run may have Goalpost's own token");
        }
        Ok(Self(name.to_owned()))
    }
}

/// A full path or one from `~`, whose last part may have wildcards.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "PathBuf")]
pub struct PathPattern(PathBuf);

impl TryFrom<PathBuf> for PathPattern {
    type Error = &'static str;

    /// A pattern that matches nothing by mistake would leave a secret in plain sight.
    fn try_from(path: PathBuf) -> Result<Self, Self::Error> {
        if !path.is_absolute() && !path.starts_with("~") {
            return Err("expected a path that starts with / or ~/");
        }
        if path.parent().is_some_and(|folder| {
            folder.to_string_lossy().contains(['*', '?', '[', '{']) && !folder.exists()
        }) {
            return Err("only the last part of the path may have a wildcard");
        }
        Ok(Self(path))
    }
}

impl PathPattern {
    pub fn as_written(&self) -> String {
        path_text(&self.0)
    }

    pub fn path(&self, environment: &Environment) -> PathBuf {
        environment.expand_home(&self.0)
    }

    pub fn find(&self, environment: &Environment) -> Vec<PathBuf> {
        matching(&self.path(environment))
    }
}
