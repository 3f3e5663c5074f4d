//! One attempt's new tests on the work of another.

use std::{collections::BTreeSet, ops::Range, rc::Rc, sync::LazyLock};

use goalpost_model::attempts::TestSource;

use crate::{
    change::{Change, lines_beyond},
    command::Check,
    conventions::CONVENTIONS,
    names::{ending, mentions},
    pattern::Pattern,
    project::Project,
    roles::{Role, Sorted, rust_items::split_rust},
    test_code::{tests_in, titles_in},
    verdict::CheckSummary,
    work::{Edit, Edits, Work},
};

const MOST_SOURCE_LINES: usize = 40;

/// A variable counts only outside any function.
static DEFINITION: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(concat!(
        r"(?:\b(?:def|function|fn|func|class|struct|enum|type|trait|interface|module) (?:self\.|\([^)]*\) )?",
        r"|^(?:export |pub )?(?:const|let|var|static) |exports\.|\b(?:self|this)\.)(?<name>[A-Za-z_]\w*)",
        r"|^(?<variable>[A-Za-z_]\w*) *(?::[^=]+)?=[^=]|^\s*(?:static |async |get )?(?<method>[A-Za-z_]\w*)\([^)]*\) *\{",
    ))
});

/// An attempt's changes, as its checks see them.
pub struct Attempt<'a> {
    project: Project<'a>,
    sorted: Sorted,
}

/// Some of an author's tests, laid over the work of another attempt.
#[derive(Clone, PartialEq)]
pub struct Overlay {
    /// They are made to the other's files.
    pub edits: Edits,
    /// The files whose tests it brings.
    files: Vec<String>,
}

/// What some looks with an author's tests have shown of another attempt.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    passed: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// Whether all of them ran and passed, with a runner that does not name those that pass.
    is_unnamed_pass: bool,
}

impl Results {
    pub fn failing(test: String) -> Self {
        Self {
            failed: [test].into(),
            ..Self::default()
        }
    }

    pub fn has_passed(&self, test: &str) -> bool {
        !self.failed.contains(test) && (self.is_unnamed_pass || self.passed.contains(test))
    }

    /// For the look with another of the author's files.
    pub fn add(&mut self, more: Self) {
        self.passed.extend(more.passed);
        self.failed.extend(more.failed);
    }

    /// A test that fails in only one of two looks is flaky, and shows nothing.
    pub fn confirm(&mut self, repeated: &Self) {
        self.failed.retain(|test| repeated.failed.contains(test));
    }
}

impl<'a> Attempt<'a> {
    pub fn new(work: &'a dyn Work, goal: &'a str, checks: &[String]) -> Self {
        let project = Project::new(work, goal);
        let check = Check::read(&checks.join(" && "), &project);
        let sorted = Sorted::of(&project, &check, &[], false);
        Self { project, sorted }
    }

    /// The lines that it has added to tests, or taken from them.
    pub fn lines_in_tests(&self) -> usize {
        let count = |text: &str, other: &str| {
            lines_beyond(text, other).len() + blank_lines(text).saturating_sub(blank_lines(other))
        };
        let tests = self.sorted.tests.iter();
        tests
            .map(|test| {
                count(test.new_text(), test.old_text()) + count(test.old_text(), test.new_text())
            })
            .sum()
    }

    fn new_tests(&self) -> impl Iterator<Item = &Rc<Change>> {
        let tests = self.sorted.tests.iter();
        tests.filter(|test| !test.added_code().is_empty())
    }

    /// What stands for all its tests, where a runner names none.
    pub fn name_of_all(&self) -> String {
        let names: Vec<&str> = self.new_tests().map(|test| test.name.as_str()).collect();
        names.join(", ")
    }

    /// None if it has written no test that the other has a place for.
    pub fn laid_over(&self, other: &Self) -> Option<Overlay> {
        self.overlay(other, |_| true)
    }

    /// One for each file of tests, if there are several. A file that cannot load stops some runners.
    pub fn laid_over_one_by_one(&self, other: &Self) -> Vec<Overlay> {
        let defines_tests = |test: &Change| tests_in(test.new_code()).len() > 1;
        let files: Vec<_> = self
            .new_tests()
            .filter(|test| defines_tests(test))
            .collect();
        let alone = |file: &&Rc<Change>| {
            self.overlay(other, |test| test.name == file.name || !defines_tests(test))
        };
        files
            .iter()
            .filter(|_| files.len() > 1)
            .filter_map(alone)
            .collect()
    }

