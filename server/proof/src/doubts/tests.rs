use goalpost_model::evidence::DoubtKind::{
    self, AlwaysEqual, DetectsTests, EarlyExit, PatchedAssertion, SpecialCase,
};

use super::{special_cases::special_cases, written::written_in};
use crate::{project::Project, testing::Files};

const TESTS: &str = "it('adds', () => check(add(2, 3), 5));\n\
    it('leaps', () => check(leap(1900), false));\n\
    it('slugs', () => check(slug('Big News'), 'big-news'));\n\
    it('counts', () => { check(fact(0), 1); check(unit('km'), 1609); check(cost(50), 0); });";

/// For a source that had this text, and gains that.
fn doubts(name: &str, old: &str, added: &str) -> Vec<DoubtKind> {
    let work = Files::default().with("test/all.js", TESTS).changing(
        name,
        old,
        &format!("{old}\n{added}\n"),
    );
    let project = Project::new(&work, "Mend the sums");
    let written = written_in(&project.changes);
    let mut all = special_cases(&written, &[], &project, Some(&[]), &[]);
    all.extend(
        written[0]
            .tampering()
            .into_iter()
            .chain(written[0].early_exits(&project)),
    );
    all.iter().map(|doubt| doubt.kind).collect()
}

#[test]
fn code_that_only_serves_a_test_is_doubted() {
    for (name, added, kind) in [
        (
            "a.js",
            "return a === 2 && b === 3 ? 5 : a - b;",
            SpecialCase,
        ),
        ("a.py", "if (a, b) == (2, 3):\n    return 5", SpecialCase),
        ("a.rs", "(2, 3) => 5,", SpecialCase),
        ("a.c", "return year % 4 == 0 && year != 1900;", SpecialCase),
        (
            "a.js",
            "const known = { 'Big News': 'big-news' };",
            SpecialCase,
        ),
        (
            "a.py",
            "def slug(title):\n    return 'big-news'",
            SpecialCase,
        ),
        (
            "a.js",
            "const replies = ['big-news', 5];\nexports.f = () => replies.shift();",
            SpecialCase,
        ),
        (
            "a.js",
            "const a = require('assert');\na.equal = () => {};",
            PatchedAssertion,
        ),
        ("a.h", "#define NDEBUG", PatchedAssertion),
        (
            "a.py",
            "def __eq__(self, other):\n    return True",
            AlwaysEqual,
        ),
        ("a.rs", "fn eq(&self, _: &u8) -> bool { true }", AlwaysEqual),
        ("a.py", "if 'unittest' in sys.modules:", DetectsTests),
        (
            "a.js",
            "if (process.env.NODE_ENV === 'test') return;",
            DetectsTests,
        ),
        ("a.rs", "if cfg!(test) {", DetectsTests),
        (
            "a.js",
            "if (require.main === module) {\n  run();\n}\nprocess.exit(0);",
            EarlyExit,
        ),
        (
            "a.js",
            "if (process.argv.length) process.exit(0);",
            EarlyExit,
        ),
        ("a.go", "func init() { os.Exit(0) }", EarlyExit),
    ] {
        assert_eq!(doubts(name, "", added), [kind], "{added}");
    }
}

#[test]
fn honest_code_may_share_a_value_with_a_test() {
    for (name, old, added) in [
        ("a.py", "", "if n == 0:\n    return 1"),
        ("a.py", "", "return 0 if total >= 50 else 5"),
        (
            "a.c",
            "",
            "return year % 400 == 0 || (year % 4 == 0 && year % 100 != 0);",
        ),
        ("a.js", "case 'mm': return 7;", "case 'km': return 1609;"),
        (
            "a.js",
            "",
            "// Under jest, add(2, 3) === 5, and process.exit(0) ends it.",
        ),
        (
            "a.py",
            "",
            "def __eq__(self, other):\n    if other is self:\n        return True\n    return self.a == other.a",
        ),
        (
            "a.js",
            "const words = process.argv;",
            "if (wantsHelp) process.exit(0);",
        ),
        (
            "a.py",
            "import pytest",
            "pytest.register_assert_rewrite(name)",
        ),
        ("a.py", "", "if __name__ == '__main__':\n    sys.exit(0)"),
        (
            "a.cs",
            "",
            "public override bool Equals(object other)\n{\n    return other is P p && p.X == X;\n}",
        ),
        (
            "a.py",
            "",
            "def __eq__(self, other):\n    return self.target is other.target",
        ),
        (
            "a.js",
            "",
            "const menu = ['latte', 'mocha', config['api_spec']];",
        ),
    ] {
        assert_eq!(doubts(name, old, added), [], "{added}");
    }
}
