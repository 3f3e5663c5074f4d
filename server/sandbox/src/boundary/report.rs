//! What a supervisor tells Goalpost. The reports are lines of JSON in a file that only it can write.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Write},
    path::Path,
    sync::Mutex,
};

use goalpost_model::{Phrase, phrase};
use goalpost_support::lock;
use serde::{Deserialize, Serialize};

/// A program that retries without a pause would fill the disk.
const MOST_REPEATS: u32 = 1000;
const MOST_SUBJECTS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Report {
    /// A host, written as `reachable` takes it.
    Reached(String),
    /// A host, port or socket, written as `reachable` takes it.
    Refused(String),
    ServiceFailed {
        command: String,
        output: String,
    },
    Exceeded(Excess),
    /// The back end failed, so the program never started.
    NotStarted {
        error: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Excess {
    Processes { most: u64 },
    Memory { megabytes: u64 },
    Disk,
}

impl Excess {
    pub fn phrase(self) -> Phrase {
        match self {
            Self::Processes { most } => phrase!(
                "A program was ended, since the run had more than %{most} processes and threads.",
                most
            ),
            Self::Memory { megabytes } => phrase!(
                "A program was ended, since the run used more than %{megabytes} MB of memory.",
                megabytes
            ),
            Self::Disk => phrase!("A program was ended, since the run was about to fill the disk."),
        }
    }
}

pub(crate) struct Reporter {
    file: File,
    counts: Mutex<BTreeMap<Report, u32>>,
}

impl Reporter {
    pub fn to(file: &Path) -> io::Result<Self> {
        Ok(Self {
            file: File::options().append(true).open(file)?,
            counts: Mutex::default(),
        })
    }

    pub fn send(&self, report: &Report) {
        let most = match report {
            Report::Reached(_) => 1,
            _ => MOST_REPEATS,
        };
        let is_traffic = matches!(report, Report::Reached(_) | Report::Refused(_));
        let mut counts = lock(&self.counts);
        if is_traffic && counts.len() >= MOST_SUBJECTS && !counts.contains_key(report) {
            return;
        }
        let count = counts.entry(report.clone()).or_default();
        if *count < most
            && let Ok(line) = serde_json::to_string(report)
        {
            *count += 1;
            // In one write, since a launcher's programs share the file.
            let _ = (&self.file).write_all(format!("{line}\n").as_bytes());
        }
    }
}
