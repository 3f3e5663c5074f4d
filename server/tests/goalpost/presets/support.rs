//! Packages with requirements, and agents that only need to be found.

use serde_json::{Value, json};

use crate::harness::{Folder, TestApp, World};

pub fn preset_requiring(world: &World, id: &str, commands: &Value, requirements: &Value) -> Folder {
    let package = world.preset(id, commands);
    let settings = json!({ "requirements": requirements });
    package.write("task-preset.json", format!("{settings:#}"));
    package
}

/// Puts a program on PATH for each family. It can only tell its version.
pub fn install_families(world: &World, families: &[&str]) {
    for family in families {
        world.install(family, "echo 1.0.0");
    }
}

/// A server that also loads the packages of `World::preset`.
pub fn serve_with_packages(world: &World) -> TestApp {
    let packages = world.root.folder("packages");
    TestApp::serve_with(world, &["--presets", packages.path_text()])
}

/// The request body that runs a preset's command `look`.
pub fn look_submission(preset: &str, agent: &str, project: &Folder) -> Value {
    json!({
        "preset": preset,
        "agent": agent,
        "project": project.path_text(),
        "commands": ["look"],
        "values": { "topic": "birds" },
    })
}

/// A string in a JSON document.
#[track_caller]
pub fn text(value: &Value) -> &str {
    match value.as_str() {
        Some(text) => text,
        None => panic!("not a string: {value}"),
    }
}

/// The item of a JSON list that has this value under this key.
#[track_caller]
pub fn item_with(list: &Value, key: &str, value: &str) -> Value {
    let items = list.as_array().unwrap();
    match items.iter().find(|item| item[key] == value) {
        Some(item) => item.clone(),
        None => panic!("no item whose {key} is {value} in {list:#}"),
    }
}
