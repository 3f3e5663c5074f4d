//! What cannot be measured starts no agent.

use goalpost_model::{
    ApiError,
    run::{Run, Status},
};

use super::{metric, playing, site};
use crate::harness::{assert_contains, assert_ending};

#[test]
fn a_command_that_gives_no_number_is_refused_with_its_last_line() {
    let site = site();
    let agent = playing(&site, &["to 4"]);
    for (command, words) in [
        (
            "echo 5; echo No such table; exit 3",
            "“No such table”. The command has failed.",
        ),
        ("echo 5; echo Done", "“Done”. It holds no number."),
        ("wc -c < dist/app.js", "without building it"),
        ("echo 1,234", "Does 1,234 mean 1234 or 1.234?"),
    ] {
        let run: Run = site
            .goal(&[&agent], &["--minimize", command])
            .assert_code(1)
            .json();
        assert_ending(&run, Status::Failed, "metric-broken");
        assert_contains(run.reason.as_ref().unwrap(), words);
    }
    assert!(agent.prompts().is_empty());
}

#[test]
fn a_target_that_is_met_already_says_so() {
    let site = site();
    let agent = playing(&site, &["to 4"]);
    for (command, target, before) in [
        ("echo 'Total: 1,234.5 kB'", "2MB", 1234.5),
        ("grep -c TODO src/price.sh", "0", 0.0),
    ] {
        let run: Run = site
            .goal(&[&agent], &["--minimize", command, "--target", target])
            .assert_code(0)
            .json();
        assert_ending(&run, Status::Done, "target-already-met");
        assert_eq!(metric(&run).before, Some(before));
    }
    let timed: Run = site
        .goal(
            &[&agent],
            &["--minimize", "time sleep 0.05", "--target", "1min"],
        )
        .json();
    assert!(metric(&timed).before >= Some(0.05), "{timed:#?}");
    assert!(agent.prompts().is_empty());
}

#[test]
fn a_number_that_makes_no_sense_is_refused_at_once() {
    let site = site();
    let agent = playing(&site, &[]);
    for flags in [
        &["--target", "5"][..],
        &["--minimize", "echo 1", "--target", "half"],
        &["--minimize", "echo 1", "--target", "1,500"],
        &["--maximize", "echo '1"],
    ] {
        assert_eq!(
            site.goal(&[&agent], flags)
                .assert_code(2)
                .json::<ApiError>()
                .code,
            "metric-invalid",
            "{flags:?}"
        );
    }
    let without_number = site.exec(&[
        "run",
        "improve",
        "--set",
        "goalDescription=Faster",
        "--agent",
        &agent.name,
    ]);
    assert_eq!(
        without_number.assert_code(2).json::<ApiError>().code,
        "metric-invalid"
    );
}
