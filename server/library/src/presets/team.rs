//! A team's presets, which live in a project. Whoever can commit there can write them, so one is used
//! only as the user has seen and trusted it: from a copy, and for as long as the project has the same.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_model::{Problem, phrase, preset::Trust, share::join_words};
use goalpost_support::{Result, text::path_text};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::{
    package::{MANIFEST, Package},
    source::{Replacement, copy_tree, folders_holding, sha256_of},
};

const IN_PROJECT: &str = ".goalpost/presets";
/// Beside the installed presets, so that a running server hears of a change.
const TRUSTED: &str = ".trusted";
const RECEIPT: &str = "receipt.json";
const COPY: &str = "package";
const MOST_FILES: usize = goalpost_model::limits::UNPACKED_FILES;

/// A package as a project has it now.
pub struct Offer {
    pub package: Package,
    pub receipt: Receipt,
}

/// Which package, in which state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub project: PathBuf,
    pub folder: PathBuf,
    pub id: String,
    pub digest: String,
}

impl Receipt {
    pub fn still_holds(&self) -> bool {
        digest_of(&self.folder) == self.digest
    }

    /// Tells it from another project's preset of the same id.
    pub fn key(&self) -> String {
        let name = format!("{}\n{}", self.project.display(), self.id);
        hex::encode(&Sha256::digest(name)[..4])
    }

    pub fn refusal(&self) -> Problem {
        let (id, project) = (&self.id, path_text(&self.project));
        let message = phrase!(
            "The preset “%{id}” comes from %{project}, and you have not trusted it as it is now.",
            id,
            project
        );
        let words = ["goalpost", "preset", "trust", id, "--project", &project];
        let command = join_words(&words.map(str::to_owned));
        let hint = phrase!(
            "Look it over on the Presets page, or with `%{command}`.",
            command
        );
        Problem::bad_input("preset-untrusted", message).hint(hint)
    }
}

pub fn offers_in(project: &Path) -> Vec<Offer> {
    let Ok(project) = project.canonicalize() else {
        return Vec::new();
    };
    let folders = folders_holding(&project.join(IN_PROJECT), MANIFEST, 1);
    let offer = |folder: PathBuf| {
        // First, so that a later edit cannot pass for what was shown.
        let digest = digest_of(&folder);
        let package = Package::from_folder(&folder);
        let receipt = Receipt {
            project: project.clone(),
            id: package.id.clone(),
            folder,
            digest,
        };
        Offer { package, receipt }
    };
    folders.into_iter().map(offer).collect()
}

/// The copies of what was trusted.
pub struct TrustStore(PathBuf);

impl TrustStore {
    pub fn beside(installed: &Path) -> Self {
        Self(installed.join(TRUSTED))
    }

    /// Each with the folder of its copy.
    pub fn all(&self) -> Vec<(Receipt, PathBuf)> {
        let places = folders_holding(&self.0, RECEIPT, 1).into_iter();
        places
            .filter_map(|place| Some((receipt_in(&place)?, place.join(COPY))))
            .collect()
    }

    pub fn trust_in(&self, offer: &Receipt) -> Trust {
        match receipt_in(&self.0.join(offer.key())) {
            Some(trusted) if trusted == *offer => Trust::Trusted,
            Some(_) => Trust::Changed,
            None => Trust::New,
        }
    }

    pub fn add(&self, offer: &Receipt) -> Result<()> {
        fs::create_dir_all(&self.0)?;
        let draft = tempfile::tempdir()?;
        copy_tree(&offer.folder, &draft.path().join(COPY), &offer.project)?;
        if !offer.still_holds() {
            return Err(offer.refusal());
        }
        let json = serde_json::to_vec(offer).map_err(Problem::internal)?;
        fs::write(draft.path().join(RECEIPT), json)?;
        Replacement::commit(vec![Replacement::prepare(
            &self.0.join(offer.key()),
            draft.path(),
        )?])
    }
}

fn receipt_in(place: &Path) -> Option<Receipt> {
    serde_json::from_slice(&fs::read(place.join(RECEIPT)).ok()?).ok()
}

fn digest_of(folder: &Path) -> String {
    let mut digest = Sha256::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let entries = walk.into_iter().flatten().take(2 * MOST_FILES);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let content = sha256_of(file.path()).unwrap_or_default();
        digest.update(format!("{}\0{content}\0", file.path().display()));
    }
    hex::encode(digest.finalize())
}
