//! `docs/commands.md` is the help of every command.

use std::{env, fmt::Write, fs};

use clap::{Command, CommandFactory};

use super::Arguments;

fn add_help(command: &mut Command, reference: &mut String) {
    let name = command
        .get_bin_name()
        .unwrap_or(command.get_name())
        .to_owned();
    let help = command.render_help().to_string();
    let is_repeated =
        |part: &str| name.contains(' ') && part.starts_with("Options for every command");
    let parts: Vec<&str> = help
        .split("\n\n")
        .filter(|part| !is_repeated(part))
        .collect();
    let help = parts.join("\n\n");
    let lines: Vec<&str> = help.lines().map(str::trim_end).collect();
    writeln!(
        reference,
        "\n## {name}\n\n```text\n{}\n```",
        lines.join("\n")
    )
    .unwrap();
    for inner in command
        .get_subcommands_mut()
        .filter(|inner| !inner.is_hide_set() && inner.get_name() != "help")
    {
        add_help(inner, reference);
    }
}

#[test]
fn the_reference_is_the_present_help() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
    let mut reference = "# Commands\n\nThis page is generated from `goalpost help`. [Command line and API](interface.md) has the exit codes and the JSON.\n".to_owned();
    let mut command = Arguments::command();
    command.build();
    add_help(&mut command, &mut reference);
    if env::var_os("WRITE_DOCS").is_some() {
        fs::write(path, &reference).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == reference,
        "run this test with WRITE_DOCS=1"
    );
}