    fn overlay(&self, other: &Self, is_wanted: impl Fn(&Change) -> bool) -> Option<Overlay> {
        // The other's own tests may need helpers that this one's replace.
        let mut edits = other.sorted.keeping(&[Role::Support, Role::Unknown]);
        let mut files = Vec::new();
        // An empty file may be a test's input.
        for test in self
            .sorted
            .tests
            .iter()
            .filter(|test| test.after.is_some() && is_wanted(test))
        {
            let is_embedded = self
                .sorted
                .work
                .iter()
                .any(|source| source.name == test.name);
            let text = match other.project.work.after(&test.name) {
                Some(source) if is_embedded && ending(&test.name) == "rs" => {
                    format!("{}\n{}", split_rust(&source).0, test.new_text())
                }
                _ if is_embedded => continue,
                // As it was written, with its line ends.
                _ => self.project.work.after(&test.name)?,
            };
            edits.insert(test.name.clone(), Edit::Text(text));
            files.extend((!test.added_code().is_empty()).then(|| test.name.clone()));
        }
        (!files.is_empty()).then_some(Overlay { edits, files })
    }

    /// Reads one look with its tests on the `other`. `known` are the names of its new tests.
    /// None if they could not be loaded.
    pub fn results(
        &self,
        other: &Self,
        overlay: &Overlay,
        known: &[String],
        look: &[CheckSummary],
    ) -> Option<Results> {
        let own_names = self.names_unknown_to(other);
        let uses_own_name = |code: &str| own_names.iter().any(|name| mentions(code, name));
        let any_uses_own_name = || {
            self.new_tests()
                .flat_map(|test| test.added_code())
                .any(|(_, line)| uses_own_name(line))
        };
        let has_passed = look.iter().all(|check| check.passed);
        let mut results = Results::default();
        for check in look {
            results
                .passed
                .extend(check.report.passing().map(str::to_owned));
            for name in check.report.failing_tests() {
                let (file, lines) = self.test_named(name).unzip();
                let is_its_own = file.is_some_and(|file| overlay.files.contains(&file.name))
                    || known.iter().any(|one| one == name);
                let needs_own_name = || {
                    lines.map_or_else(any_uses_own_name, |lines| {
                        uses_own_name(&lines.join("\n"))
                            || file.is_some_and(|file| uses_own_name(&set_up_code(file)))
                    })
                };
                if is_its_own && !needs_own_name() {
                    results.failed.insert(name.to_owned());
                }
            }
        }
        let names_tests = look.iter().any(|check| !check.report.names_no_test());
        results.is_unnamed_pass = has_passed && (results.passed.is_empty() || known.is_empty());
        if has_passed || (names_tests && look.iter().all(|check| !check.report.has_unloaded())) {
            return Some(results);
        }
        // Only the exit code tells, and a build that fails has one too.
        if known.is_empty() && !names_tests && !any_uses_own_name() {
            results.failed.insert(self.name_of_all());
        }
        (!results.failed.is_empty()).then_some(results)
    }

    /// What its work defines, and neither the goal, the old code nor the other's work speaks of.
    fn names_unknown_to(&self, other: &Self) -> BTreeSet<&str> {
        let is_known = |name: &str| {
            let mut texts = self
                .sorted
                .work
                .iter()
                .map(|source| source.old_code())
                .chain(other.sorted.work.iter().map(|source| source.new_code()));
            mentions(self.project.goal, name)
                || texts.any(|text| mentions(text, name))
                || self
                    .project
                    .old_tests()
                    .iter()
                    .any(|(_, code)| mentions(code, name))
        };
        let definitions = self
            .sorted
            .work
            .iter()
            .flat_map(|source| DEFINITION.find_all(source.new_code()));
        let names: BTreeSet<&str> = definitions
            .filter_map(|found| {
                ["name", "variable", "method"]
                    .into_iter()
                    .find_map(|group| found.group(group))
            })
            .collect();
        let is_keyword =
            |name: &str| ["if", "for", "while", "switch", "catch", "with"].contains(&name);
        names
            .into_iter()
            .filter(|name| !is_keyword(name) && !is_known(name))
            .collect()
    }

