//! A branch has the right pointer for a submodule, or is refused.

use super::support::{AS_BRANCH, Shop};

#[test]
fn a_submodule_that_the_agent_moved_to_another_commit_is_refused() {
    let shop = Shop::new().with_submodule();
    let upstream = shop.world.projects.folder("library");
    upstream.shell("touch third.txt; git add .; git commit -qm Third");

    for script in [
        "git -C vendor/library checkout HEAD^",
        "git -C vendor/library checkout HEAD^; git commit -am Downgrade",
        "git -C vendor/library reset --hard HEAD^",
        "git -C vendor/library pull origin main",
        "git update-index --cacheinfo 160000 $(git -C vendor/library rev-parse HEAD^) vendor/library
        touch new.txt",
    ] {
        let run = shop.run(script, &[]);

        shop.assert_keep_is_refused(&run.id, &AS_BRANCH, "branch-impossible", "submodule");
    }
}

#[test]
fn work_in_a_submodule_alone_gives_both_repositories_the_branch() {
    for commit in [":", "git commit -am More"] {
        let shop = Shop::new().with_submodule();
        let library = shop.project.folder("vendor/library");
        let script = format!("cd vendor/library; echo more >> README.md; {commit}");
        let run = shop.run(&script, &[]);

        shop.keep(&run.id, &AS_BRANCH);

        assert_eq!(
            library.git(&["diff", "--numstat", "HEAD", "work"]),
            "1\t0\tREADME.md"
        );
        assert_eq!(
            shop.project.git(&["rev-parse", "work:vendor/library"]),
            library.git(&["rev-parse", "work"])
        );
    }
}
