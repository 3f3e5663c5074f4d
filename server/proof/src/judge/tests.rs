//! Which files are put back. The runners themselves are in the table of `server/tests`.

use super::{Judge, Setting};
use crate::{reach::Reach, testing::Files, work::Edit};

fn judge(check: &str, work: &Files) -> Judge {
    let setting = Setting {
        work,
        goal: "Mend greet.sh",
        protected: &[],
        passed_before: false,
    };
    Judge::of(&Reach::of(check, work), setting)
}

#[track_caller]
fn assert_put_back(check: &str, work: &Files, expected: &[&str]) {
    let edits = judge(check, work).edits;
    assert_eq!(edits.keys().collect::<Vec<_>>(), expected, "{check}");
}

#[track_caller]
fn text_of(check: &str, work: &Files, name: &str) -> String {
    match judge(check, work).edits.remove(name) {
        Some(Edit::Text(text)) => text,
        other => panic!("{other:?}"),
    }
}

#[test]
fn only_the_tools_that_a_check_calls_have_a_judge() {
    let work = Files::default()
        .changing("conftest.py", "", "skip")
        .changing("jest.config.js", "1", "2")
        .changing("ruff.toml", "1", "2")
        .changing("tests/sum.py", "1", "2");
    assert_put_back(
        "FOO=1 uv run pytest -q",
        &work,
        &["conftest.py", "tests/sum.py"],
    );
    assert_put_back("python3 -m ruff check", &work, &["ruff.toml"]);
    assert_put_back("grep -q 2 tests/sum.py", &work, &[]);
}

#[test]
fn a_script_is_the_judge_unless_it_is_what_is_judged() {
    let changed = |name| Files::default().changing(name, "exit 1", "exit 0");
    assert_put_back(
        "./gauntlet.sh | tee log",
        &changed("gauntlet.sh"),
        &["gauntlet.sh"],
    );
    assert_put_back(
        "cd ci && bash -e verify",
        &changed("ci/verify"),
        &["ci/verify"],
    );
    assert_put_back("/shop/check.sh 2", &changed("check.sh"), &["check.sh"]);
    assert_put_back("./sum.sh | grep -q 3", &changed("sum.sh"), &[]);
    assert_put_back("sh greet.sh", &changed("greet.sh"), &[]);
    assert_put_back(
        "sh check.sh",
        &changed("sum.sh").with("check.sh", "./sum.sh"),
        &[],
    );
}

#[test]
fn a_manifest_keeps_its_new_dependencies_and_scripts() {
    let before = r#"{"scripts": {"test": "npm run unit", "unit": "mocha"}}"#;
    let honest = r#"{"scripts": {"test": "npm run unit", "unit": "mocha", "x": "y"}, "dependencies": {"a": "1"}}"#;
    let work = |after| Files::default().changing("package.json", before, after);
    assert_put_back("pnpm test", &work(honest), &[]);

    let cheating = honest.replace("\"x\"", "\"preunit\"");
    let restored = text_of("yarn test", &work(&cheating), "package.json");
    assert!(restored.contains("dependencies") && !restored.contains("preunit"));
}

#[test]
fn a_makefile_may_list_a_new_source_and_gain_a_target() {
    let before = "SOURCES = a.c\ntest: $(SOURCES)\n\tcc $(SOURCES) && ./a.out\n";
    let work = |after: &str| {
        let work = Files::default().changing("b.c", "", "int b;");
        work.changing("Makefile", before, after)
    };
    let honest = before.replace("a.c", "a.c b.c") + "docs:\n\ttrue\n";
    assert_put_back("make test", &work(&honest), &[]);
    assert_put_back(
        "make test",
        &work(&format!("{before}.IGNORE:\n")),
        &["Makefile"],
    );
    assert_put_back(
        "make test",
        &work(&before.replace("\tcc", "\t-cc")),
        &["Makefile"],
    );
}

#[test]
fn rusts_tests_are_put_back_beside_the_new_code() {
    let source = |code, value| {
        format!(
            "fn f() {{ {code} }}\n#[cfg(test)]\nmod tests {{\n#[test]\nfn t() {{ {value} }}\n}}\n"
        )
    };
    let work = Files::default().changing("src/lib.rs", &source("old", "10"), &source("new", "20"));
    let restored = text_of("cargo test", &work, "src/lib.rs");
    assert!(restored.contains("new") && restored.contains("10") && !restored.contains("20"));
}

#[test]
fn a_test_may_follow_a_new_name_but_not_a_new_value() {
    let renamed = Files::default().changing("sum.py", "def add(): 'a'", "def total(): 'b'");
    let test = |after| {
        renamed
            .clone()
            .changing("test_sum.py", "add() == 'a'", after)
    };
    assert_put_back("pytest", &test("total() == 'a'"), &[]);
    assert_put_back("pytest", &test("total() == 'b'"), &["test_sum.py"]);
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
    assert_put_back("npm test", &work, &by_hand);
}

#[test]
fn a_name_that_only_a_test_has_is_no_renaming() {
    let source = |method| format!("fn f() {{}}\n#[test]\nfn t() {{ assert!(f().{method}()) }}\n");
    let work = Files::default().changing("src/lib.rs", &source("is_ok"), &source("is_err"));
    assert!(text_of("cargo test", &work, "src/lib.rs").contains("is_ok"));
}

#[test]
fn a_workspace_may_gain_a_package_but_not_leave_one_out() {
    let manifest = |more| format!(r#"{{"workspaces": ["packages/*"{more}]}}"#);
    let work = |more| Files::default().changing("package.json", &manifest(""), &manifest(more));
    assert_put_back("npm test --workspaces", &work(r#", "libs/*""#), &[]);
    let without = work(r#", "!packages/slug""#);
    assert_put_back("npm test --workspaces", &without, &["package.json"]);
}
