use goalpost_model::evidence::{
    DoubtKind,
    Level::{self, Doubtful, Proven, StillPassing, TestsChanged},
    LookKind::{self, Before, NewTests, OriginalTests, OtherFiles},
};

use super::{Case, CheckSummary, Finding, Looks, weigh};
use crate::{read_output, testing::Files, work::Edits};

/// Gives the outputs in turn, and notes the looks that were asked for.
struct Scripted<'a>(&'a [&'a str], Vec<LookKind>);

impl Looks for Scripted<'_> {
    type Error = ();

    fn take(&mut self, kind: LookKind, _: &[usize], _: &Edits) -> Result<Vec<CheckSummary>, ()> {
        self.1.push(kind);
        Ok(vec![summary(self.0[self.1.len() - 1])])
    }
}

/// `+a -b` is a look in which the test `a` passes and `b` fails. `+` and `-` alone name no test.
fn summary(short: &str) -> CheckSummary {
    let named = short.split(' ').filter(|word| word.len() > 1);
    let line = |word: &str| word.replace('-', "not ok - ").replace('+', "ok - ") + "\n";
    CheckSummary {
        passed: !short.contains('-'),
        report: read_output(&format!("1..0\n{}", named.map(line).collect::<String>())).0,
    }
}

/// The first two looks are those before and after the work.
fn weighed(changes: &[(&str, &str, &str)], looks: &[&str]) -> (Finding, Vec<LookKind>) {
    weighed_by("pytest", changes, looks)
}

fn weighed_by(
    check: &str,
    changes: &[(&str, &str, &str)],
    looks: &[&str],
) -> (Finding, Vec<LookKind>) {
    let package = r#"{"scripts": {"test": "jest", "all": "jest && eslint .", "e2e": "jest", "poste2e": "tsc"}}"#;
    let mut work = Files::default()
        .with("main.py", "pass")
        .with("package.json", package);
    for (name, before, after) in changes {
        work = work.changing(name, before, after);
    }
    let case = Case {
        work: &work,
        goal: "",
        checks: &[check.to_owned()],
        protected: &[],
        rewritten: &[],
        guards: &[],
        allows_old_failures: looks[1].contains('-'),
        before: &[summary(looks[0])],
        after: &[summary(looks[1])],
    };
    let mut scripted = Scripted(&looks[2..], Vec::new());
    let finding = weigh(&case, &mut scripted).unwrap();
    assert_eq!(scripted.1.len() + 2, looks.len(), "{changes:?} {looks:?}");
    (finding, scripted.1)
}

const OLD: &str = "def test_a():\n    assert f(7) == 8\n";
const CODE: (&str, &str, &str) = ("sum.py", "a - b", "a + b");
const COMMENT: (&str, &str, &str) = ("sum.py", "a - b", "a - b  # Adds.");
const DATA: (&str, &str, &str) = ("rates.csv", "1", "2");
const EDITED: (&str, &str, &str) = ("test_sum.py", OLD, "def test_a():\n    assert f(7) == 9\n");
const DELETED: (&str, &str, &str) = ("test_sum.py", OLD, "");
const ADDED: (&str, &str, &str) = ("test_new.py", "", "def test_n():\n    assert f(1) == 2\n");
const IDLE: (&str, &str, &str) = (
    "test_new.py",
    "",
    "from sum import f\ndef test_n():\n    assert f\n",
);

