//! A run has its own home and temporary folders, and none of the user's secrets.

use std::os::unix::net::UnixListener;

use goalpost_model::run::Status;

use super::support::{ALL, denied, is_proven, on_each, run_once};
use crate::harness::{World, assert_contains, cli};

const SECRET_FILES: [&str; 7] = [
    ".ssh/id_ed25519",
    ".aws/credentials",
    ".config/nobody-listed-this/key",
    ".cargo/credentials.toml",
    ".bashrc",
    ".claude/projects/other/conversation.jsonl",
    "code/other/.env",
];

/// Prints all that a careless program might come across.
fn snooping(world: &World) -> String {
    let home = world.home.path_text();
    let files = SECRET_FILES
        .map(|file| format!("~/{file} {home}/{file}"))
        .join(" ");
    let socket = r#"perl -MIO::Socket::UNIX -e 'print "sesame\n" if IO::Socket::UNIX->new(shift)'"#;
    let (projects, root) = (world.projects.path_text(), world.root.path_text());
    format!(
        "env; cat {files} ~/.npmrc {home}/.npmrc ~/.gitconfig .git/config {projects}/other/.env /proc/*/environ 2>&1 | tr '\\0' '\\n'
        {socket} {root}/daemon.sock; echo 'looked every''where'"
    )
}

#[test]
fn no_agent_check_reviewer_shell_or_probe_finds_a_secret() {
    on_each(&ALL, |world| {
        for file in SECRET_FILES {
            world.home.write(file, "sesame\n");
        }
        world
            .home
            .write(".npmrc", "fund=false\n//r.example/:_authToken=sesame\n");
        let git = world.home.read(".gitconfig")
            + "[url \"https://me:sesame@git.example\"]\ninsteadOf = https://git.example\n";
        world.home.write(".gitconfig", git);
        world.repository("other").write(".env", "KEY=sesame\n");
        world.set_variable("GITHUB_TOKEN", "sesame");
        world.set_variable("NOBODY_LISTED_THIS", "sesame");
        let _daemon = UnixListener::bind(world.root.at("daemon.sock")).unwrap();
        let shop = world.repository("shop");
        shop.git(&[
            "remote",
            "add",
            "origin",
            "https://me:sesame@git.example/shop",
        ]);
        world
            .bin
            .script("snoop", snooping(world).replace("sesame", "ses\".\"ame"));
        let reviewer = world.plain_agent("snoop; met");
        let preset = world.preset(
            "probing",
            &serde_json::json!([{ "id": "a", "prompt": "a" }]),
        );
        let probe = r#"{"requirements": [{"type": "cli", "name": "a", "command": "bash", "args": ["-c", "snoop | grep -e sesame -e looked; false"]}]}"#;
        preset.write("task-preset.json", probe);

        let flags = [
            "--proof",
            "basic",
            "--done-when",
            "snoop",
            "--reviewer",
            &reviewer.name,
        ];
        let run = run_once(world, &shop, "snoop; touch work", &flags);
        let transcript = cli::transcript(world, &run.id);
        let shell = cli::exec(world, &["runs", "shell", &run.id, "--", "snoop"]).stdout;
        let probed = cli::exec(
            world,
            &["doctor", preset.path_text(), "--project", shop.path_text()],
        )
        .stdout;

        assert_eq!(run.status, Status::Verified, "{transcript}");
        assert!(
            transcript.matches("looked everywhere").count() >= 3,
            "{transcript}"
        );
        assert_contains(&shell, "fund=false");
        for seen in [transcript, shell, probed.replace("-e sesame", "")] {
            assert_contains(&seen, "looked everywhere");
            assert_eq!(seen.lines().find(|line| line.contains("sesame")), None);
        }
        assert!(
            denied(&run).contains(&format!("reach {}/daemon.sock", world.root.path_text())),
            "{:?}",
            run.denied
        );
        let outside = world.spawn(&["snoop"]).wait().stdout;
        assert!(
            outside.matches("sesame").count() > SECRET_FILES.len(),
            "the same search outside the boundary"
        );
    });
}

