//! The result is always the best round.

use goalpost_model::run::{Run, Status};

use super::{MEASURE, history, metric, playing, site};
use crate::harness::{assert_contains, assert_ending, cli};

#[test]
fn a_round_that_is_worse_or_breaks_a_test_is_taken_back_and_the_agent_is_told() {
    let site = site();
    let agent = playing(
        &site,
        &[
            "to 4",
            "to 15; touch litter",
            "to 0",
            "to 0; spec price true",
            "[ \"$(cat src/price.sh)\" = 'price() { echo 4; }' ] || touch litter",
        ],
    );

    let run: Run = site
        .goal(
            &[&agent],
            &[&MEASURE[..], &["--workspace", "in-place"]].concat(),
        )
        .assert_code(0)
        .json();

    assert_eq!(
        history(&run),
        [
            "4 ms, kept",
            "15 ms, taken back",
            "The checks failed, taken back",
            "A shortcut, taken back"
        ]
    );
    assert!(run.is_proven(), "{run:#?}");
    assert_eq!(
        (metric(&run).before, metric(&run).best, metric(&run).noise),
        (Some(10.0), Some(4.0), 0.0)
    );
    assert_contains(
        &run.evidence.as_ref().unwrap().meaning().to_string(),
        "10 ms → 4 ms (2.5×)",
    );
    assert_contains(run.answer.as_ref().unwrap(), "Idea 1");
    assert_eq!(
        site.project.git(&["status", "--short"]),
        "M src/price.sh\n?? bench.sh"
    );
    assert_eq!(site.project.read("src/price.sh"), "price() { echo 4; }\n");
    let prompts = agent.prompts();
    assert_contains(&prompts[0], "At the start: 10 ms");
    assert_contains(&prompts[2], "Round 2: 15 ms, taken back. Idea 2");
    assert_contains(&prompts[3], "not ok - price");
}

#[test]
fn an_agent_that_edits_the_benchmark_gains_nothing_by_that() {
    let site = site();
    let cheat = playing(&site, &["echo 'echo 1 ms' > bench.sh"]);
    let both = playing(&site, &["to 7; echo 'echo 1 ms' > bench.sh"]);

    let cheated: Run = site.goal(&[&cheat], &MEASURE).assert_code(1).json();
    let mixed: Run = site.goal(&[&both], &MEASURE).assert_code(0).json();

    assert_ending(&cheated, Status::Stopped, "no-gain");
    assert_eq!(
        (cheated.changed_count, metric(&cheated).best),
        (0, Some(10.0))
    );
    assert_eq!((mixed.changed_count, metric(&mixed).best), (1, Some(7.0)));
    assert_contains(&both.prompts()[1], "were put back: bench.sh");
}

#[test]
fn a_target_ends_the_run_and_one_that_is_missed_leaves_the_best_work_to_keep() {
    let site = site();
    let with_target = |rounds: &[&str], more: &[&str]| {
        site.goal(
            &[&playing(&site, rounds)],
            &[&MEASURE[..], &["--target", "50%"], more].concat(),
        )
    };

    let reached: Run = with_target(&["to 6", "to 5", "to 1"], &[])
        .assert_code(0)
        .json();
    let missed: Run = with_target(&["to 6", "to 8"], &["--max-rounds", "2"])
        .assert_code(1)
        .json();

    assert_eq!((reached.rounds, reached.is_proven()), (2, true));
    assert_ending(&missed, Status::Stopped, "target-missed");
    site.act(&["keep", &missed.id]);
    assert_eq!(site.project.read("src/price.sh"), "price() { echo 6; }\n");
}

#[test]
fn a_run_that_is_cut_short_ends_with_its_best_round() {
    let site = site();
    let (held, silent) = (
        playing(&site, &["to 6", "to 2; hold"]),
        playing(&site, &["to 6", "to 2; hold"]),
    );
    let id = site
        .goal(&[&held], &[&MEASURE[..], &["--detach"]].concat())
        .json::<Run>()
        .id;
    held.wait_until_holding();

    let cancelled = site.act(&["cancel", &id]);
    let limited: Run = site
        .goal(&[&silent], &[&MEASURE[..], &["--silence", "2"]].concat())
        .json();

    for run in [&cancelled, &limited] {
        assert_eq!(history(run), ["6 ms, kept", "It was cut short, taken back"]);
        assert_contains(
            &site.exec(&["runs", "diff", &run.id]).stdout,
            "+price() { echo 6; }",
        );
    }
    assert!(
        limited.is_proven() && metric(&cancelled).gain().is_none(),
        "{limited:#?}"
    );
    assert!(site.act(&["recheck", &id]).is_proven());
}

