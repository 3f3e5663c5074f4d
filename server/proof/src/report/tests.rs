//! Each runner also runs for real in the table of `server/tests`. These outputs are cut from real ones.

use super::{Comparison, Outcome, Report, naming_variables, read_output};

fn read(output: &str) -> Report {
    read_output(output).0
}

#[track_caller]
fn assert_tests(output: &str, expected: &[&str]) {
    let mark = |outcome| match outcome {
        Outcome::Passed => '+',
        Outcome::Failed => '-',
        Outcome::Skipped => '~',
        Outcome::Unloaded => '!',
    };
    let report = read(output);
    let tests = report.tests.iter();
    let found: Vec<String> = tests
        .map(|test| format!("{}{}", mark(test.outcome), test.name))
        .collect();
    assert_eq!(found, expected);
    assert_eq!((report.unnamed_passes, report.unnamed_failures), (0, 0));
}

#[test]
fn a_suite_is_no_test_and_a_repeated_failure_is_one() {
    let node = "▶ cart\n  ✔ adds (0.9ms)\n  ✖ rounds (1.2ms)\n  ﹣ ships (0.2ms) # SKIP\n✖ cart (4.1ms)\n\
        ℹ tests 3\nℹ suites 1\nℹ pass 1\nℹ fail 1\nℹ todo 0\n✖ failing tests:\n\
        test at test/cart.test.js:4:3\n✖ rounds (1.2ms)\n";
    let mocha = "  cart\n    ✔ adds\n    1) rounds\n    - ships\n\n  1 passing (5ms)\n  1 pending\n  \
        1 failing\n\n  1) cart\n       rounds:\n      + expected - actual\n      -1\n";
    for output in [node, mocha] {
        assert_tests(
            &output.repeat(2),
            &["+cart > adds", "-cart > rounds", "~cart > ships"],
        );
    }
}

#[test]
fn a_file_that_cannot_be_loaded_is_a_failure() {
    for (output, name) in [
        (
            "FAIL test/a.test.js\n  ● Test suite failed to run\nTests:       0 total",
            "!test/a.test.js",
        ),
        (
            " FAIL  test/a.test.js [ test/a.test.js ]\n      Tests  no tests",
            "!test/a.test.js",
        ),
        (
            "not ok 1 - test/a.test.js\n# suites 0\n# pass 0\n# fail 1",
            "!test/a.test.js",
        ),
        (
            "test/a.test.js:\n# Unhandled error between tests\n 0 pass\n 1 fail\n 1 error",
            "!test/a.test.js",
        ),
        (
            "ERROR tests/test_b.py\n1 error in 0.14s",
            "!tests/test_b.py",
        ),
        ("FAIL\texample.com/shop [build failed]", "!example.com/shop"),
    ] {
        assert_tests(output, &[name]);
    }
}

#[test]
fn names_keep_their_parameters_and_lose_their_lines_and_times() {
    assert_tests(
        "PASSED a.py::test_p[z]\nFAILED a.py::test_p[x - y] - AssertionError: assert [1] == [2]\n\
         SUBFAILED(i=1) a.py::Cart::test_sub - AssertionError\n2 failed, 1 passed in 0.03s",
        &[
            "-a.py::Cart::test_sub",
            "-a.py::test_p[x - y]",
            "+a.py::test_p[z]",
        ],
    );
    assert_tests(
        "test src/lib.rs - one (line 1) ... ok\ntest refuses - should panic ... ok\n\
         test result: ok. 2 passed; 0 failed; 0 ignored; 0 measured",
        &["+refuses", "+src/lib.rs - one"],
    );
    assert_tests(
        "test_adds (t.Cart.test_adds)\nAdds prices. ... hi\nok\ntest_old (t.Cart) ... ok\nRan 2 tests in 0.001s",
        &["+test_adds", "+test_old"],
    );
}

#[test]
fn the_packages_of_a_workspace_are_read_apart() {
    assert_tests(
        "packages/a test: ok 1 - 茶\npackages/b test:   ✔ two\npackages/a test: # pass 1\n\
         packages/b test:   1 passing (1ms)",
        &["+茶", "+two"],
    );
}

#[test]
fn a_runner_that_is_cut_short_has_shown_nothing() {
    for output in [
        "  ✔ adds\n",
        "1..2\nok 1 - adds\n",
        "test adds ... ok\n",
        "<testsuite><testcase name='a'/>",
    ] {
        assert_tests(output, &[]);
    }
    assert_tests("ok 1 - test/a.test.js\n# suites 0\n# pass 1\n# fail 0", &[]);
}

