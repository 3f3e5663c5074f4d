//! A bad source gets a clear refusal, writes nothing, and leaves the installed version working.

use walkdir::WalkDir;

use super::{
    files::{Files, package, skill_file},
    git_host::publish,
    site::{Listing, Site},
    support::{INSTALLED_GATHER, add_skill, names_in, render_survey},
};
use crate::harness::{World, assert_contains, assert_in_order, cli};

const MIB: usize = 1024 * 1024;

struct Case {
    /// The arguments after `add`.
    args: Vec<String>,
    /// What the refusal must say, in this order.
    cause: Vec<&'static str>,
}

impl Case {
    fn new(args: &[&str], cause: &[&'static str]) -> Self {
        Self {
            args: args.iter().map(ToString::to_string).collect(),
            cause: cause.to_vec(),
        }
    }

    /// `kind` is `skill` or `preset`.
    fn assert_refused(&self, world: &World, kind: &str) {
        let mut args = vec![kind, "add", "--yes"];
        args.extend(self.args.iter().map(String::as_str));
        let outcome = cli::exec(world, &args);

        outcome.assert_code(2);
        let mut parts = vec!["error: "];
        parts.extend_from_slice(&self.cause);
        parts.push("hint:");
        assert_in_order(&outcome.stderr, &parts);
    }
}

/// Sources that are bad whatever they hold.
fn bad_sources(world: &World, site: &Site, files: &Files) -> Vec<Case> {
    let settings = format!("{}/.gitconfig", world.home.path_text());
    publish(
        world,
        "birds/linked",
        &files.clone().with_link("settings", &settings),
    );
    let whole = files.zip();
    let gone = format!("{}/gone.zip", site.url);
    let cut = site.serve_cut_off("/cut.zip", &whole);
    let half = site.serve("/half.zip", &whole[..whole.len() / 2]);

    let mut cases = vec![
        Case::new(&["birds/gone"], &["Cannot fetch", "birds/gone"]),
        Case::new(&["birds/linked#no-such-branch"], &["no-such-branch"]),
        Case::new(&["birds/linked"], &["settings leads out"]),
        Case::new(&["./no-such-folder"], &["no-such-folder"]),
        Case::new(&[&gone], &["gone.zip", "404"]),
        Case::new(&[&cut], &["Cannot fetch", "cut.zip"]),
        Case::new(&[&half], &["not a whole zip"]),
    ];
    cases.extend(bad_archives(world, files));
    cases
}

fn bad_archives(world: &World, files: &Files) -> Vec<Case> {
    let archive = |name: &str, more: Files, cause: &'static str| {
        world.tmp.write(name, files.clone().and(more).zip());
        Case::new(&[world.tmp.at(name).to_str().unwrap()], &[cause])
    };
    let absolute = format!("{}/escaped", world.root.path_text());
    let door = Files::default().with_link("door", world.home.path_text());
    let mut crowd = Files::default();
    for number in 0..10_001 {
        crowd = crowd.with(&format!("crowd/{number}"), "");
    }
    vec![
        archive(
            "climbing.zip",
            Files::one("../../../escaped", "out"),
            "escaped leads out",
        ),
        archive(
            "backslash.zip",
            Files::one(r"..\..\..\escaped", "out"),
            "escaped leads out",
        ),
        archive(
            "absolute.zip",
            Files::one(&absolute, "out"),
            "escaped leads out",
        ),
        archive("link.zip", door.clone(), "door leads out"),
        archive(
            "through.zip",
            door.with("door/escaped", "out"),
            "not a whole zip",
        ),
        archive(
            "large.zip",
            Files::one("zeros", vec![0_u8; 101 * MIB]),
            "100 MiB",
        ),
        archive("crowded.zip", crowd, "10,000 files"),
    ]
}

fn assert_no_stray_files(world: &World) {
    for entry in WalkDir::new(world.root.path()) {
        let entry = entry.unwrap();
        let path = entry.path().to_string_lossy();
        for mark in ["escaped", "zeros", "crowd/"] {
            assert!(!path.contains(mark), "{path} was left behind");
        }
    }
}

#[test]
fn a_bad_skill_source_is_refused() {
    let world = World::new();
    let site = Site::start();
    world.plain_agent("met");
    let sound = Files::one("SKILL.md", skill_file("gather", "Count the herons."));
    let next = skill_file("gather", "Count the egrets.");
    let sly =
        Files::one("a/SKILL.md", &next).with("b/SKILL.md", skill_file("../escaped", "Leave."));
    publish(&world, "birds/skills", &sound);
    publish(
        &world,
        "birds/empty",
        &Files::one("README.md", "Nothing yet.\n"),
    );
    publish(&world, "birds/sly", &sly);
    add_skill(&world, "birds/skills", &[]).assert_code(0);
    let mut cases = bad_sources(&world, &site, &Files::one("SKILL.md", &next));
    cases.extend([
        Case::new(
            &["birds/skills", "--skill", "report"],
            &["report", "It has: gather"],
        ),
        Case::new(
            &["birds/skills", "--agent", "no-such-agent"],
            &["no-such-agent"],
        ),
        Case::new(&["birds/empty"], &["no SKILL.md"]),
        Case::new(&["birds/sly", "--skill", "../escaped"], &["../escaped"]),
    ]);

    for case in cases {
        case.assert_refused(&world, "skill");
        assert_contains(&world.home.read(INSTALLED_GATHER), "Count the herons.");
    }
    assert_eq!(names_in(&world.home.folder(".agents/skills")), ["gather"]);
    assert_no_stray_files(&world);
}

#[test]
fn a_bad_preset_source_is_refused() {
    let world = World::new();
    let site = Site::start();
    let catalog = site.catalog(&Listing::of("survey", "1.0.0"));
    cli::exec(
        &world,
        &["preset", "add", "survey", "--catalog", &catalog, "--yes"],
    )
    .assert_code(0);
    let mut forged = Listing::of("survey", "2.0.0");
    forged.sha256 = "0".repeat(64);
    site.catalog(&forged);
    site.serve("/blog/index.json", b"<html>");
    let blog = format!("{}/blog", site.url);
    let folder = |name: &str, files: &Files, cause: &'static str| {
        let source = world.tmp.folder(name);
        files.write_to(&source);
        Case::new(&[source.path_text()], &[cause])
    };
    let next = package("survey", "2.0.0");
    let mut cases = bad_sources(&world, &site, &next);
    cases.extend([
        Case::new(&["survey", "--catalog", &catalog], &["SHA-256"]),
        Case::new(&["ledger", "--catalog", &catalog], &["ledger"]),
        Case::new(&["survey", "--catalog", &blog], &["not a catalog"]),
        folder("empty", &Files::default(), "no manifest.json"),
        folder("broken", &next.with("panel.json", "{"), "panel.json"),
        folder("sly", &package("../escaped", "2.0.0"), "id-invalid"),
    ]);

    for case in cases {
        case.assert_refused(&world, "preset");
        assert_contains(&render_survey(&world).stdout, "Version 1.0.0");
    }
    assert_no_stray_files(&world);
}
