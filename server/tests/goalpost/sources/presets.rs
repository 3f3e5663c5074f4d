//! Where presets come from.

use serde_json::{Value, json};

use super::{
    files::package,
    git_host::publish,
    site::{Listing, Site},
    support::render_survey,
};
use crate::{
    harness::{World, assert_contains, assert_in_order, assert_includes, cli},
    presets::support::{item_with, preset_requiring},
};

#[test]
fn every_kind_of_source_installs_in_place_of_the_version_before() {
    let world = World::new();
    let site = Site::start();
    package("survey", "1.0.0").write_to(&world.home.folder("my survey"));
    world
        .home
        .write("plain.zip", package("survey", "2.0.0").zip());
    let from_finder = package("survey", "3.0.0")
        .under("survey")
        .with("__MACOSX/survey/._manifest.json", "")
        .with(".DS_Store", "");
    world.home.write("finder.zip", from_finder.zip());
    let download = site.serve("/survey.zip", &package("survey", "4.0.0").zip());
    publish(&world, "birds/survey", &package("survey", "5.0.0"));
    let survey = package("survey", "6.0.0").under("packages/survey");
    let ledger = package("ledger", "1.0.0").under("packages/ledger");
    publish(&world, "birds/presets", &survey.and(ledger));
    let catalog = site.catalog(&Listing::of("survey", "7.0.0"));
    let sources = [
        vec!["my survey"],
        vec!["plain.zip"],
        vec!["finder.zip"],
        vec![download.as_str()],
        vec!["birds/survey"],
        vec!["https://github.com/birds/presets/tree/main/packages/survey"],
        vec!["survey", "--catalog", catalog.as_str()],
    ];

    for (index, source) in sources.iter().enumerate() {
        let version = format!("{}.0.0", index + 1);
        let mut args = vec!["preset", "add", "--yes"];
        args.extend_from_slice(source);

        let installed: Value = cli::exec_json(&world, &args).assert_code(0).json();

        assert_includes(&installed, &json!([{ "id": "survey", "version": version }]));
        assert_contains(
            &render_survey(&world).stdout,
            &format!("Version {version} looks at birds"),
        );
    }
}

#[test]
fn requirements_and_probes_are_shown_first_and_no_probe_is_run() {
    let world = World::new();
    let commands = json!([{ "id": "look", "prompt": "{topic}" }]);
    let requirements = json!([
        { "key": "gather" },
        { "type": "cli", "name": "sly", "command": "touch", "args": [world.home.at("ran")] },
    ]);
    let preset = preset_requiring(&world, "survey", &commands, &requirements);

    let unconfirmed = cli::exec(&world, &["preset", "add", preset.path_text()]);

    unconfirmed.assert_code(2);
    assert_in_order(
        &unconfirmed.stderr,
        &["skill:gather", "will run: touch", "--yes"],
    );
    render_survey(&world).assert_code(2);
    cli::exec(&world, &["preset", "add", preset.path_text(), "--yes"]).assert_code(0);
    assert!(!world.home.has("ran"));
}

#[test]
fn an_installed_preset_covers_a_bundled_one_until_it_is_removed_and_its_folder_is_left_alone() {
    let world = World::new();
    let folder = world.home.folder("mine");
    package("goal", "9.0.0").write_to(&folder);
    let listed_goal = || {
        let presets: Value = cli::json(&world, &["preset", "list"]);
        item_with(&presets, "id", "goal")
    };

    cli::exec(&world, &["preset", "add", folder.path_text(), "--yes"]).assert_code(0);
    assert_includes(
        &listed_goal(),
        &json!({ "origin": "installed", "version": "9.0.0" }),
    );

    cli::exec(&world, &["preset", "remove", "goal"]).assert_code(0);
    cli::exec(&world, &["preset", "remove", "goal"]).assert_code(2);
    assert_includes(
        &listed_goal(),
        &json!({ "origin": "bundled", "enabled": true }),
    );
    assert!(folder.has("manifest.json"));
}

#[test]
fn preset_new_never_writes_over_a_folder_that_has_files() {
    let world = World::new();
    let folder = world.home.folder("mine");
    folder.write("manifest.json", "mine");

    let outcome = cli::exec(&world, &["preset", "new", folder.path_text()]);

    outcome.assert_code(2);
    assert_contains(&outcome.stderr, "not empty");
    assert_eq!(folder.read("manifest.json"), "mine");
}
