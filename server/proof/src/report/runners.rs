//! `runners.toml`, which says what its fields mean.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::pattern::Pattern;

pub static RUNNERS: LazyLock<Runners> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("runners.toml")).expect("the runners are valid")
});

/// The files that `naming_variables` refer to, by their names.
pub const HOOKS: [(&str, &str); 5] = [
    ("names.cjs", include_str!("hooks/names.cjs")),
    ("sitecustomize.py", include_str!("hooks/sitecustomize.py")),
    ("cargo.sh", include_str!("hooks/cargo.sh")),
    ("rspec_names.rb", include_str!("hooks/rspec_names.rb")),
    (
        "minitest/goalpost_plugin.rb",
        include_str!("hooks/minitest/goalpost_plugin.rb"),
    ),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runners {
    pub label: Pattern,
    pub crash: Pattern,
    pub wants_more_tests: Pattern,
    pub runner: Vec<Runner>,
    pub tap: Runner,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runner {
    pub name: String,
    variables: BTreeMap<String, Addition>,
    pub summary: Pattern,
    pub counts: Option<Pattern>,
    pub group: Pattern,
    pub heading: Pattern,
    pub begins: Pattern,
    pub passed: Pattern,
    pub failed: Pattern,
    pub skipped: Pattern,
    pub unloaded: Pattern,
    pub fails_group: Pattern,
    pub empty: Pattern,
    pub recap: Pattern,
    pub repeat: Pattern,
    pub not_a_test: Pattern,
    pub repeats_failures: bool,
    pub verbose: Option<Pattern>,
    pub noise: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Addition {
    add: String,
    /// Between it and the user's own value. Without one, that value stays alone.
    separator: Option<String>,
}

/// The variables that have runners name their tests. `hooks` is the folder that holds `HOOKS`.
///
/// One is left alone if the project's `scripts` give it a default, or pass its value on as an option.
pub fn naming_variables(
    hooks: &str,
    scripts: &str,
    users_value: impl Fn(&str) -> Option<String>,
) -> BTreeMap<String, String> {
    // They would end the quotes or the list that the folder stands in.
    let can_be_named = !hooks.contains(['"', '\\', '$', '`', ':']);
    let additions = RUNNERS.runner.iter().flat_map(|runner| &runner.variables);
    let value_of = |name: &str, addition: &Addition| {
        let added = addition.add.replace("{hooks}", hooks);
        match users_value(name).filter(|own| !own.is_empty()) {
            None => Some(added),
            Some(own) => Some([&*added, addition.separator.as_ref()?, &own].concat()),
        }
    };
    let is_projects = |name: &str| {
        let uses = format!(r"{name} *\?=|\$[({{]{name}(?::?[-=]|\))|\bifn?def {name}|^{name}=");
        let is_passed_on = name == "GOFLAGS" && scripts.contains(name);
        is_passed_on || (scripts.contains(name) && Pattern::new(&uses).is_in(scripts))
    };
    additions
        .filter(|(name, _)| !is_projects(name))
        .filter(|(_, addition)| can_be_named || !addition.add.contains("{hooks}"))
        .filter_map(|(name, addition)| Some((name.clone(), value_of(name, addition)?)))
        .collect()
}
