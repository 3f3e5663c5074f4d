//! Keeping fetches nothing that a partial clone has left on its remote.

use super::support::{AS_BRANCH, Shop};

const COUNT_MISSING: &str = "git rev-list --objects --all --missing=print | grep '^?' | wc -l";

#[test]
fn a_branch_in_a_sparse_clone_fetches_no_blob_and_drops_no_file() {
    // With a check and uncommitted work, the branch is also tried out alone.
    for flags in [vec![], vec!["--done-when", "grep more src/main.js"]] {
        let shop = Shop::new();
        shop.project.shell(
            "mkdir far; for n in 1 2 3 4 5; do echo $n > far/$n.txt; done; git add .; git commit -qm Far
            git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true
            git clone -q --filter=blob:none --sparse file://$PWD ../sparse
            cd ../sparse; git sparse-checkout set src; touch draft.txt",
        );
        let sparse = shop.world.projects.folder("sparse");
        assert_eq!(sparse.shell(COUNT_MISSING), "5");
        let run = shop.run_in(&sparse, "echo more >> src/main.js", &flags);

        shop.keep(&run.id, &AS_BRANCH);

        assert_eq!(sparse.shell(COUNT_MISSING), "5");
        assert_eq!(
            sparse.git(&["diff-tree", "-r", "--name-only", "main", "work"]),
            "src/main.js"
        );
    }
}
