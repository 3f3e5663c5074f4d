//! A branch's files go through the filters that the run names, as the user has defined them.

use super::support::{AS_BRANCH, AS_PR, Shop, every_byte};
use crate::harness::assert_contains;

const ADD_LARGE_FILE: &str = "git lfs track '*.bin'; echo large > film.bin";

fn shop_with_lfs() -> Shop {
    let shop = Shop::new();
    let program = which::which("git-lfs").expect("the tests need git-lfs");
    shop.world.bin.symlink("git-lfs", program);
    // Without its hook, a plain push sends no large file.
    shop.project
        .git(&["lfs", "install", "--local", "--skip-repo"]);
    shop
}

#[test]
fn a_file_that_the_agent_gave_to_lfs_becomes_a_pointer() {
    for commit in [":", "git add .; git commit -m Film"] {
        let shop = shop_with_lfs();
        let run = shop.run(&format!("{ADD_LARGE_FILE}; {commit}"), &[]);

        shop.keep(&run.id, &AS_BRANCH);

        assert_contains(&shop.project.git(&["show", "work:film.bin"]), "oid sha256:");
        shop.project.git(&["switch", "work"]);
        assert_eq!(shop.project.read("film.bin"), "large\n");
    }
}

#[test]
fn a_committed_file_that_the_agent_gave_to_lfs_becomes_a_pointer_too() {
    let shop = shop_with_lfs();
    shop.project
        .shell("echo old > old.bin; git add .; git commit -qm Old; echo mine > draft.bin");
    let run = shop.run(ADD_LARGE_FILE, &[]);

    shop.keep(&run.id, &AS_BRANCH);

    assert_contains(&shop.project.git(&["show", "work:old.bin"]), "oid sha256:");
    assert_eq!(shop.project.git(&["ls-tree", "work", "draft.bin"]), "");
}

#[test]
fn a_pull_request_takes_the_large_files_along() {
    let shop = shop_with_lfs();
    let remote = shop.world.root.folder("remote.git");
    remote.git(&["init", "--quiet", "--bare"]);
    shop.project.shell(format!(
        "git remote add origin file://{}; git push -q origin main",
        remote.path_text()
    ));
    let run = shop.run(ADD_LARGE_FILE, &[]);

    shop.keep(&run.id, &AS_PR);

    assert_contains(&remote.git(&["show", "work:film.bin"]), "oid sha256:");
    let stored: Vec<_> = every_byte(&remote.folder("lfs/objects"))
        .into_values()
        .collect();
    assert_eq!(stored, [b"large\n"]);
}

#[test]
fn any_filter_is_taken_from_the_users_settings() {
    for (settings, attributes) in [
        ("projects/shop/.git/config", ".gitattributes"),
        ("home/.gitconfig", "src/.gitattributes"),
    ] {
        let shop = Shop::new();
        let root = &shop.world.root;
        root.git(&[
            "config",
            "--file",
            settings,
            "filter.shout.clean",
            "tr a-z A-Z",
        ]);
        let script = format!(
            "echo '*.md filter=shout' > {attributes}; echo quiet | tee src/new.md src/new.txt
            git config filter.shout.clean 'sed s/quiet/agent/'"
        );
        let run = shop.run(&script, &[]);

        shop.keep(&run.id, &AS_BRANCH);

        assert_eq!(
            shop.project
                .git(&["show", "work:src/new.md", "work:src/new.txt"]),
            "QUIET\nquiet"
        );
    }
}

#[test]
fn a_filter_that_only_the_agent_has_defined_is_refused() {
    let shop = Shop::new();
    let run = shop.run(
        "git config filter.shout.clean 'tr a-z A-Z'; echo '*.md filter=shout' > .gitattributes
        echo quiet > new.md",
        &[],
    );

    shop.assert_keep_is_refused(&run.id, &AS_BRANCH, "branch-impossible", "shout");

    shop.keep(&run.id, &[]);
    assert_eq!(shop.project.read("new.md"), "quiet\n");
}
