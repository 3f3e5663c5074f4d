//! A file in each skill that Goalpost installed, which says where it came from and what belongs to it.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_model::Problem;
use goalpost_support::{Result, text};
use serde::{Deserialize, Serialize};

use crate::{own_files::Inventory, source::files_in};

pub const RECEIPT: &str = ".goalpost.json";

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub source: String,
    pub commit: Option<String>,
    /// The agent folder, such as `.claude`, for which this copy was chosen.
    pub variety: Option<String>,
    #[serde(default, rename = "renamedTo", skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
    /// The source's skills at that time, none of which can be this one under a new name.
    #[serde(default)]
    pub siblings: Option<Vec<String>>,
    #[serde(flatten)]
    pub inventory: Inventory,
}

impl Receipt {
    /// None for a skill that somebody else put there. A link to one of ours is theirs too.
    pub fn read(folder: &Path) -> Option<Self> {
        if folder.is_symlink() {
            return None;
        }
        let json = text::read(&folder.join(RECEIPT)).ok()?;
        serde_json::from_str(&json).ok()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self).map_err(Problem::internal)?;
        Ok(fs::write(folder.join(RECEIPT), json)?)
    }
}

/// A skill's files but for the receipt, relative to its folder.
pub fn skill_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_in(folder)?;
    files.retain(|file| file != Path::new(RECEIPT));
    Ok(files)
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;
    use crate::own_files::Provenance;

    const WITHOUT_DIGESTS: &str =
        r#"{"source": "o/r", "commit": null, "variety": ".claude", "files": ["SKILL.md"]}"#;

    #[test]
    fn a_receipt_without_digests_vouches_for_no_content() {
        let skill = Folder::temporary();
        skill.write(RECEIPT, WITHOUT_DIGESTS).write("SKILL.md", "");

        let receipt = Receipt::read(skill.path()).unwrap();

        assert_eq!(receipt.source, "o/r");
        let provenance = receipt
            .inventory
            .provenance(skill.path(), Path::new("SKILL.md"));
        assert_eq!(provenance.unwrap(), Provenance::Unverified);
    }

    #[test]
    fn a_link_to_an_installed_skill_has_no_receipt() {
        let root = Folder::temporary();
        root.folder("tea").write(RECEIPT, WITHOUT_DIGESTS);
        root.symlink("link", "tea");
        assert!(Receipt::read(&root.at("link")).is_none());
    }
}