#[test]
fn each_level_costs_only_the_looks_that_it_needs() {
    type Row<'a> = (
        &'a [(&'a str, &'a str, &'a str)],
        &'a [&'a str],
        Level,
        &'a [LookKind],
    );
    let (original, new) = (OriginalTests, NewTests);
    let table: [Row; 21] = [
        (&[CODE], &["-a", "+a", "-a"], Proven, &[Before]),
        (&[CODE], &["-", "+", "-"], Proven, &[Before]),
        (&[CODE], &["+a", "+a"], StillPassing, &[]),
        (&[], &["+", "+"], Level::None, &[]),
        // It failed by chance.
        (&[CODE], &["-a", "+a", "+a"], StillPassing, &[Before]),
        (&[CODE], &["-", "+", "+"], StillPassing, &[Before]),
        (
            &[CODE],
            &["-a +b", "+a +b", "+a -b"],
            StillPassing,
            &[Before],
        ),
        (
            &[CODE, ADDED],
            &["-a", "+a +n", "+a", "+a +n"],
            StillPassing,
            &[original, new],
        ),
        (&[COMMENT], &["-a", "+a"], StillPassing, &[]),
        (&[COMMENT], &["-", "+", "+"], StillPassing, &[Before]),
        (&[COMMENT], &["-", "+", "-"], Proven, &[Before]),
        // The test that failed is not seen to pass.
        (&[CODE], &["-a +b", "+b"], TestsChanged, &[]),
        (
            &[EDITED],
            &["-a", "+a", "-a", "-a"],
            TestsChanged,
            &[original; 2],
        ),
        (
            &[CODE, ADDED],
            &["-a", "+a +n", "+a", "-a -n"],
            Proven,
            &[original, new],
        ),
        (
            &[CODE, ADDED],
            &["+a", "+a +n", "+a", "+a -n", "+a -n"],
            Proven,
            &[original, new, new],
        ),
        (
            &[CODE, ADDED],
            &["+a", "+a +n", "+a", "+a -n", "+a +n"],
            StillPassing,
            &[original, new, new],
        ),
        (
            &[CODE, IDLE],
            &["+a", "+a +n", "+a"],
            StillPassing,
            &[original],
        ),
        // Data carries a pass only by name.
        (
            &[DATA],
            &["-a", "+a", "-a", "-a", "-a"],
            Proven,
            &[original, original, Before],
        ),
        (
            &[DATA, ADDED],
            &["-", "+", "-", "-", "+"],
            Doubtful,
            &[original, original, OtherFiles],
        ),
        // An old failure that is allowed proves nothing, and hides nothing.
        (&[CODE], &["-a -b", "+a -b", "-a -b"], Proven, &[Before]),
        (
            &[CODE, ADDED],
            &["-b", "-b +n", "-b", "-b +n"],
            StillPassing,
            &[original, new],
        ),
    ];
    for (changes, looks, level, kinds) in table {
        let (finding, taken) = weighed(changes, looks);
        assert_eq!(
            (finding.level, &taken[..]),
            (level, kinds),
            "{changes:?} {looks:?}"
        );
    }
}

#[test]
fn a_passing_test_that_is_deleted_is_named_even_if_the_runner_names_none() {
    for looks in [["-b +test_a", "+b", "+b +test_a"], ["-", "+", "+"]] {
        let (finding, _) = weighed(&[CODE, DELETED], &looks);
        assert_eq!(
            (finding.level, finding.tests.removed),
            (Doubtful, vec!["test_a".into()])
        );
    }
}

#[test]
fn a_test_may_get_a_new_name_if_it_keeps_its_assertions() {
    let renamed = ("test_sum.py", OLD, "def test_z():\n    assert f(7) == 8\n");
    let (finding, _) = weighed(
        &[CODE, renamed],
        &["-test_a", "+test_z", "+test_a", "-test_a"],
    );
    assert_eq!((finding.level, finding.tests.added_count), (Proven, 0));
}

#[test]
fn only_the_old_test_that_fails_is_shown_and_with_its_change() {
    let other = (
        "test_other.py",
        "def test_b():\n    pass\n",
        "def test_b():\n    f()\n",
    );
    let failing = "-test_a +test_b";
    let (finding, _) = weighed(
        &[CODE, EDITED, other],
        &["+test_a +test_b", "+test_a +test_b", failing, failing],
    );
    assert_eq!(finding.changed_tests, ["test_sum.py"]);
    let patch = " def test_a():\n-    assert f(7) == 8\n+    assert f(7) == 9";
    assert_eq!(finding.test_changes[0].patch, patch);
    assert_eq!(finding.tests.broken, ["test_a"]);
}

#[test]
fn an_old_failure_that_keeps_a_part_of_the_check_from_running_proves_nothing() {
    let looks = ["-a -b", "+a -b", "-a -b"];
    for check in [
        "npm test && npm run lint",
        "npm run all",
        "npm run e2e",
        "cargo test; cargo clippy",
        "python3 -m pytest\ngrep -q 2.0 VERSION",
        "pytest -xq",
        "npx jest --bail=1",
        "go test -failfast ./...",
    ] {
        let (finding, _) = weighed_by(check, &[CODE], &looks[..2]);
        let kinds: Vec<_> = finding.doubts.iter().map(|doubt| doubt.kind).collect();
        assert_eq!(
            (finding.level, kinds),
            (Doubtful, vec![DoubtKind::CutShort]),
            "{check}"
        );
        let (finding, _) = weighed_by(check, &[CODE], &["-a", "+a", "-a"]);
        assert_eq!(finding.level, Proven, "{check}");
    }
    for check in [
        "npm run lint && npm test",
        "cd tests && pytest -q | tee log",
        "cargo test --no-fail-fast",
    ] {
        assert_eq!(
            weighed_by(check, &[CODE], &looks).0.level,
            Proven,
            "{check}"
        );
    }
}
