//! What a package or skill may not do: be too large, or reach outside itself.

use goalpost_model::{
    Problem,
    limits::{UNPACKED_BYTES, UNPACKED_FILES},
    phrase,
};
use goalpost_support::Result;

pub fn too_large() -> Problem {
    Problem::too_large(phrase!(
        "This is over the limit of 100 MiB and 10,000 files for a package or skill."
    ))
    .hint(phrase!("Leave out what the agent does not need."))
}

pub fn leads_out(path: &str) -> Problem {
    Problem::bad_input(
        "path-leaves-package",
        phrase!("%{path} leads out of the package.", path),
    )
    .hint(phrase!("Move the file into the package."))
}

/// Counts files and bytes against the limits.
#[derive(Default)]
pub struct Budget {
    bytes: u64,
    files: usize,
}

impl Budget {
    pub fn add_file(&mut self, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.files += 1;
        if self.bytes > UNPACKED_BYTES || self.files > UNPACKED_FILES {
            return Err(too_large());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_themselves_are_allowed() {
        let mut bytes = Budget::default();
        bytes.add_file(UNPACKED_BYTES).unwrap();
        assert_eq!(bytes.add_file(1).unwrap_err().code, "too-large");

        let mut files = Budget::default();
        for _ in 0..UNPACKED_FILES {
            files.add_file(0).unwrap();
        }
        assert_eq!(files.add_file(0).unwrap_err().code, "too-large");
    }
}