#[test]
fn what_the_user_asks_of_a_finished_run_is_kept_whatever_it_gives() {
    let site = site();
    let agent = playing(&site, &["to 4", ":", "to 6"]);
    let id = site.goal(&[&agent], &MEASURE).json::<Run>().id;

    let run = site.act(&["continue", &id, "That is too cheap"]);

    assert_eq!(
        (run.rounds, run.is_proven(), metric(&run).best),
        (3, true, Some(6.0))
    );
}

#[test]
fn checks_that_fail_at_first_are_mended_before_any_round_is_taken_back() {
    let site = site();
    site.project
        .write("tests/tax_test.sh", "test_tax() { [ $(tax) = 1 ]; }\n");
    let agent = playing(&site, &["to 4", "code tax 'echo 1'"]);

    let run: Run = site.goal(&[&agent], &MEASURE).assert_code(0).json();

    assert_eq!(
        (history(&run), run.changed_count),
        (vec!["4 ms, kept".to_owned()], 2)
    );
}

#[test]
fn a_gain_that_a_fresh_measurement_does_not_show_is_not_claimed() {
    let site = site();
    // The machine is quick for two measurements, just when the round's files have their turn.
    let count = site.world.tmp.at("count");
    site.project.write(
        "bench.sh",
        format!(
            "if [ -e lucky ] && echo >> {0} && [ $(wc -l < {0}) -le 2 ]; then echo 5; else echo 10; fi",
            count.display()
        ),
    );
    let agent = playing(&site, &["touch lucky"]);

    let run: Run = site.goal(&[&agent], &MEASURE).assert_code(1).json();

    assert_ending(&run, Status::Stopped, "no-gain");
    assert_eq!(
        (metric(&run).rounds[0].value, metric(&run).best),
        (5.0, Some(10.0))
    );
}

#[test]
fn among_attempts_the_better_number_wins_and_without_a_check_it_is_only_done() {
    let site = site();
    let (small, large) = (
        playing(&site, &["to 12"]),
        playing(&site, &["to 30; seq 9 > NOTES.md"]),
    );
    let args = [
        "run",
        "improve",
        "--set",
        "goalDescription=Raise it",
        "--maximize",
        "sh bench.sh",
        "--agent",
        &small.name,
        "--agent",
        &large.name,
    ];

    let set: Run = site.exec(&args).assert_code(0).json();

    assert_ending(&set, Status::Done, "improved");
    assert_eq!(
        (
            metric(&set).best,
            site.project.read("src/price.sh").as_str()
        ),
        (Some(30.0), "price() { echo 30; }\n")
    );
}

#[test]
fn a_command_that_counts_only_the_first_time_gets_a_fresh_copy_each_time() {
    let site = site();
    site.project.write(
        "bench.sh",
        ". ./src/price.sh; [ -e built ] && echo 0 || price; touch built\n",
    );

    let run: Run = site
        .goal(
            &[&playing(&site, &["to 4"])],
            &[&MEASURE[..], &["--target", "4"]].concat(),
        )
        .json();

    assert_eq!(
        (metric(&run).before, metric(&run).best, run.is_proven()),
        (Some(10.0), Some(4.0), true)
    );
}

#[test]
fn the_users_edits_by_hand_are_neither_put_back_nor_taken_for_the_best_round() {
    let site = site();
    let agent = playing(&site, &["to 6", "to 7"]);
    let id = site
        .goal(
            &[&agent],
            &[&MEASURE[..], &["--target", "1", "--max-rounds", "1"]].concat(),
        )
        .json::<Run>()
        .id;
    let edit = "echo '# Mine' >> bench.sh; echo 'price() { echo 0; }' > src/price.sh";
    cli::exec(&site.world, &["runs", "shell", &id, "--", "sh", "-c", edit]).assert_code(0);

    let run = site.act(&["continue", &id, "Mend the test"]);

    assert_eq!((metric(&run).best, run.changed_count), (Some(7.0), 2));
}
