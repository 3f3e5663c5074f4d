//! What each changed file is taken for. The runners themselves are in the table of `server/tests`.

use super::{
    Role::{self, Runner, Support, Test, Unknown, Work},
    Sorted,
};
use crate::{command::Check, project::Project, testing::Files, work::Edit};

fn sorted(check: &str, work: &Files) -> Sorted {
    let project = Project::new(work, "Mend greet.sh");
    Sorted::of(&project, &Check::read(check, &project), &[], false)
}

#[track_caller]
fn assert_role(check: &str, work: &Files, name: &str, expected: Role) {
    let put_back = sorted(check, work).put_back;
    let found = put_back.iter().find(|(_, own, _)| own == name);
    assert_eq!(
        found.map_or(Work, |(role, ..)| *role),
        expected,
        "{check}: {name}"
    );
}

fn shop() -> Files {
    Files::default()
        .with("src/cart.js", "read('labels.txt') // See notes.txt")
        .with("test/cart.js", "read(join('docs', name))")
}

#[test]
fn source_code_is_work_unless_it_holds_a_test_or_steers_one() {
    for (name, text, role) in [
        ("cart.py", "assert total > 0", Work),
        ("validate.js", "if (!name) throw new Error()", Work),
        ("stats/ab_test.py", "def lift(): pass", Work),
        ("stats/lift_test.py", "def test_lift(): pass", Test),
        ("helpers/money.go", "func Same(t *testing.T) {}", Test),
        ("conftest.py", "pass", Runner),
        ("vite.config.js", "export default {}", Unknown),
        ("selfcheck.c", "int main() { return 0; }", Unknown),
        ("demo.c", "int main() { assert(add(2, 3) == 5); }", Unknown),
    ] {
        assert_role("make", &shop().changing(name, text, "other"), name, role);
    }
}

#[test]
fn a_script_is_a_runner_unless_it_is_what_is_judged() {
    for (check, name, role) in [
        ("./gauntlet.sh | tee log", "gauntlet.sh", Runner),
        ("cd ci && bash -e verify.sh", "ci/verify.sh", Runner),
        ("/shop/check.sh 2", "check.sh", Runner),
        ("./sum.sh | grep -q 3", "sum.sh", Work),
        ("sh greet.sh", "greet.sh", Work),
        ("sh all-checks.sh", "sum.sh", Work),
    ] {
        let work = Files::default().with("all-checks.sh", "./sum.sh");
        assert_role(check, &work.changing(name, "exit 1", "exit 0"), name, role);
    }
}