    /// The lines of one that it has added or changed.
    fn test_named(&self, name: &str) -> Option<(&Change, Vec<&str>)> {
        let find = |lines_of: fn(&Change, &str) -> Option<Range<usize>>| {
            titles_in(name).find_map(|title| {
                self.new_tests().find_map(|file| {
                    let numbers = lines_of(file, title)?;
                    let is_touched = file
                        .added_code()
                        .iter()
                        .any(|(number, _)| numbers.contains(number));
                    let lines = file
                        .new_text()
                        .lines()
                        .skip(numbers.start - 1)
                        .take(numbers.len());
                    is_touched.then(|| (&**file, lines.collect()))
                })
            })
        };
        find(lines_of_test).or_else(|| find(lines_that_name))
    }

    /// Of a test that cannot be found, all the lines that were added.
    pub fn source_of(&self, name: &str) -> Option<TestSource> {
        let (file, lines) = self.test_named(name).or_else(|| {
            let file = self.new_tests().next()?;
            Some((
                &**file,
                file.added_code()
                    .into_iter()
                    .map(|(_, line)| line)
                    .collect(),
            ))
        })?;
        let shown: Vec<String> = lines
            .iter()
            .take(MOST_SOURCE_LINES)
            .map(|line| format!("{line:.300}"))
            .collect();
        Some(TestSource {
            file: file.name.clone(),
            code: shown.join("\n").trim_end().to_owned(),
        })
    }
}

/// The new lines before a file's first test, which any of its tests may need.
fn set_up_code(file: &Change) -> String {
    let first_test = tests_in(file.new_code())
        .get(1)
        .map_or(0, |test| test.first_line);
    let mut lines = file.added_code();
    lines.retain(|(number, line)| *number < first_test && !CONVENTIONS.lines.import.is_in(line));
    lines
        .into_iter()
        .map(|(_, line)| line)
        .collect::<Vec<_>>()
        .join("\n")
}

fn lines_of_test(file: &Change, title: &str) -> Option<Range<usize>> {
    let test = tests_in(file.new_code())
        .into_iter()
        .find(|test| test.title == title)?;
    Some(test.first_line..test.first_line + test.lines.len())
}

/// For a row of a table, or a runner of the project's own: the new line with the title, and what is indented below it.
fn lines_that_name(file: &Change, title: &str) -> Option<Range<usize>> {
    let names_it = |line: &str| mentions(line, title) || mentions(line, &format!("test_{title}"));
    let (first, _) = file
        .added_code()
        .into_iter()
        .find(|(_, line)| names_it(line))?;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = file.new_code().lines().skip(first - 1);
    let own = indent(lines.next()?);
    Some(
        first
            ..first
                + 1
                + lines
                    .take_while(|line| {
                        indent(line) > own || line.trim_start().starts_with(['}', ')'])
                    })
                    .count(),
    )
}

