//! The steps that the test has taken, for its counts and for explaining a failure.

use std::{collections::BTreeMap, thread};

const STEPS_SHOWN: usize = 60;

pub struct Diary {
    seed: u64,
    steps: Vec<String>,
    counts: BTreeMap<String, usize>,
}

impl Diary {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            steps: Vec::new(),
            counts: BTreeMap::new(),
        }
    }

    /// Steps of one kind are counted together.
    pub fn note(&mut self, kind: &str, detail: &str) {
        self.steps.push(format!("{kind}: {detail}"));
        *self.counts.entry(kind.to_owned()).or_default() += 1;
    }

    pub fn count(&self, kind: &str) -> usize {
        self.counts.get(kind).copied().unwrap_or_default()
    }

    /// No two calls with a step between them give the same text, and none is the start of another.
    pub fn fresh_name(&self, prefix: &str) -> String {
        format!("{prefix}-{:07}", self.steps.len())
    }

    pub fn print_counts(&self) {
        println!("GOALPOST_FAULT_SEED={}", self.seed);
        for (kind, count) in &self.counts {
            println!("{count:>6}  {kind}");
        }
    }
}

impl Drop for Diary {
    fn drop(&mut self) {
        if !thread::panicking() {
            return;
        }
        eprintln!("--- The last steps with GOALPOST_FAULT_SEED={}", self.seed);
        let skipped = self.steps.len().saturating_sub(STEPS_SHOWN);
        for step in &self.steps[skipped..] {
            eprintln!("{step}");
        }
    }
}