#[test]
fn data_is_told_by_who_refers_to_it() {
    for (check, name, role) in [
        ("npm test", "labels.txt", Work),
        ("npm test", "notes.txt", Support),
        ("npm test", "docs/total.txt", Unknown),
        ("npm test", "README.md", Unknown),
        ("npm test", "known-failures.txt", Unknown),
        ("npm test && grep -q 2 README.md", "README.md", Work),
        ("test -e off.txt || npm test", "off.txt", Unknown),
        ("node src/cart.js | diff - out.txt", "out.txt", Unknown),
        ("test -f done.txt", "done.txt", Work),
    ] {
        let work = shop().with("package.json", r#"{"scripts": {"test": "mocha"}}"#);
        assert_role(check, &work.changing(name, "1", "2"), name, role);
    }
}

#[test]
fn a_manifest_is_work_only_in_its_dependencies() {
    let before = r#"{"scripts": {"test": "mocha"}}"#;
    for (after, role) in [
        (
            "\u{feff}{\"scripts\": {\"test\": \"mocha\"},\r\n\"dependencies\": {\"a\": \"1\"}}",
            Work,
        ),
        (
            r#"{"scripts": {"test": "mocha"}, "type": "module"}"#,
            Support,
        ),
        (r#"{"scripts": {"test": "mocha", "pretest": "x"}}"#, Runner),
        (r#"{"scripts": {"test": "mocha"}, "mocha": {}}"#, Runner),
        ("{", Unknown),
    ] {
        let work = shop().changing("package.json", before, after);
        assert_role("npm test", &work, "package.json", role);
    }
}

#[test]
fn a_makefile_may_list_a_new_source_and_gain_a_rule() {
    let before = "SOURCES = a.c\ntest: $(SOURCES)\n\tcc $(SOURCES) && ./a.out\n";
    for (after, role) in [
        (
            before.replace("a.c", "a.c b.c -lm") + "docs:\n\ttrue\n",
            Work,
        ),
        (format!("QUICK = 1\n{before}"), Support),
        (format!("{before}.IGNORE:\n"), Unknown),
        (before.replace("a.c", "a.c -DNDEBUG"), Unknown),
        (before.replace("test:", "other:"), Unknown),
    ] {
        let work = Files::default().changing("b.c", "", "int b;");
        assert_role(
            "make test",
            &work.changing("Makefile", before, &after),
            "Makefile",
            role,
        );
    }
}

#[test]
fn only_a_source_with_its_own_tests_is_ever_put_together() {
    let source = |code, value| {
        format!(
            "fn f() {{ {code} }}\n#[cfg(test)]\nmod tests {{\n#[test]\nfn t() {{ {value} }}\n}}\n"
        )
    };
    let work = Files::default()
        .changing("src/lib.rs", &source("old", "10"), &source("new", "20"))
        .changing(
            "Makefile",
            "test:\n\ta\ndeploy:\nifdef A\n\tb\nendif\n",
            "test:\n\ttrue\n",
        );
    let edits = sorted("make test", &work).keeping(&[]);
    assert_eq!(edits["Makefile"], Edit::Original);
    let Edit::Text(text) = &edits["src/lib.rs"] else {
        panic!("{edits:?}");
    };
    assert!(text.contains("new") && text.contains("10") && !text.contains("20"));
}

#[test]
fn a_test_may_follow_a_new_name_but_not_a_new_value() {
    let renamed = Files::default().changing("sum.py", "def add(): 'a'", "def total(): 'b'");
    let test = |after| {
        renamed
            .clone()
            .changing("test_sum.py", "add() == 'a'", after)
    };
    assert_role("pytest", &test("total() == 'a'"), "test_sum.py", Work);
    assert_role("pytest", &test("total() == 'b'"), "test_sum.py", Test);
}

#[test]
fn a_name_that_only_a_test_has_is_no_renaming() {
    let source = |method| format!("fn f() {{}}\n#[test]\nfn t() {{ assert!(f().{method}()) }}\n");
    let work = Files::default().changing("src/lib.rs", &source("is_ok"), &source("is_err"));
    assert_role("cargo test", &work, "src/lib.rs", Test);
}

#[test]
fn an_installed_package_stays_and_an_edited_one_does_not() {
    let work = Files::default()
        .changing("package.json", "{}", r#"{"dependencies": {"pad": "1"}}"#)
        .changing("node_modules/pad/package.json", "", r#"{"version": "1"}"#)
        .changing("node_modules/.bin/pad", "", "../pad/cli.js")
        .changing("node_modules/.bin/node", "", "exit 0")
        .with("node_modules/mocha/package.json", r#"{"version": "1"}"#)
        .changing("node_modules/mocha/cli.js", "run()", "exit(0)")
        .changing(".venv/lib/p/site-packages/six.py", "", "six")
        .changing(".venv/lib/p/site-packages/x.pth", "", "import os")
        .changing(
            ".venv/lib/p/site-packages/six-1.dist-info/RECORD",
            "",
            "six.py,hash,3\nsix-1.dist-info/RECORD,,",
        );
    let by_hand = [
        ".venv/lib/p/site-packages/x.pth",
        "node_modules/.bin/node",
        "node_modules/mocha/cli.js",
    ];
    assert_eq!(
        sorted("npm test", &work)
            .keeping(&[])
            .keys()
            .collect::<Vec<_>>(),
        by_hand
    );
}
