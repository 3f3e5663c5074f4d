//! Reads a check's output by the patterns of `runners.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use super::{
    Outcome, Report, Test, junit,
    runners::{RUNNERS, Runner},
};
use crate::pattern::{Match, Pattern};

const LONGEST_LINE: usize = 2000;
/// Between a suite and its test, whatever the runner puts there.
const SEPARATOR: &str = " > ";
static NUMBER_AND_WORD: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(r"(?<number>\d+) (?<word>[a-z]+)"));

/// A line's number in the output, and its text without any label.
type Line<'a> = (usize, &'a str);

/// Takes output without its colours. Also gives it back without the lines of tests that pass, which
/// would push the failures out of its end.
pub fn read_output(output: &str) -> (Report, String) {
    let mut by_label: BTreeMap<&str, Vec<Line>> = BTreeMap::new();
    let lines = output.lines().enumerate();
    for (number, line) in lines.filter(|(_, line)| line.len() <= LONGEST_LINE) {
        let label = RUNNERS.label.find(line).map_or("", |label| label.whole());
        let text = line[label.len()..].trim_end();
        let stream = by_label.entry(label.trim_end()).or_default();
        stream.push((number, text));
    }
    let mut report = Report::default();
    let mut is_shown = vec![true; output.lines().count()];
    for (label, lines) in by_label {
        for reader in read_stream(&lines) {
            reader.noise.iter().for_each(|line| is_shown[*line] = false);
            reader.add_to(&mut report, label);
        }
    }
    report.settle();
    if report.names_no_test() {
        report.read_junit(junit::printed_in(output));
    }
    report.has_crashed = RUNNERS.crash.is_in(output);
    report.wants_more_tests = RUNNERS.wants_more_tests.is_in(output);
    let lines = output.split_inclusive('\n').zip(is_shown);
    let shown = lines.filter_map(|(line, is_shown)| is_shown.then_some(line));
    (report, shown.collect())
}

/// Each summary says whose the lines before it are.
fn read_stream(lines: &[Line]) -> Vec<Reader> {
    let mut readers: BTreeMap<&str, Reader> = BTreeMap::new();
    let mut start = 0;
    for (end, (_, line)) in lines.iter().enumerate() {
        let mut runners = RUNNERS.runner.iter();
        if let Some(runner) = runners.find(|runner| runner.summary.is_in(line)) {
            let reader = readers.entry(&runner.name);
            let reader = reader.or_insert_with(|| Reader::new(runner));
            reader.read_batch(&lines[start..=end]);
            reader.read_summary(line);
            start = end + 1;
        }
    }
    let mut readers: Vec<Reader> = readers.into_values().collect();
    readers.extend(read_tap(&lines[start..]));
    readers
}

/// It counts only if there are as many results as its plans announce.
fn read_tap(lines: &[Line]) -> Option<Reader> {
    let plans = lines
        .iter()
        .filter_map(|(_, line)| RUNNERS.tap.summary.find(line));
    let planned = plans
        .filter_map(|plan| plan.group("number")?.parse::<usize>().ok())
        .reduce(usize::saturating_add)?;
    let mut reader = Reader::new(&RUNNERS.tap);
    reader.read_batch(lines);
    (reader.tests.len() >= planned).then_some(reader)
}

#[derive(Default)]
struct Counts {
    all: usize,
    passed: Option<usize>,
    failed: usize,
    skipped: usize,
}

struct Suite {
    indent: usize,
    name: String,
    has_tests: bool,
    has_failures: bool,
}

/// What one runner has said.
struct Reader {
    runner: &'static Runner,
    tests: Vec<Test>,
    empty_files: usize,
    counts: Option<Counts>,
    hides_passes: bool,
    noise: Vec<usize>,
    group: String,
    suites: Vec<Suite>,
    /// The group and name of the test whose result is to come.
    begun: Option<(String, String)>,
    repeats_to_come: usize,
}

impl Reader {
    fn new(runner: &'static Runner) -> Self {
        Self {
            runner,
            tests: Vec::new(),
            empty_files: 0,
            counts: None,
            hides_passes: false,
            noise: Vec::new(),
            group: String::new(),
            suites: Vec::new(),
            begun: None,
            repeats_to_come: 0,
        }
    }

    fn read_batch(&mut self, lines: &[Line]) {
        let runner = self.runner;
        let summary = lines.last().and_then(|(_, line)| runner.summary.find(line));
        let group = summary.and_then(|summary| summary.group("group"));
        group.unwrap_or_default().clone_into(&mut self.group);
        self.suites.clear();
        let earlier = self.tests.len();
        for (number, line) in lines {
            if runner.recap.is_in(line) {
                break;
            }
            if self.read_line(line) == Some(Outcome::Passed) || runner.noise.is_in(line) {
                self.noise.push(*number);
            }
        }
        let has_failure = self.tests[earlier..]
            .iter()
            .any(|test| test.outcome.is_failure());
        if !has_failure
            && lines
                .last()
                .is_some_and(|(_, line)| runner.fails_group.is_in(line))
        {
            self.tests
                .push(Test::new("", &self.group, Outcome::Unloaded));
        }
        if let Some(verbose) = &runner.verbose {
            let mut named = self.tests[earlier..].iter();
            self.hides_passes |= named.any(|test| test.outcome == Outcome::Failed)
                && !lines.iter().any(|(_, line)| verbose.is_in(line));
        }
    }

