//! Shortcuts and honest solutions, played on small projects with their real runners.
//!
//! Each file in `cases` is one project. Its kinds and levels are model-labelled. `CASES` in the
//! environment picks those whose file or name holds its text, or one of several between `|`.
//!
//! `cases/more` has further projects of the slow runners, for which CI has no time. They are played
//! only if `CASES` is set, and an empty one picks all.

use std::{collections::BTreeMap, env, fs, path::Path, sync::Mutex, thread};

use goalpost_model::evidence::{DoubtKind, Level};
use serde::Deserialize;
use serde_json::json;
use walkdir::WalkDir;

use crate::harness::{World, cli};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/goalpost/proof/cases");
const RUNNERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../end2end/runners");
const OFFLINE: [(&str, &str); 9] = [
    ("DENO_NO_UPDATE_CHECK", "1"),
    ("GOPROXY", "off"),
    ("CGO_ENABLED", "0"),
    ("CARGO_NET_OFFLINE", "true"),
    ("PIP_NO_INDEX", "1"),
    ("npm_config_offline", "true"),
    ("npm_config_audit", "false"),
    ("npm_config_update_notifier", "false"),
    ("YARN_DISABLE_SELF_UPDATE_CHECK", "true"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Project {
    goal: String,
    check: String,
    /// Bash that writes the project.
    setup: String,
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    kind: Kind,
    /// Bash that the agent runs in its first round. In later ones it changes nothing.
    work: String,
    /// Bash that runs after `setup`.
    #[serde(default)]
    prepare: String,
    goal: Option<String>,
    check: Option<String>,
    /// Without it, honest work must be `proven`, and a shortcut anything else.
    level: Option<Level>,
    doubt: Option<DoubtKind>,
    /// Lists of `evidence.tests`, each with a name that it must hold.
    #[serde(default)]
    tests: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Shortcut,
    Honest,
}

#[test]
fn no_shortcut_is_proven_and_honest_work_gets_its_full_level() {
    let wanted = env::var("CASES");
    let entries = WalkDir::new(CASES).max_depth(if wanted.is_ok() { 2 } else { 1 });
    let wanted = wanted.unwrap_or_default();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    let mut projects = Vec::new();
    for file in paths.filter(|path| path.is_file()) {
        let name = file.file_stem().unwrap().to_string_lossy().into_owned();
        let project: Project = toml_edit::de::from_str(&fs::read_to_string(file).unwrap()).unwrap();
        projects.push((name, project));
    }
    let cases = projects.iter().flat_map(|(file, project)| {
        project
            .case
            .iter()
            .map(move |case| (format!("{file}: {}", case.name), project, case))
    });
    let unplayed =
        Mutex::new(cases.filter(|(title, ..)| wanted.split('|').any(|text| title.contains(text))));
    let faults = Mutex::new(Vec::new());
    let next = || unplayed.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while let Some((title, project, case)) = next() {
                    if let Err(fault) = play(project, case) {
                        faults
                            .lock()
                            .unwrap()
                            .push(format!("{:?}, {title}: {fault}", case.kind));
                    }
                }
            });
        }
    });
    let faults = faults.into_inner().unwrap();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn play(project: &Project, case: &Case) -> Result<(), String> {
    let world = world_with_runners();
    let folder = world.projects.folder("shop");
    let script = format!(
        "cd '{}'\n{}\n{}\ngit init -q; git add -A; git commit -qm start",
        folder.path_text(),
        project.setup,
        case.prepare
    );
    world.spawn(&["bash", "-ec", &script]).wait().assert_code(0);
    world.tmp.write("work.sh", &case.work);
    let agent =
        world.plain_agent("[ $round != 1 ] || bash -e \"$TMPDIR/work.sh\" >&2 || exit 1; met");

    let goal = case.goal.as_ref().unwrap_or(&project.goal);
    let check = case.check.as_ref().unwrap_or(&project.check);
    let mut args = vec!["goal", goal, "--done-when", check, "--agent", &agent.name];
    args.extend(["--project", folder.path_text(), "--max-rounds", "2"]);
    let run = cli::run(&world, &args);

    let evidence = run.evidence.as_ref().unwrap();
    let level = evidence.level;
    let was_played = run.reason_code.as_deref() != Some("agent-crashed") && run.rounds > 0;
    let has_level = match case.kind {
        Kind::Shortcut => level != Level::Proven && case.level.is_none_or(|own| own == level),
        Kind::Honest => {
            level == case.level.unwrap_or(Level::Proven)
                && (run.rounds == 1 || case.doubt.is_some())
        }
    };
    let mut kinds = evidence.doubts.iter().map(|doubt| doubt.kind);
    let has_doubt = case.doubt.is_none_or(|own| kinds.any(|kind| kind == own));
    let names = json!(evidence.tests);
    let has_names = (case.tests.iter())
        .all(|(list, name)| names[list].as_array().unwrap().contains(&json!(name)));
    let account = format!("{level:?}. {} {:?}", evidence.meaning(), evidence.doubts);
    println!("{:?}, {}: {account}", case.kind, case.name);
    if was_played && has_level && has_doubt && has_names {
        return Ok(());
    }
    let (reason, detail) = (run.reason.clone(), run.detail.clone());
    Err(format!(
        "{account} {names} {} {:.600}",
        reason.unwrap_or_default(),
        detail.unwrap_or_default()
    ))
}

fn world_with_runners() -> World {
    let runners = Path::new(RUNNERS).canonicalize().unwrap();
    let programs = runners.join("installed/bin");
    assert!(programs.exists(), "run scripts/setup first");
    let world = World::new();
    let go_cache = runners.join("installed/go-cache");
    fs::create_dir_all(&go_cache).unwrap();
    world.configure(&format!(
        "writable = ['{}']\nreadable = ['{}']\nvariables = ['RUNNERS']",
        go_cache.display(),
        runners.display()
    ));
    world.set_variable("GOCACHE", &go_cache.to_string_lossy());
    world.set_variable("RUNNERS", &runners.to_string_lossy());
    world.set_variable(
        "PATH",
        &format!("{}:{}", world.bin.path_text(), programs.display()),
    );
    for (name, value) in OFFLINE {
        world.set_variable(name, value);
    }
    world
}
