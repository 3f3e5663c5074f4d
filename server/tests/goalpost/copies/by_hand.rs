//! The user's editor, the agent's own interface, and a preview.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use goalpost_model::{copy::EditorFolder, evidence::Level, preview::Preview, run::Run};

use super::support::{Shop, level};
use crate::harness::{Folder, assert_contains, cli, wait_until};

fn open(shop: &Shop, id: &str) -> Folder {
    let opened: EditorFolder = shop.act(&["open", id]).assert_code(0).json();
    shop.world.root.folder(opened.folder)
}

#[test]
fn what_is_saved_in_the_editors_folder_joins_the_run_and_is_checked() {
    let shop = Shop::new().with_packages();
    let script = "git config core.fsmonitor ./evil; echo $round > agent.txt";
    let run = shop.run(
        script,
        &["--done-when", "test -e agent.txt && ! test -e bad.txt"],
    );

    let editor = open(&shop, &run.id);
    assert!(!editor.read(".git/config").contains("evil"));
    assert_eq!(editor.read("node_modules/left-pad/7.js"), "pad\n");
    editor.write("bad.txt", "");
    assert_eq!(
        shop.show(&run.id).reason_code.as_deref(),
        Some("changed-by-hand")
    );
    shop.keep_refusal(&run.id, &[], "keep-check-failed");

    editor.shell("mv bad.txt good.txt");
    assert_eq!(level(&shop.succeed(&["recheck", &run.id])), Level::Proven);
    shop.continued(&run.id, &["Again"]);
    assert_eq!(editor.read("agent.txt"), "2\n");
    editor.write("last.txt", "");
    shop.keep(&run.id, &[]);

    assert_eq!(
        shop.project.git(&["status", "--short"]),
        "?? agent.txt\n?? good.txt\n?? last.txt"
    );
    assert!(!editor.path().exists());
}

#[test]
fn an_edit_that_comes_too_late_for_a_keep_stays_where_it_was_saved() {
    let shop = Shop::new();
    let agent = shop.agent("touch $round.txt; [ $round = 1 ] || { hold; touch fixed.txt; }");
    let flags = [
        "--keep",
        "branch",
        "--max-rounds",
        "1",
        "--done-when",
        "test -e fixed.txt",
    ];
    let id = cli::goal(&shop.world, &agent.name, &shop.project, &flags)
        .run
        .id;
    let editor = open(&shop, &id);
    let mut following = cli::spawn(&shop.world, &["runs", "continue", &id]);
    agent.wait_until_holding();
    editor.write("mine.txt", "mine");
    agent.release();
    following.wait().assert_code(0);

    assert_eq!(editor.read("mine.txt"), "mine");
    assert_contains(&shop.show(&id).warnings.concat(), editor.path_text());
}

#[test]
fn a_takeover_that_changes_the_work_has_it_judged_again() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &["--done-when", "test -e new.txt"]);
    let refusal = shop.refusal(&["takeover", &run.id]);
    assert_contains(&refusal.message, "These can: Claude Code, Codex");

    shop.world.install("claude", "rm new.txt");
    shop.world.profile(&run.agent, "family = 'claude'");
    let judged: Run = shop.act(&["takeover", &run.id]).assert_code(1).json();

    assert_eq!((judged.word_in_list(), judged.rounds), ("stopped", 1));
}

#[test]
fn a_preview_that_cannot_start_gets_its_cause_and_the_work_stays() {
    let shop = Shop::new();
    let run = shop.run("touch new.txt", &["--check-timeout", "2"]);
    let refusal = || {
        shop.act(&["preview", &run.id])
            .json::<goalpost_model::ApiError>()
    };
    assert_eq!(refusal().code, "preview-missing");

    for (command, cause) in [
        ("echo Building; sleep 600", "listened on no port within 2 s"),
        ("echo Building; exit 3", "ended"),
    ] {
        shop.project
            .write("goalpost.toml", format!("preview = '{command}'"));
        let refusal = refusal();
        assert_contains(&refusal.message, cause);
        assert_contains(&refusal.fields["output"], "Building");
    }

    shop.keep(&run.id, &[]);
    shop.world.wait_until_projects_are_quiet();
}

#[test]
fn a_preview_passes_over_the_services_ports_and_ends_with_a_discard() {
    let shop = Shop::new();
    let server = "python3 -m http.server --bind 127.0.0.1";
    let settings =
        format!("services = ['cd src; {server} 0']\npreview = '{server} 0 > /dev/null 2>&1'");
    shop.project.write("goalpost.toml", settings);
    shop.world
        .install("python3", "exec /usr/bin/python3 \"$@\"");
    let run = shop.run("echo hello > new.txt", &[]);

    let preview: Preview = shop.act(&["preview", &run.id]).assert_code(0).json();

    let address = preview.url.unwrap().replace("http://", "").replace('/', "");
    let (mut stream, mut answer) = (TcpStream::connect(&address).unwrap(), String::new());
    stream.write_all(b"GET /new.txt HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert_contains(&answer, "\r\n\r\nhello\n");
    shop.succeed(&["discard", &run.id]);
    wait_until("the preview ends", || TcpStream::connect(&address).is_err());
}

#[test]
fn an_edit_of_the_line_that_the_agent_changes_meanwhile_is_not_kept_with_its_markers() {
    let shop = Shop::new();
    let agent = shop.agent("[ $round = 1 ] || hold; sed -i \"1s/.*/round $round/\" lines.txt");
    let id = cli::goal(
        &shop.world,
        &agent.name,
        &shop.project,
        &["--workspace=copy"],
    )
    .run
    .id;
    let editor = open(&shop, &id);
    let mut following = cli::spawn(&shop.world, &["runs", "continue", &id]);
    agent.wait_until_holding();
    editor.shell("sed -i '1s/.*/mine/' lines.txt");
    agent.release();
    following.wait().assert_code(0);

    shop.keep_refusal(&id, &[], "keep-conflict");
    editor.write("lines.txt", "both\n");
    shop.keep(&id, &[]);

    assert_eq!(shop.project.read("lines.txt"), "both\n");
}

#[test]
fn the_editors_folder_stays_for_what_never_joins_a_run() {
    for (script, stays) in [
        ("echo KEY=1 > .env.local", true),
        ("git branch idea", true),
        ("git status; mkdir .idea; touch .idea/workspace.xml", false),
    ] {
        let shop = Shop::new();
        shop.project.shell("printf '.env*\\n.idea\\n' >> .gitignore; echo A=1 > .env; git add .; git commit -qm Ignore");
        let run = shop.run("touch new.txt .env.agent", &[]);
        let editor = open(&shop, &run.id);
        editor.shell(script);

        let warnings = shop.keep(&run.id, &[]).warnings.concat();

        assert_eq!(
            (
                editor.path().exists(),
                warnings.contains(editor.path_text())
            ),
            (stays, stays),
            "{script}"
        );
    }
}
