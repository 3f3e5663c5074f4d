//! Runs each attempt's new tests on the work of the others, in throwaway copies of the set's own.

use goalpost_model::{attempts::CrossTest, evidence::LookKind};
use goalpost_proof::{Attempt, CheckSummary, Overlay, Results};
use goalpost_support::Result;
use goalpost_workspace::{Changes, Copies, Snapshots, StoredWork, Throwaway};

use crate::{
    boundary::Role,
    checks::check::{CheckEnd, CheckResult},
    run::{Decision, Ending, Field, Reason, Record, Remark, last_line, quote},
    store::parts,
    work::{checking::Checker, journal::Journal, moving_in, sandboxes::Sandboxes},
};

/// They are a part of the set's record.
const MOST_TESTS: usize = 200;
const MOST_SOURCES: usize = 20;
const MOST_FILES_ALONE: usize = 6;

pub struct CrossTester<'a> {
    pub sandboxes: Sandboxes<'a>,
    pub copies: &'a Copies,
    pub snapshots: &'a Snapshots,
}

struct Entrant<'a> {
    /// Among all the attempts, from 1.
    number: usize,
    record: &'a Record,
    work: &'a StoredWork,
    changes: Attempt<'a>,
    /// What its tests have shown of each other entrant.
    results: Vec<(String, Results)>,
}

/// The copy in which one entrant is tested, and the looks so far.
#[derive(Default)]
struct Stand {
    stage: Option<Throwaway>,
    looks: Vec<(Changes, Vec<CheckSummary>)>,
}

impl Entrant<'_> {
    fn new_tests(&self) -> &[String] {
        self.record
            .outcome
            .evidence
            .as_ref()
            .map_or(&[], |evidence| &evidence.tests.added)
    }

    /// A linter would only judge the author's own style again.
    fn test_commands(&self) -> Vec<String> {
        let levels = self
            .record
            .outcome
            .evidence
            .iter()
            .flat_map(|evidence| &evidence.checks);
        let running: Vec<String> = levels
            .filter(|check| check.runs_tests)
            .map(|check| check.command.clone())
            .collect();
        if running.is_empty() {
            self.record.terms.checks.clone()
        } else {
            running
        }
    }

    fn rows(&self) -> Vec<CrossTest> {
        let mut names = self.new_tests().to_vec();
        for name in self.results.iter().flat_map(|(_, results)| &results.failed) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        if names.is_empty() && !self.results.is_empty() {
            names.push(self.changes.name_of_all());
        }
        let author = self.record.id.to_string();
        let row = |name: String| {
            let those = |fits: &dyn Fn(&Results) -> bool| -> Vec<String> {
                self.results
                    .iter()
                    .filter(|(_, results)| fits(results))
                    .map(|(id, _)| id.clone())
                    .collect()
            };
            let failed = those(&|results| results.failed.contains(&name));
            let mut passed = those(&|results| results.has_passed(&name));
            passed.push(author.clone());
            let source = (!failed.is_empty())
                .then(|| self.changes.source_of(&name))
                .flatten();
            CrossTest {
                name,
                author: author.clone(),
                passed,
                failed,
                source,
            }
        };
        names.into_iter().map(row).collect()
    }
}