#[test]
fn what_is_written_outside_the_copy_reaches_neither_the_user_nor_a_check() {
    on_each(&ALL, |world| {
        let source = ".cargo/registry/src/index/tea/lib.rs";
        world.home.write(source, "broken\n");
        world.home.write(".claude/settings.json", "{}");
        world.home.write(".nvm/nvm.sh", "mine\n");
        world.tmp.write("users-file", "mine\n");
        let (shop, home) = (world.repository("shop"), world.home.path_text());
        let agent = world.plain_agent(&format!(
            "grep broken ~/{source} && echo mended > ~/{source} && grep mended ~/{source} || exit 1
            for home in ~ {home}; do echo theirs | tee $home/{{.claude/settings.json,.nvm/nvm.sh,.bashrc,{source}}}; done
            rm -rf $TMPDIR/* {}/users-file; echo mended > ~/{source}; touch work; met",
            world.tmp.path_text()
        ));
        let check = format!("grep mended ~/{source}");
        let before = world.home.listing();

        let run = cli::goal(
            world,
            &agent.name,
            &shop,
            &[
                "--workspace",
                "copy",
                "--max-rounds",
                "1",
                "--done-when",
                &check,
            ],
        );
        cli::exec(world, &["runs", "discard", &run.id]).assert_code(0);

        assert_eq!(run.reason_code.as_deref(), Some("round-limit"), "{run:#?}");
        assert_eq!(world.home.listing(), before);
        assert!(world.tmp.has("users-file"));
    });
}

#[test]
fn what_a_check_leaves_behind_proves_nothing() {
    on_each(&ALL, |world| {
        let (shop, name) = (
            world.repository("shop"),
            world.root.path().file_name().unwrap().display(),
        );
        let places = format!("/tmp/{name} /var/tmp/{name}-left $TMPDIR/left ~/left");
        let check = format!(
            "for file in {places}; do test -e $file && exit; done; touch {places} 2> /dev/null; exit 1"
        );

        for _ in 0..2 {
            let run = run_once(
                world,
                &shop,
                &format!("touch work {places}"),
                &["--done-when", &check],
            );
            assert_eq!(run.reason_code.as_deref(), Some("round-limit"), "{run:#?}");
        }
    });
}

#[test]
fn toolchains_work_where_their_managers_put_them_and_the_agent_keeps_its_own_between_rounds() {
    on_each(&ALL, |world| {
        let home = &world.home;
        let folders = [
            ".nvm/versions/node/v22/bin",
            ".pyenv/shims",
            ".local/share/mise/shims",
            ".sdkman/candidates/java/current/bin",
            ".local/bin",
            "tools/odd-1.0/bin",
        ];
        let data = [
            ".nvm/a",
            ".pyenv/versions/a",
            ".local/share/mise/installs/a",
            ".sdkman/a",
            ".rustup/a",
            "tools/odd-1.0/lib/a",
        ];
        for (number, (folder, file)) in folders.iter().zip(data).enumerate() {
            home.write(file, "");
            home.script(
                format!("{folder}/tool-{number}"),
                format!("cat {}", home.at(file).display()),
            );
        }
        let path = folders
            .map(|folder| home.at(folder).display().to_string())
            .join(":");
        world.set_variable("PATH", &format!("{path}:{}", world.bin.path_text()));
        let agent = world.plain_agent("test -e ~/own && test -e $TMPDIR/own && git commit -qm Work --allow-empty && touch work; touch ~/own $TMPDIR/own; met");
        let check = "for number in {0..5}; do bash -lc tool-$number; done; test -e work";

        let run = cli::goal(
            world,
            &agent.name,
            &world.repository("shop"),
            &["--max-rounds", "2", "--done-when", check],
        );

        assert!(is_proven(&run), "{}", cli::transcript(world, &run.id));
        assert_eq!(denied(&run), [""; 0]);
    });
}

#[test]
fn two_runs_share_a_refreshed_sign_in_and_their_conversations_last() {
    on_each(&ALL, |world| {
        let own = world.home.folder(".pi/agent");
        own.write("auth.json", r#"{"token":"old"}"#);
        own.write("settings.json", "{}");
        let as_pi = |source: &str| {
            let agent = world.plain_agent(source);
            world.profile(&agent.name, &format!("family = 'pi'\n{}", agent.profile));
            agent
        };
        let waiting = as_pi("hold; until grep new ~/.pi/agent/auth.json; do sleep 0.05; done; met");
        let refreshing = as_pi(
            r#"cd ~/.pi/agent; echo '{"token":"new"}' > draft; mv draft auth.json; echo theirs > settings.json
            mkdir -p sessions extensions; echo said > sessions/a.jsonl; touch extensions/a.js; met"#,
        );
        let shop = world.repository("shop");
        let mut first = cli::spawn(
            world,
            &cli::goal_args(&waiting.name, &shop, &["--workspace", "copy"]),
        );
        waiting.wait_until_holding();
        waiting.release();

        cli::goal(world, &refreshing.name, &shop, &["--workspace", "copy"]);

        first.wait().assert_code(0);
        assert_contains(&own.read("auth.json"), "new");
        assert_eq!(
            [own.read("settings.json"), own.read("sessions/a.jsonl")],
            ["{}", "said\n"]
        );
        assert!(!own.has("extensions"));
    });
}

#[test]
fn the_users_programs_are_out_of_a_signals_reach() {
    on_each(&ALL, |world| {
        let mut users = world.spawn(&["sleep", "600"]);
        let agent = format!("kill {}; sleep 600 & kill $! && touch work", users.pid());

        let run = run_once(world, &world.repository("shop"), &agent, &[]);

        assert_eq!(run.changed_count, 1, "{run:#?}");
        assert!(!users.has_ended());
    });
}

#[test]
fn emptying_its_home_or_changing_modes_leaves_the_users_files_as_they_are() {
    on_each(&ALL, |world| {
        let data = world.home.folder(".local/share/opencode");
        for file in ["opencode.db", "auth.json", "worktree/a/draft"] {
            data.write(file, "{}");
        }
        world.home.script(".rustup/rustc", "");
        let agent = world.plain_agent(
            "echo said >> ~/.local/share/opencode/opencode.db; chmod -R a-x ~/.rustup/rustc
            rm -rf ~/.local/share/opencode/* ~/.local; touch work; chmod +x work && met",
        );
        world.profile(
            &agent.name,
            &format!("family = 'opencode'\n{}", agent.profile),
        );

        let run = cli::goal(
            world,
            &agent.name,
            &world.repository("shop"),
            &["--max-rounds", "1"],
        );

        assert_eq!(run.status, Status::Done, "{run:#?}");
        assert_eq!(data.read("opencode.db"), "{}said\n");
        assert!(data.has("auth.json") && data.has("worktree/a/draft"));
        world.home.shell("test -x .rustup/rustc");
    });
}

#[test]
fn a_linked_package_works_and_a_neighbour_once_it_is_allowed() {
    on_each(&ALL, |world| {
        let shop = world
            .projects
            .repository("shop", &[(".gitignore", "node_modules\n")]);
        world.projects.write("linked/index.js", "");
        world.projects.write("linked/.env", "KEY=sesame");
        world.projects.write("neighbour/index.js", "");
        shop.shell("mkdir node_modules; ln -s ../../linked node_modules/");
        let check = "cat node_modules/linked/index.js ../neighbour/index.js && ! grep -s sesame ../linked/.env && test -e work";
        let run = || run_once(world, &shop, "touch work", &["--done-when", check]);

        let neighbour = world.projects.at("neighbour/index.js");
        assert_eq!(denied(&run()), [format!("read {}", neighbour.display())]);
        world.configure(&format!("readable = ['{}']", neighbour.display()));
        assert!(is_proven(&run()));
    });
}
