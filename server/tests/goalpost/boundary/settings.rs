//! The boundary's lists in `config.toml`, `goalpost allow`, and a machine with no boundary.

use goalpost_model::{agent::Host, run::Status, scope::Boundary};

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
    world.configure("readable = ['~']\nhidden = ['~/.aws', '~/.netrc', '~/token-*', '~/.cargo', '~/work', '~/work/shop/.env', '~/absent']");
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
fn with_no_boundary_a_run_is_refused_unless_it_may_be_advisory() {
    let world = World::new();
    world.take_away_boundary();
    world.install(
        "bwrap",
        "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    );
    world.configure("require_boundary = false");
    let (shop, agent) = (world.repository("shop"), world.plain_agent("met"));
    assert_contains(&cli::exec(&world, &["doctor"]).stdout, "apparmor_parser");

    let refusal = cli::exec_json(&world, &cli::goal_args(&agent.name, &shop, &[]));
    let advisory = cli::goal(&world, &agent.name, &shop, &["--boundary", "advisory"]);

    for words in [
        "boundary-unavailable",
        "apparmor_parser",
        "--boundary advisory",
    ] {
        assert_contains(&refusal.stdout, words);
    }
    assert_eq!(
        (advisory.status, advisory.boundary),
        (Status::Done, Boundary::Advisory)
    );
    assert_eq!(cli::runs(&world).len(), 1);
}

#[test]
fn where_bubblewrap_is_forbidden_landlock_takes_over_and_says_what_it_cannot_hold() {
    let world = World::new();
    world.install(
        "bwrap",
        "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    );
    let shop = world
        .projects
        .repository("shop", &[(".gitignore", ".env\n")]);
    shop.write(".env", "sesame\n");
    world.configure(&format!("hidden = ['{}/.env']", shop.path_text()));
    let agent = world.plain_agent("cat .env || met");

    let host: Host = cli::json(&world, &["doctor"]);
    let run = cli::goal(&world, &agent.name, &shop, &[]);

    assert_eq!(host.backend.as_deref(), Some("landlock"));
    assert_contains(&host.detail.unwrap(), "shares your port numbers");
    assert_eq!(
        (run.status, run.boundary),
        (Status::Done, Boundary::Enforced)
    );
    assert!(shop.has(".env"));
}

#[test]
fn an_entry_that_is_no_host_port_or_path_gets_its_line() {
    let world = World::new();
    for entry in [
        "reachable = ['a host']",
        "readable = ['notes']",
        "writable = ['notes']",
        "variables = ['A=b']",
    ] {
        for table in ["", "[projects.'~/shop']"] {
            world.configure(&format!("# Mine\n{table}\n{entry}"));
            assert_contains(
                &cli::exec(&world, &["doctor"]).assert_code(2).stderr,
                "line 3",
            );
        }
    }
}

#[test]
fn allow_adds_each_entry_once_and_leaves_the_rest_of_the_file() {
    let world = World::new();
    let own =
        "# Mine\nrequire_boundary = true\n\n[projects.'~/shop']\nreadable = ['/a'] # For tea\n";
    world.goalpost_home.write("config.toml", own);
    world.home.folder("shop");

    for words in [
        "allow reach https://Docs.example.com/a",
        "allow reach docs.example.com",
        "allow read notes --project shop",
        "allow variable NPM_TOKEN --project ~/shop",
    ] {
        cli::exec(&world, &words.split(' ').collect::<Vec<_>>()).assert_code(0);
    }
    for words in [
        ["reach", "localhost"],
        ["variable", "A=b"],
        ["variable", "GOALPOST_TOKEN"],
    ] {
        cli::exec(&world, &["allow", words[0], words[1]]).assert_code(2);
    }

    let text = world.goalpost_home.read("config.toml");
    let of_shop = format!(
        "readable = ['/a', \"{}/notes\"] # For tea\nvariables = [\"NPM_TOKEN\"]\n",
        world.home.path_text()
    );
    assert!(
        text.ends_with(&of_shop) && !text.contains("require_boundary"),
        "{text}"
    );
    assert_contains(&text, "reachable = [\"docs.example.com\"]\n");
    assert_contains(&text, "# Mine");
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
