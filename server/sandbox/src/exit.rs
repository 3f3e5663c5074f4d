//! How a process ended.

use std::{fmt, io, os::unix::process::ExitStatusExt, process::ExitStatus};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// The system did not say. This is never a success.
    Unknown,
}

impl Exit {
    pub(crate) fn of_wait(waited: &io::Result<ExitStatus>) -> Self {
        let Ok(status) = waited else {
            return Self::Unknown;
        };
        match (status.code(), status.signal()) {
            (Some(code), _) => Self::Code(code),
            (None, Some(signal)) => Self::Signal(signal),
            (None, None) => Self::Unknown,
        }
    }

    pub fn is_success(self) -> bool {
        self == Self::Code(0)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(formatter, "exit status: {code}"),
            Self::Signal(signal) => write!(formatter, "signal: {signal}"),
            Self::Unknown => write!(formatter, "exit status unknown"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_wait_is_no_success() {
        let no_child = io::Error::from(rustix::io::Errno::CHILD);
        let exit = Exit::of_wait(&Err(no_child));
        assert_eq!(exit, Exit::Unknown);
        assert!(!exit.is_success());
    }
}