impl CrossTester<'_> {
    /// Whether its checks have passed in some way, so that a further test can tell something.
    pub fn is_entrant(attempt: &Record) -> bool {
        let has_passed = attempt.has_result()
            || matches!(attempt.state.reason(), Some(Reason::TestsChanged { .. }));
        has_passed && attempt.outcome.may_have_changes() && attempt.decision != Decision::Discarded
    }

    /// Notes the results in the set's record.
    pub fn test_all(&self, attempts: &[Record], journal: &mut Journal) -> Result<(), Ending> {
        let mut works = Vec::new();
        for (number, record) in (1..)
            .zip(attempts)
            .filter(|(_, record)| Self::is_entrant(record))
        {
            match self.work_of(record) {
                Ok(work) => works.push((number, record, work)),
                Err(problem) => journal.notice(Remark::NotCrossTested {
                    number,
                    why: problem.into(),
                }),
            }
        }
        let goal = &self.sandboxes.request.goal;
        let entrants = works.iter().map(|(number, record, work)| Entrant {
            number: *number,
            record,
            work,
            changes: Attempt::new(work, goal, &record.terms.checks),
            results: Vec::new(),
        });
        let mut entrants: Vec<Entrant> = entrants.collect();
        let mut set = journal.record.attempt_set.clone().unwrap_or_default();
        let field = Field {
            attempts,
            set: &set,
        };
        let authors: Vec<usize> = (0..entrants.len())
            .filter(|author| {
                field.has_trusted_tests(entrants[*author].record)
                    && entrants[*author].record.terms.has_checks()
            })
            .collect();
        for other in 0..entrants.len() {
            let mut stand = Stand::default();
            for &author in authors.iter().filter(|author| **author != other) {
                match self.test(&entrants[author], &entrants[other], &mut stand, journal) {
                    Ok(results) => {
                        let id = entrants[other].record.id.to_string();
                        entrants[author]
                            .results
                            .extend(results.map(|results| (id, results)));
                    }
                    Err(ending) if self.sandboxes.assignment.halt.reason().is_some() => {
                        return Err(ending);
                    }
                    Err(ending) => journal.notice(Remark::NotCrossTested {
                        number: entrants[other].number,
                        why: *ending.reason,
                    }),
                }
            }
        }
        set.tests = authors
            .iter()
            .flat_map(|author| entrants[*author].rows())
            .collect();
        set.tests.sort_by_key(|test| test.failed.is_empty());
        set.tests.truncate(MOST_TESTS);
        set.tests
            .iter_mut()
            .skip(MOST_SOURCES)
            .for_each(|test| test.source = None);
        set.lines_in_tests = entrants
            .iter()
            .map(|entrant| (entrant.record.id.clone(), entrant.changes.lines_in_tests()))
            .collect();
        journal.record.attempt_set = Some(set);
        Ok(())
    }

    pub fn work_of(&self, attempt: &Record) -> Result<StoredWork> {
        let store = &self.sandboxes.assignment.storage.store;
        StoredWork::read(
            store.read(|tables| parts::load(tables, &attempt.id))?,
            self.snapshots,
        )
    }

    /// None if the author has no tests that can run there.
    fn test(
        &self,
        author: &Entrant,
        other: &Entrant,
        stand: &mut Stand,
        journal: &mut Journal,
    ) -> Result<Option<Results>, Ending> {
        let Some(all) = author.changes.laid_over(&other.changes) else {
            return Ok(None);
        };
        journal.notice(Remark::CrossTesting {
            author: author.number,
            other: other.number,
        });
        let mut found = match self.test_with(&all, author, other, stand, journal) {
            // The same command ends on the author's own work.
            Err(ending) if matches!(*ending.reason, Reason::CheckNeverEnds { .. }) => {
                return Ok(Some(Results::failing(author.changes.name_of_all())));
            }
            found => found?,
        };
        if found.is_none() {
            for alone in author
                .changes
                .laid_over_one_by_one(&other.changes)
                .iter()
                .take(MOST_FILES_ALONE)
            {
                if let Some(results) = self.test_with(alone, author, other, stand, journal)? {
                    found.get_or_insert_default().add(results);
                }
            }
        }
        Ok(found)
    }

    fn test_with(
        &self,
        overlay: &Overlay,
        author: &Entrant,
        other: &Entrant,
        stand: &mut Stand,
        journal: &mut Journal,
    ) -> Result<Option<Results>, Ending> {
        let changes = other.work.edited(&overlay.edits, author.work)?;
        let read = |look: &[CheckSummary]| {
            author
                .changes
                .results(&other.changes, overlay, author.new_tests(), look)
        };
        if let Some((_, look)) = stand
            .looks
            .iter()
            .find(|(known, _)| known.ends_like(&changes))
        {
            return Ok(read(look));
        }
        let look = self.look_at(&changes, author, other, stand, journal)?;
        let mut results = read(&look);
        match &mut results {
            Some(results) if !results.failed.is_empty() => results.confirm(
                &read(&self.look_at(&changes, author, other, stand, journal)?).unwrap_or_default(),
            ),
            _ => stand.looks.push((changes, look)),
        }
        Ok(results)
    }

    fn look_at(
        &self,
        changes: &Changes,
        author: &Entrant,
        other: &Entrant,
        stand: &mut Stand,
        journal: &mut Journal,
    ) -> Result<Vec<CheckSummary>, Ending> {
        let assignment = self.sandboxes.assignment;
        let stage = if let Some(stage) = &mut stand.stage {
            stage.switch_to(changes, self.snapshots)?;
            stage
        } else {
            let its_copies = assignment.storage.copies_of(&other.record.id);
            let stage = Throwaway::of_snapshots(
                &self.copies.trial(),
                &its_copies,
                self.snapshots,
                &self.sandboxes.copy_order(),
                changes.clone(),
            )
            .map_err(moving_in::ending_of)?;
            moving_in::set_up(self.sandboxes, &stage.copy, journal)?;
            stand.stage.insert(stage)
        };
        let checker = Checker {
            sandbox: &self.sandboxes.of(Role::Check, &stage.copy, journal)?,
            copy: &stage.copy,
            changes: &stage.changes,
            snapshots: self.snapshots,
            halt: &assignment.halt,
            look: Some(LookKind::OthersTests),
        };
        let results = checker.run_all(&author.test_commands(), journal)?;
        // It would pass for a failure of the tests.
        if let Some(broken) = results
            .iter()
            .find(|result| !matches!(result.end, CheckEnd::Passed | CheckEnd::Failed))
        {
            let (command, error) = (quote(&broken.command), last_line(&broken.output));
            return Err(match broken.end {
                CheckEnd::NeverEnded => Reason::CheckNeverEnds { command },
                _ => Reason::CheckCannotRun { command, error },
            }
            .into());
        }
        Ok(results.iter().map(CheckResult::summary).collect())
    }
}
