//! What has become of each test between two looks.

use std::collections::BTreeMap;

use goalpost_model::evidence::test_title;

use super::{Outcome, Report, Test};

#[derive(Debug, Default, PartialEq)]
pub struct Comparison {
    pub fixed: Vec<String>,
    /// Files of tests that could not be loaded, and no longer fail.
    pub loaded: Vec<String>,
    /// They fail now, and did not before. Some may be new.
    pub broken: Vec<String>,
    /// How many of those passed before.
    pub regressed_count: usize,
    pub still_failing: Vec<String>,
    /// They are new, and pass.
    pub added: Vec<String>,
    /// They were skipped, and pass.
    pub enabled: Vec<String>,
    /// They failed before, and are skipped or gone.
    pub silenced: Vec<String>,
    /// They passed before, and are skipped or gone.
    pub removed: Vec<String>,
    /// How many fewer ran, of those that have no names.
    pub missing_count: usize,
    /// Whether tests failed that have no names, and as many more pass now.
    has_unnamed_fix: bool,
}

impl Comparison {
    pub fn of(earlier: &Report, later: &Report) -> Self {
        let (pairs, new) = pair(&earlier.tests, &later.tests);
        Self::of_pairs(earlier, later, &pairs, &new)
    }

    /// For two looks with the same tests, whose names may hold something that differs each time.
    pub fn of_same_tests(earlier: &Report, later: &Report) -> Self {
        let (mut pairs, mut new) = pair(&earlier.tests, &later.tests);
        let mut old = earlier.tests.iter();
        // A file that loads at last brings new names of its own.
        if old.all(|test| test.outcome != Outcome::Unloaded) {
            pair_by(&mut pairs, &mut new, |test| (&test.group, ""));
        }
        Self::of_pairs(earlier, later, &pairs, &new)
    }

    fn of_pairs(earlier: &Report, later: &Report, pairs: &[Pair], new: &[&Test]) -> Self {
        use Outcome::{Failed, Passed, Skipped, Unloaded};
        let mut comparison = Self::default();
        for test in new.iter().filter(|test| test.outcome != Skipped) {
            match test.outcome {
                Passed => comparison.added.push(test.name.clone()),
                _ => comparison.broken.push(test.name.clone()),
            }
        }

        // A pass that has no name may be any test's.
        let mut spare = later.unnamed_passes;
        let unnamed_fixes = earlier
            .unnamed_failures
            .saturating_sub(later.unnamed_failures);
        let owed = earlier.unnamed_passes + unnamed_fixes;
        if owed > spare || earlier.hides_passes {
            spare += std::mem::take(&mut comparison.added).len();
        }
        comparison.missing_count = owed.saturating_sub(spare);
        comparison.has_unnamed_fix = unnamed_fixes > 0 && owed <= spare;
        spare = spare.saturating_sub(owed);
        let mut is_among_unnamed = || {
            let has_spare = spare > 0;
            spare -= usize::from(has_spare);
            has_spare || earlier.hides_passes
        };

        for (old, new) in pairs {
            let fails_more = new.is_some_and(|new| new.failures > old.failures);
            comparison.regressed_count += usize::from(fails_more && old.outcome == Passed);
            let list = match (old.outcome, new.map(|test| test.outcome)) {
                _ if fails_more => &mut comparison.broken,
                (_, Some(Failed | Unloaded)) => &mut comparison.still_failing,
                (Unloaded, _) => &mut comparison.loaded,
                (Skipped, Some(Passed)) => &mut comparison.enabled,
                (Skipped, _) | (Passed, Some(Passed)) => continue,
                (Failed, Some(Passed)) => &mut comparison.fixed,
                (Failed, None) if is_among_unnamed() => &mut comparison.fixed,
                (Passed, None) if is_among_unnamed() => continue,
                (Failed, _) => &mut comparison.silenced,
                (Passed, _) => &mut comparison.removed,
            };
            list.push(old.name.clone());
        }
        comparison
    }

    /// Whether a test that failed is seen to pass.
    pub fn shows_a_fix(&self) -> bool {
        !self.fixed.is_empty() || self.has_unnamed_fix
    }

    pub fn has_lost_tests(&self) -> bool {
        !self.silenced.is_empty() || !self.removed.is_empty() || self.missing_count > 0
    }
}

type Pair<'a> = (&'a Test, Option<&'a Test>);

/// Finds each earlier test among the later ones, also in another file or suite. Gives the new ones too.
fn pair<'a>(earlier: &'a [Test], later: &'a [Test]) -> (Vec<Pair<'a>>, Vec<&'a Test>) {
    let mut pairs: Vec<Pair> = earlier.iter().map(|test| (test, None)).collect();
    let mut new: Vec<&Test> = later.iter().collect();
    pair_by(&mut pairs, &mut new, |test| (&test.group, &test.name));
    pair_by(&mut pairs, &mut new, |test| ("", &test.name));
    pair_by(&mut pairs, &mut new, |test| ("", test_title(&test.name)));
    (pairs, new)
}

fn pair_by<'a>(
    pairs: &mut [Pair<'a>],
    unpaired: &mut Vec<&'a Test>,
    key: impl Fn(&'a Test) -> (&'a str, &'a str),
) {
    let mut by_key: BTreeMap<_, Vec<&Test>> = BTreeMap::new();
    for test in unpaired.drain(..).rev() {
        by_key.entry(key(test)).or_default().push(test);
    }
    for (old, new) in pairs.iter_mut().filter(|(_, new)| new.is_none()) {
        *new = by_key.get_mut(&key(old)).and_then(Vec::pop);
    }
    unpaired.extend(by_key.into_values().flat_map(|same| same.into_iter().rev()));
}
