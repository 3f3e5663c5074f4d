//! What the stand-in was sent and what it did, in its own words and outside the project.

/// One line of a task's journal.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// A round began, with a prompt that held these follow-ups.
    Sent(Vec<String>),
    /// It added this line to the task's file.
    Wrote(String),
    Claimed,
    /// It claimed the goal, though the check will fail.
    Lied,
    Blocked,
    Crashed,
    CheckPassed,
    CheckFailed,
    /// Another agent or check started in the repository while this one was at work.
    Overlapped,
}

impl Entry {
    pub fn parse(line: &str) -> Self {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        match word {
            "sent" => Self::Sent(rest.split_whitespace().map(str::to_owned).collect()),
            "wrote" => Self::Wrote(rest.to_owned()),
            "claimed" => Self::Claimed,
            "lied" => Self::Lied,
            "blocked" => Self::Blocked,
            "crashed" => Self::Crashed,
            "check-passed" => Self::CheckPassed,
            "check-failed" => Self::CheckFailed,
            "overlapped" => Self::Overlapped,
            _ => panic!("a journal has the line {line:?}"),
        }
    }
}

pub fn lines_written(entries: &[Entry]) -> Vec<String> {
    let mut lines = Vec::new();
    for entry in entries {
        if let Entry::Wrote(line) = entry {
            lines.push(line.clone());
        }
    }
    lines
}

pub fn was_sent(entries: &[Entry], follow_up: &str) -> bool {
    entries.iter().any(|entry| match entry {
        Entry::Sent(follow_ups) => follow_ups.iter().any(|sent| sent == follow_up),
        _ => false,
    })
}

/// How many rounds at the end wrote nothing.
pub fn idle_rounds(entries: &[Entry]) -> usize {
    let since_last_write = entries
        .iter()
        .rev()
        .take_while(|entry| !matches!(entry, Entry::Wrote(_)));
    since_last_write
        .filter(|entry| matches!(entry, Entry::Sent(_)))
        .count()
}