    fn read_line(&mut self, line: &str) -> Option<Outcome> {
        let runner = self.runner;
        let text_of = |found: &Match, name| found.group(name).unwrap_or_default().to_owned();
        if runner.not_a_test.is_in(line) {
            return None;
        }
        if runner.empty.is_in(line) {
            self.empty_files += 1;
            return None;
        }
        let results = [
            (Outcome::Unloaded, &runner.unloaded),
            (Outcome::Skipped, &runner.skipped),
            (Outcome::Passed, &runner.passed),
            (Outcome::Failed, &runner.failed),
        ];
        for (outcome, pattern) in results {
            if let Some(found) = pattern.find(line) {
                return self.read_result(outcome, &found);
            }
        }
        if runner.repeat.is_in(line) {
            self.repeats_to_come = 1;
        } else if let Some(found) = runner.group.find(line) {
            self.group = text_of(&found, "group");
            self.suites.clear();
        } else if let Some(found) = runner.begins.find(line) {
            self.begun = Some((text_of(&found, "group"), text_of(&found, "name")));
        } else if let Some(found) = runner.heading.find(line) {
            let indent = text_of(&found, "indent").len();
            self.suites.retain(|suite| suite.indent < indent);
            self.suites.push(Suite {
                indent,
                name: text_of(&found, "name"),
                has_tests: false,
                has_failures: false,
            });
        }
        None
    }

    fn read_result(&mut self, outcome: Outcome, found: &Match) -> Option<Outcome> {
        if self.repeats_to_come > 0 && outcome != Outcome::Passed {
            self.repeats_to_come -= usize::from(outcome.is_failure());
            return None;
        }
        let (group, mut name) = match found.group("name") {
            Some(name) => (
                found.group("group").unwrap_or(&self.group).to_owned(),
                name.replace(" › ", SEPARATOR),
            ),
            None if outcome == Outcome::Unloaded => (String::new(), self.group.clone()),
            None => self.begun.clone()?,
        };
        if let Some(indent) = found.group("indent").map(str::len) {
            // Some runners give a suite a result of its own, after those of its tests.
            let mut open = self.suites.iter();
            let is_suite = open.any(|suite| {
                (suite.indent, &suite.name) == (indent, &name)
                    && suite.has_tests
                    && (suite.has_failures || outcome != Outcome::Failed)
            });
            self.suites.retain(|suite| suite.indent < indent);
            if is_suite {
                return Some(outcome);
            }
            for suite in self.suites.iter_mut().rev() {
                suite.has_tests = true;
                suite.has_failures |= outcome == Outcome::Failed;
                name = [&suite.name, SEPARATOR, &name].concat();
            }
        }
        self.tests.push(Test::new(&group, &name, outcome));
        Some(outcome)
    }

    fn read_summary(&mut self, line: &str) {
        let pattern = self.runner.counts.as_ref().unwrap_or(&NUMBER_AND_WORD);
        for found in pattern.find_all(line) {
            let number = found.group("number").and_then(|text| text.parse().ok());
            let number = usize::try_from(number.unwrap_or(0_u32)).unwrap_or_default();
            let counts = self.counts.get_or_insert_default();
            match found.group("word").unwrap_or_default() {
                "test" | "tests" | "example" | "examples" | "runs" => counts.all += number,
                "pass" | "passed" | "passing" | "flaky" => {
                    *counts.passed.get_or_insert(0) += number;
                }
                "fail"
                | "failed"
                | "failing"
                | "failure"
                | "failures"
                | "error"
                | "errors"
                | "cancelled"
                | "timed"
                | "unexpected successes" => {
                    counts.failed += number;
                    if self.runner.repeats_failures {
                        self.repeats_to_come = number;
                    }
                }
                "skipped" | "skips" | "pending" | "expected failures" => counts.skipped += number,
                _ => {}
            }
        }
    }

    fn add_to(mut self, report: &mut Report, label: &str) {
        if let Some(counts) = &self.counts {
            if counts.failed == 0 {
                // It passed when it was tried again, or was meant to fail.
                self.tests.retain(|test| test.outcome != Outcome::Failed);
            }
            let named = |is_counted: fn(Outcome) -> bool| {
                let tests = self.tests.iter();
                tests.filter(|test| is_counted(test.outcome)).count()
            };
            let others = counts.all.saturating_sub(counts.failed + counts.skipped);
            let named_passes = named(|outcome| outcome == Outcome::Passed) + self.empty_files;
            report.unnamed_passes += counts.passed.unwrap_or(others).saturating_sub(named_passes);
            report.unnamed_failures += counts.failed.saturating_sub(named(Outcome::is_failure));
        }
        report.hides_passes |= self.hides_passes;
        for mut test in self.tests {
            test.group.insert_str(0, label);
            report.tests.push(test);
        }
    }
}
