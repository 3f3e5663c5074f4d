//! Keep and redo of a kept run bring back what has gone missing since.

use super::support::{LINES, Shop};
use crate::harness::assert_contains;

const WORK: &str =
    "sed -i s/one/ONE/ lines.txt; rm src/main.js; mkdir made; echo new > made/new.txt";

#[test]
fn what_git_has_removed_comes_back() {
    let shop = Shop::new();
    let id = shop.keep(&shop.run(WORK, &[]).id, &[]).id;
    let kept = shop.project.listing();

    for loss in ["git clean -fd", "git checkout .", "git stash -u"] {
        for args in [
            vec!["keep", &id],
            vec!["redo", &id],
            vec!["redo", &id, "--force"],
        ] {
            shop.project.shell(loss);

            let run = shop.succeed(&args);

            assert_eq!(shop.project.listing(), kept, "{loss}, {args:?}");
            assert!(run.can_undo && !run.undone, "{run:#?}");
        }
    }
    shop.succeed(&["undo", &id]);
    assert_eq!(shop.project.git(&["status", "--short"]), "");
}

#[test]
fn lines_that_the_user_has_rewritten_stay_unless_redo_is_forced() {
    let shop = Shop::new();
    let id = shop.keep(&shop.run(WORK, &[]).id, &[]).id;
    shop.project.shell("sed -i s/ONE/mine/ lines.txt");

    for action in ["keep", "redo"] {
        shop.project.remove("made");

        let run = shop.succeed(&[action, &id]);

        assert_contains(&run.warnings.concat(), "lines.txt");
        assert_eq!(shop.project.read("lines.txt"), LINES.replace("one", "mine"));
        assert_eq!(shop.project.read("made/new.txt"), "new\n");
    }

    let forced = shop.succeed(&["redo", &id, "--force"]);

    assert_eq!(shop.project.read("lines.txt"), LINES.replace("one", "ONE"));
    assert_contains(&shop.rescued_edits(&forced), "mine\n");
}