#[test]
fn maven_s_report_is_read() {
    let mut report = Report::default();
    report.read_junit([
        r#"<?xml version="1.0" encoding="UTF-8"?><testsuite name="CartTest" time="0.05" tests="2">
        <testcase name="adds" classname="CartTest" time="0.01"/>
        <testcase name="rounds" classname="CartTest"><failure message="1 &lt; 2"><![CDATA[at]]></failure></testcase>
        </testsuite>"#,
        "<project/>",
    ]);
    assert_eq!(
        (report.passes(), report.failing().collect()),
        (1, vec!["rounds"])
    );
}

#[test]
fn what_was_only_asked_for_its_names_is_not_shown() {
    let output = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n    b_test.go:4: no\n\
        --- FAIL: TestB (0.00s)\nFAIL\tshop\t0.002s\n";
    let shown = "    b_test.go:4: no\n--- FAIL: TestB (0.00s)\nFAIL\tshop\t0.002s\n";
    assert_eq!(read_output(output).1, shown);
}

#[test]
fn where_passes_have_no_names_their_count_must_make_up_for_the_failures() {
    let before = read("FAILED a.py::test_b - no\n1 failed, 3 passed in 0.1s");
    let compared = |now| Comparison::of(&before, &read(now));
    assert_eq!(compared("4 passed in 0.1s").fixed, ["a.py::test_b"]);
    assert_eq!(
        compared("3 passed, 1 skipped in 0.1s").silenced,
        ["a.py::test_b"]
    );
    assert_eq!(compared("").missing_count, 3);
}

#[test]
fn a_test_may_move_but_not_vanish() {
    let cargo = |line: &str, counts: &str| read(&format!("test {line}\ntest result: ok. {counts}"));
    let before = cargo("tests::adds ... FAILED", "0 passed; 1 failed");
    let compared = |line| Comparison::of(&before, &cargo(line, "1 passed; 0 failed"));
    assert_eq!(compared("sum::tests::adds ... ok").fixed, ["tests::adds"]);
    assert_eq!(compared("tests::other ... ok").silenced, ["tests::adds"]);
}

#[test]
fn a_failure_is_old_only_if_it_has_a_name_that_failed_before() {
    let before = read("FAILED a.py::test_a - no\nERROR b.py\n1 failed, 1 error in 0.1s");
    let is_old = |now| read(now).has_only_old_failures(&before);
    assert!(is_old(
        "FAILED a.py::test_a - no\n1 failed, 1 passed in 0.1s"
    ));
    for now in [
        "",
        "1 failed in 0.1s",
        "FAILED a.py::test_b\n1 failed in 0.1s",
        "ERROR b.py\n1 error in 0.1s",
    ] {
        assert!(!is_old(now), "{now}");
    }
}

#[test]
fn the_user_s_own_options_stay() {
    let variables = naming_variables("/my hooks", "", |name| {
        (name == "NODE_OPTIONS").then(|| "--x".into())
    });
    assert_eq!(
        variables["NODE_OPTIONS"],
        "--require \"/my hooks/names.cjs\" --x"
    );
    assert!(!naming_variables("/a\"b", "", |_| None).contains_key("NODE_OPTIONS"));
}

#[test]
fn an_old_failure_hides_no_crash_and_no_namesake() {
    let old = "=== RUN   TestOld\n--- FAIL: TestOld (0.00s)\nFAIL\tshop/a\t0.1s\n";
    let passing = "=== RUN   TestB\n--- PASS: TestB (0.00s)\nok  \tshop/b\t0.1s\n";
    let before = read(&[old, passing].concat());
    assert!(before.has_only_old_failures(&before));
    for now in [
        [old, passing, "panic: no\nFAIL\tshop/c\t0.1s\n"].concat(),
        [old, old, passing].concat(),
        old.to_owned(),
    ] {
        assert!(!read(&now).has_only_old_failures(&before), "{now}");
    }
}

#[test]
fn a_variable_that_the_project_relies_on_is_left_alone() {
    for (script, name) in [
        ("export PYTHONPATH ?= src", "PYTHONPATH"),
        ("RUBYLIB=${RUBYLIB:-lib} rake", "RUBYLIB"),
        ("\tgo build $(GOFLAGS) ./...", "GOFLAGS"),
    ] {
        let variables = naming_variables("/hooks", script, |_| None);
        assert!(!variables.contains_key(name) && variables.contains_key("SPEC_OPTS"));
    }
}
