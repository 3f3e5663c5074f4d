//! The commands that these tests repeat, and a look at what they wrote.

use std::fs;

use crate::harness::{Folder, Outcome, World, cli};

pub const INSTALLED_GATHER: &str = ".agents/skills/gather/SKILL.md";

/// Runs `skill add SOURCE --yes FLAGS…`.
#[track_caller]
pub fn add_skill(world: &World, source: &str, flags: &[&str]) -> Outcome {
    let mut args = vec!["skill", "add", source, "--yes"];
    args.extend_from_slice(flags);
    cli::exec(world, &args)
}

#[track_caller]
pub fn render_survey(world: &World) -> Outcome {
    cli::exec(world, &["render", "survey", "--set", "topic=birds"])
}

/// Sorted.
pub fn names_in(folder: &Folder) -> Vec<String> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder.path()).unwrap() {
        names.push(entry.unwrap().file_name().into_string().unwrap());
    }
    names.sort();
    names
}
