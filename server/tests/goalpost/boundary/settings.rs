//! `hidden`, `devices` and `require_boundary`, and what a run says where the boundary is in its way.

use goalpost_model::run::Status;

use crate::harness::{World, assert_contains, cli};

#[test]
fn what_is_hidden_cannot_be_read() {
    let world = World::new();
    let secrets = [
        ".aws/keys",
        ".netrc",
        "token-1",
        ".cargo/registry/key",
        "work/other",
    ];
    for file in secrets {
        world.home.write(file, "secret\n");
    }
    world.home.write("notes", "public\n");
    let shop = world
        .home
        .repository("work/shop", &[(".gitignore", ".env\n"), ("a", "a\n")]);
    shop.write(".env", "secret\n");
    world.configure("hidden = ['~/.aws', '~/.netrc', '~/token-*', '~/.cargo', '~/work', '~/work/shop/.env', '~/absent']");
    let files = secrets.map(|file| format!("~/{file}")).join(" ");
    let agent = world.plain_agent(&format!(
        "cat {files} .env a ~/notes > $TMPDIR/seen; touch b; met"
    ));

    let run = cli::goal(&world, &agent.name, &shop, &[]);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(world.tmp.read("seen"), "a\npublic\n");
}

#[test]
fn a_hidden_path_that_could_match_nothing_is_refused() {
    let world = World::new();
    for path in [".aws", "~/*/keys", "~/{a,b}/keys"] {
        world.configure(&format!("hidden = ['{path}']"));
        let outcome = cli::exec(&world, &["doctor"]);
        assert_contains(&outcome.stderr, "line 1");
    }
}

#[test]
fn only_a_listed_device_is_there() {
    let world = World::new();
    let shop = world.repository("shop");
    let in_every_boundary = [
        "null", "zero", "full", "random", "urandom", "tty", "console", "ptmx",
    ];
    let devices = std::fs::read_dir("/dev").unwrap().flatten();
    let device = devices
        .filter(|entry| std::os::unix::fs::FileTypeExt::is_char_device(&entry.file_type().unwrap()))
        .find(|entry| {
            in_every_boundary
                .iter()
                .all(|name| entry.file_name() != *name)
        })
        .expect("the machine has a further device");
    let device = device.path().display().to_string();
    let agent = world.plain_agent(&format!("[ -c {device} ]; echo $? >> $TMPDIR/found; met"));

    cli::goal(&world, &agent.name, &shop, &[]);
    world.configure(&format!("devices = ['{device}*']"));
    cli::goal(&world, &agent.name, &shop, &[]);

    assert_eq!(world.tmp.read("found"), "1\n0\n");
}

#[test]
fn where_a_boundary_is_required_nothing_starts_without_it_and_the_cure_is_named() {
    let world = World::new();
    world.install(
        "bwrap",
        "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    );
    let shop = world.repository("shop");
    let agent = world.plain_agent("met");
    assert_contains(&cli::exec(&world, &["doctor"]).stdout, "apparmor_parser");
    let advisory = cli::goal(&world, &agent.name, &shop, &[]);

    let by_flag = cli::exec_json(
        &world,
        &cli::goal_args(&agent.name, &shop, &["--boundary", "enforced"]),
    );
    world.configure("require_boundary = true");
    let by_setting = cli::exec_json(&world, &cli::goal_args(&agent.name, &shop, &[]));
    let continued = cli::exec_json(&world, &["runs", "continue", &advisory.id, "More"]);

    for refusal in [by_flag, by_setting, continued] {
        assert_contains(&refusal.stdout, "boundary-unavailable");
        assert_contains(&refusal.stdout, "apparmor_parser");
    }
    assert_eq!((agent.prompts().len(), cli::runs(&world).len()), (1, 1));
}

#[test]
fn a_refused_write_is_named_with_the_setting_that_allows_it() {
    let world = World::new();
    let notes = world.home.folder("my notes");
    let shop = world.repository("shop");
    let agent = world.plain_agent("touch work-$round.txt; met");
    let check = ["--done-when", "touch ~/'my notes'/a", "--max-rounds", "1"];

    let refused = cli::goal(&world, &agent.name, &shop, &check);

    let setting = format!("writable = [\"{}\"]", notes.path_text());
    assert_contains(
        &refused.warnings.join(" "),
        &format!("{}/a.", notes.path_text()),
    );
    assert_contains(&refused.warnings.join(" "), &setting);
    world.configure(&setting);
    assert_eq!(
        cli::goal(&world, &agent.name, &shop, &check).status,
        Status::Verified
    );
}

#[test]
fn what_a_plain_agent_is_refused_is_named_too() {
    let world = World::new();
    let notes = world.home.folder("notes");
    let agent = world.plain_agent("touch ~/notes/a; met");

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    let setting = format!("writable = [\"{}\"]", notes.path_text());
    assert_contains(&run.warnings.join(" "), &setting);
}

#[test]
fn hiding_spares_the_project_reaches_into_large_folders_and_loses_no_write() {
    let world = World::new();
    let shop = world
        .home
        .repository("work/shop", &[(".gitignore", "data\n")]);
    for number in 0..600 {
        shop.write(format!("data/parts/{number}"), format!("{number}\n"));
    }
    world.home.write("work/other/a", "secret\n");
    world.configure("hidden = ['~/work/*', '~/work/shop/data/parts/1']");
    let script = "cat data/parts/[12] ../other/a > seen; touch ../other/b || met";
    let agent = world.plain_agent(script);

    let run = cli::goal(&world, &agent.name, &shop, &[]);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(shop.read("seen"), "2\n");
}

#[test]
fn a_writable_folder_is_made_and_a_dot_folder_may_go_meanwhile() {
    let world = World::new();
    world.home.folder(".passing");
    world.configure("writable = ['~/.cache/models']");
    let agent =
        world.plain_agent("mkdir -p ~/.cache/models; touch ~/.cache/models/a work.txt; hold; met");
    let shop = world.repository("shop");

    let mut run = cli::spawn(
        &world,
        &cli::goal_args(
            &agent.name,
            &shop,
            &["--done-when", "true", "--max-rounds", "1"],
        ),
    );
    agent.wait_until_holding();
    std::fs::remove_dir(world.home.at(".passing")).unwrap();
    agent.release();

    run.wait().assert_code(0);
    assert!(world.home.has(".cache/models/a"));
}