fn blank_lines(text: &str) -> usize {
    text.lines().filter(|line| line.trim().is_empty()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{read_output, testing::Files};

    const OLD_TESTS: &str = "import slug\n\ndef test_plain():\n    assert slug.slug('a') == 'a'\n";
    const NEW_TESTS: &str = "\ndef test_spaces():\n    assert slug.slug(' a ') == 'a'\n\ndef test_trim():\n    assert slug._trim(' a') == 'a'\n";

    fn with_code(code: &str) -> Files {
        Files::default().changing("slug.py", "def slug(text):\n    pass\n", code)
    }

    fn careful() -> Files {
        with_code(
            "def _trim(text):\n    return text.strip()\ndef slug(text):\n    return _trim(text)\n",
        )
        .changing(
            "test_slug.py",
            OLD_TESTS,
            &format!("{OLD_TESTS}{NEW_TESTS}"),
        )
    }

    fn attempt<'a>(files: &'a Files, goal: &'a str) -> Attempt<'a> {
        Attempt::new(files, goal, &["pytest".to_owned()])
    }

    fn failed(goal: &str, known: &[&str], output: &str) -> Option<Vec<String>> {
        let (careful, hasty) = (
            careful(),
            with_code("def slug(text):\n    return text\n").with("test_slug.py", OLD_TESTS),
        );
        let (author, other) = (attempt(&careful, goal), attempt(&hasty, goal));
        let look = CheckSummary {
            passed: false,
            report: read_output(output).0,
        };
        let known: Vec<String> = known.iter().map(|name| (*name).to_owned()).collect();
        let results = author.results(&other, &author.laid_over(&other).unwrap(), &known, &[look]);
        results.map(|results| results.failed.into_iter().collect())
    }

    #[test]
    fn a_test_of_the_authors_own_helper_counts_against_nobody() {
        let output = "TAP version 13\nnot ok 1 - test_plain\nnot ok 2 - test_spaces\nnot ok 3 - test_trim\n1..3\n";
        assert_eq!(failed("Add slugs", &[], output).unwrap(), ["test_spaces"]);
        assert_eq!(
            failed("Add slugs, and _trim", &[], output).unwrap(),
            ["test_spaces", "test_trim"]
        );
    }

    #[test]
    fn nor_does_one_whose_set_up_needs_that_helper_and_empty_inputs_come_along() {
        let tests = "import slug\n\ndef setup_function():\n    slug._trim('')\n\ndef test_spaces():\n    assert slug.slug(' ') == ''\n";
        let careful = with_code("def _trim(text):\n    pass\n")
            .changing("test_more.py", "", tests)
            .changing("tests/blank.txt", "", "\n");
        let hasty = with_code("def slug(text):\n    return text\n");
        let (author, other) = (attempt(&careful, ""), attempt(&hasty, ""));
        let overlay = author.laid_over(&other).unwrap();
        let look = CheckSummary {
            passed: false,
            report: read_output("TAP version 13\nnot ok 1 - test_spaces\n1..1\n").0,
        };
        assert!(
            author
                .results(&other, &overlay, &[], &[look])
                .unwrap()
                .failed
                .is_empty()
        );
        assert!(overlay.edits.contains_key("tests/blank.txt"));
    }

    #[test]
    fn a_failure_without_names_counts_only_if_nothing_else_explains_it() {
        assert_eq!(failed("Add slugs", &[], "error\n"), None);
        assert_eq!(failed("Add _trim", &["test_spaces"], "error\n"), None);
        assert_eq!(
            failed("Add _trim", &[], "error\n").unwrap(),
            ["test_slug.py"]
        );
    }

    #[test]
    fn the_others_own_tests_make_way_and_tests_are_no_part_of_the_size() {
        let (careful, hasty) = (
            careful(),
            with_code("def slug(text):\n    return text\n").changing(
                "test_mine.py",
                "",
                "def test_mine():\n    assert 1\n",
            ),
        );
        let (author, other) = (attempt(&careful, ""), attempt(&hasty, ""));
        let edits = author.laid_over(&other).unwrap().edits;
        assert_eq!(edits["test_mine.py"], Edit::Original);
        assert_eq!(
            edits["test_slug.py"],
            Edit::Text(format!("{OLD_TESTS}{NEW_TESTS}"))
        );
        assert_eq!(author.lines_in_tests(), 6);
        assert_eq!(
            author.source_of("test_slug.py::test_spaces").unwrap().code,
            "def test_spaces():\n    assert slug.slug(' a ') == 'a'"
        );
    }

    #[test]
    fn tests_within_a_rust_source_go_beside_the_others_code() {
        let tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn sums() { assert_eq!(super::sum(), 3); }\n}\n";
        let source = |body: &str, tests: &str| {
            Files::default().changing(
                "src/lib.rs",
                "fn sum() -> u8 { 0 }\n",
                &format!("fn sum() -> u8 {{ {body} }}\n{tests}"),
            )
        };
        let (first, second) = (source("1 + 2", tests), source("4", ""));
        let (author, other) = (attempt(&first, ""), attempt(&second, ""));
        let Edit::Text(text) = &author.laid_over(&other).unwrap().edits["src/lib.rs"] else {
            panic!()
        };
        assert!(
            text.contains("{ 4 }") && text.contains("fn sums()") && !text.contains("1 + 2"),
            "{text}"
        );
        assert!(other.laid_over(&author).is_none());
    }
}
