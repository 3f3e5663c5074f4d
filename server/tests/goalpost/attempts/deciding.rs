//! A set is kept, discarded and continued like any run, and so is each of its attempts.

use goalpost_model::{
    attempts::Lead,
    copy::Review,
    run::{Run, Status},
};

use super::{HASTY, reviews_of, rivals};
use crate::harness::{assert_contains, assert_ending, cli};

#[test]
fn the_user_can_pick_another_and_keeping_one_discards_the_rest() {
    let (site, hasty, careful) = rivals();
    let set: Run = site.goal(&[&hasty, &careful], &[]).json();
    assert_contains(&site.exec(&["runs", "diff", &set.id]).stdout, "is_none");

    let picked = site.act(&["pick", &set.attempts[0]]);
    let kept = site.act(&["keep", &set.id]);

    assert_eq!(
        (picked.winner.as_ref(), picked.ranking.unwrap().lead),
        (set.attempts.first(), Some(Lead::Picked))
    );
    assert_eq!(
        (&kept.id, kept.review, reviews_of(&site, &set)),
        (&set.id, Some(Review::Kept), vec!["kept", "discarded"])
    );
    assert_eq!(site.project.read("src/price.sh"), "price() { echo 5; }\n");
    assert_eq!(
        site.world
            .goalpost_home
            .at("copies")
            .read_dir()
            .unwrap()
            .count(),
        0
    );
    assert!(site.act(&["undo", "last"]).undone);
    assert_eq!(site.project.git(&["status", "--short"]), "");
    site.exec(&["runs", "delete", &set.id]).assert_code(0);
    site.exec(&["runs", "show", &set.attempts[1]])
        .assert_code(2);
}

#[test]
fn discarding_the_winner_leaves_the_next_and_discarding_the_set_leaves_none() {
    let (site, hasty, careful) = rivals();
    let set: Run = site.goal(&[&hasty, &careful, &hasty], &[]).json();

    site.act(&["discard", &set.attempts[1]]);
    assert_eq!(
        site.act(&["show", &set.id]).winner.as_ref(),
        set.attempts.first()
    );

    assert_eq!(
        site.act(&["discard", &set.id]).review,
        Some(Review::Discarded)
    );
    assert_eq!(reviews_of(&site, &set), ["discarded"; 3]);
}

#[test]
fn only_the_winner_is_kept_unattended_and_goes_on_afterwards() {
    let (site, hasty, _) = rivals();
    let careful = site.worker(&format!(
        "if told 'Add notes'; then touch NOTES.md; else {}; fi",
        super::CAREFUL
    ));

    let set: Run = site
        .goal(&[&hasty, &careful], &["--workspace", "in-place"])
        .assert_code(0)
        .json();

    assert_eq!(
        (set.review, reviews_of(&site, &set)),
        (Some(Review::Kept), vec!["discarded", "kept"])
    );
    assert!(site.project.has("src/is_none.sh") && !site.project.has("tests/five_test.sh"));
    site.act(&["continue", &set.id, "Add notes"]);
    assert!(site.project.has("NOTES.md"));
    assert_eq!(
        (site.act(&["show", &set.id]).rounds, hasty.prompts().len()),
        (3, 1)
    );
}

#[test]
fn a_second_opinion_is_one_more_attempt_and_a_later_run_starts_on_the_winner() {
    let (site, hasty, careful) = rivals();
    let first: Run = site.goal(&[&hasty], &[]).json();

    let second = site.act(&["second-opinion", &first.id, "--agent", &careful.name]);

    let [set] = &cli::runs(&site.world)[..] else {
        panic!("one row")
    };
    assert_eq!(
        (&second.siblings[..], second.attempt_of.as_ref()),
        (&[first.id.clone()][..], Some(&set.id))
    );
    assert_eq!(
        (set.winner.as_ref(), set.status),
        (Some(&second.id), Status::Verified)
    );
    let third = site.act(&["second-opinion", &set.id, "--agent", &hasty.name]);
    assert_eq!(
        site.act(&["show", &set.id]).attempts,
        [first.id.as_str(), &second.id, &third.id]
    );

    let later = site.worker("[ -e src/is_none.sh ] && feature tax");
    let later: Run = site
        .goal(&[&later, &later], &["--after", &set.id])
        .assert_code(0)
        .json();
    site.act(&["keep", &later.id]);
    assert!(site.project.has("src/tax.sh") && site.project.has("src/is_none.sh"));
    assert_eq!(
        reviews_of(&site, &site.act(&["show", &set.id])),
        ["discarded", "kept", "discarded"]
    );
}

#[test]
fn attempts_start_from_one_state_though_the_user_edits_meanwhile() {
    let (site, ..) = rivals();
    site.world.configure("max_parallel_runs = 1");
    let agent = site.worker(&format!("hold; cp specs/tasks.md seen.md; {HASTY}"));
    let set: Run = site
        .goal(&[&agent], &["--attempts", "2", "--at", "in 1s", "--detach"])
        .json();
    assert_ending(&set, Status::Queued, "scheduled");
    agent.wait_until_holding();

    site.project.write("specs/tasks.md", "A later edit\n");
    agent.release();

    let ended: Run = site.act(&["wait", &set.id]);
    for attempt in &ended.attempts {
        let diff = site.exec(&["runs", "diff", attempt]).stdout;
        assert!(
            diff.contains("seen.md") && !diff.contains("later edit"),
            "{diff}"
        );
    }
}

#[test]
fn a_winner_that_is_edited_by_hand_stays_the_winner() {
    let (site, hasty, careful) = rivals();
    let set: Run = site.goal(&[&hasty, &careful], &[]).json();

    cli::exec(
        &site.world,
        &["runs", "shell", &set.id, "--", "touch", "mine.md"],
    )
    .assert_code(0);
    site.act(&["keep", &set.id]);

    assert!(site.project.has("mine.md") && site.project.has("src/is_none.sh"));
}
