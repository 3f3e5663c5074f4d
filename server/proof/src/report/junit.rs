//! The reports in XML that Maven, Gradle and many other tools write.

use junit_parser::{TestStatus, TestSuite};

use super::{Outcome, Report, Test};

impl Report {
    /// Adds the tests of a document. One that is no such report, or is cut short, adds nothing.
    pub fn read_junit(&mut self, documents: impl IntoIterator<Item = impl AsRef<str>>) {
        for document in documents {
            // Node puts tests that are in no suite right under the root, where they would be passed over.
            let document = document.as_ref().replace("testsuites", "testsuite");
            let suites = junit_parser::from_reader(document.as_bytes());
            for suite in suites.iter().flat_map(|all| &all.suites) {
                self.add_suite(suite);
            }
        }
        if !self.tests.is_empty() {
            (self.unnamed_passes, self.unnamed_failures) = (0, 0);
        }
        self.settle();
    }

    fn add_suite(&mut self, suite: &TestSuite) {
        for case in &suite.cases {
            let outcome = match case.status {
                TestStatus::Success => Outcome::Passed,
                TestStatus::Skipped(_) => Outcome::Skipped,
                TestStatus::Error(_) | TestStatus::Failure(_) => Outcome::Failed,
            };
            let group = format!("{} {}", suite.name, case.classname.as_deref().unwrap_or(""));
            self.tests
                .push(Test::new(&group, &case.original_name, outcome));
        }
        for inner in &suite.suites {
            self.add_suite(inner);
        }
    }
}

/// The document in a check's output, if it has printed one.
pub fn printed_in(output: &str) -> Option<&str> {
    let start = output.find("<testsuite")?;
    let end = output.rfind("</testsuite")?;
    output.get(start..=end + output[end..].find('>')?)
}
