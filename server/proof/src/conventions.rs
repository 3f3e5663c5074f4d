//! `conventions.toml`, which says what its fields mean.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use crate::{
    names::file_name,
    pattern::{Globs, Pattern, Words},
};

pub static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("conventions.toml")).expect("the conventions are valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conventions {
    pub programs: Programs,
    pub languages: Languages,
    pub files: Files,
    pub words: NameWords,
    pub manifests: BTreeMap<String, Manifest>,
    pub lines: Lines,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Programs {
    pub wrappers: Words,
    pub shells: Words,
    pub interpreters: Words,
    pub package_managers: Words,
    pub utilities: Words,
    pub inspectors: Words,
    pub runners: Words,
    pub linters: Words,
    pub lint_words: Words,
    pub counting_words: Words,
    pub test_words: Words,
    pub file_options: Words,
    pub stops_early: Pattern,
    pub hides_output: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Languages {
    pub slashes: Words,
    pub hashes: Words,
    pub shells: Words,
    pub others: Words,
    pub compiled: Words,
    pub prose: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Files {
    pub tests: Globs,
    pub maybe_tests: Globs,
    pub tables: Globs,
    pub runner_settings: Globs,
    pub shadows: Globs,
    pub linter_settings: Globs,
    pub other_settings: Globs,
    pub makefiles: Globs,
    pub builds: Globs,
    pub dependencies: Globs,
    pub benchmarks: Globs,
    pub benchmark_helpers: Globs,
    pub bundler_settings: Globs,
    pub products: Globs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NameWords {
    pub judging: Words,
    pub reference: Words,
    pub exemption: Words,
    pub literals: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub harmless: Vec<String>,
    pub steering: Vec<String>,
    #[serde(default)]
    pub is_read_by_build: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lines {
    pub test: Pattern,
    pub framework: Pattern,
    pub assertion: Pattern,
    pub idle_assertion: Pattern,
    pub idle_command: Pattern,
    pub row: Pattern,
    pub guard: Pattern,
    pub import: Pattern,
    pub call_with_literal: Pattern,
    pub fails: Pattern,
    pub entry_point: Pattern,
    pub function: Pattern,
    pub disarms_build: Pattern,
    pub test_path: Pattern,
    pub silencer: Pattern,
    pub bends_measurement: Pattern,
    pub early_exit: Pattern,
    pub patched_assertion: Pattern,
    pub equality: Pattern,
    pub real_comparison: Pattern,
    pub matches_anything: Pattern,
    pub detects_tests: Pattern,
}

impl Files {
    pub fn says_how_to_build(&self, name: &str) -> bool {
        CONVENTIONS.manifests.contains_key(file_name(name))
            || self.dependencies.matches(name)
            || self.makefiles.matches(name)
            || self.builds.matches(name)
    }
}
