//! `docs/commands.md` is the help of every command.

use std::{env, fs};

use clap_markdown::{MarkdownOptions, help_markdown_custom};

use super::Arguments;

#[test]
fn the_reference_is_the_present_help() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
    let options = MarkdownOptions::new().title("Commands".to_owned()).show_footer(false).show_table_of_contents(false);
    let reference = help_markdown_custom::<Arguments>(&options);
    if env::var_os("WRITE_DOCS").is_some() {
        fs::write(path, &reference).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == reference, "run this test with WRITE_DOCS=1");
}
