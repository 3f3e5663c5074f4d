//! What the unit tests share.

use std::{collections::BTreeMap, sync::Arc};

use goalpost_agents::Roster;
use goalpost_support::{Environment, text::path_text};
use goalpost_testing::Folder;

use crate::{Library, LibraryFolders, PresetInstaller, Presets, SkillInstaller, source::files_in};

/// An empty home folder, with Goalpost's data in `data`. No agent's program is installed.
pub struct Machine {
    pub roster: Roster,
    pub presets: Arc<Presets>,
    pub preset_installer: PresetInstaller,
    pub skill_installer: SkillInstaller,
    pub home: Folder,
}

impl Machine {
    pub fn new() -> Self {
        let home = Folder::temporary();
        let environment = Environment {
            home: home.path().to_owned(),
            variables: BTreeMap::new(),
        };
        let folders = LibraryFolders {
            installed: home.folder("data/presets").path().to_owned(),
            staging: home.folder("data/staging").path().to_owned(),
            extra: Vec::new(),
        };
        let library = Library::open(&folders, &environment).unwrap();
        Self {
            roster: Roster::new(BTreeMap::new(), environment),
            presets: library.presets,
            preset_installer: library.preset_installer,
            skill_installer: library.skill_installer,
            home,
        }
    }

    /// The paths from the home folder.
    pub fn relative(&self, paths: &[String]) -> Vec<String> {
        let home = format!("{}/", self.home.path_text());
        paths
            .iter()
            .map(|path| path.strip_prefix(&home).unwrap().to_owned())
            .collect()
    }

    /// Each file of every backup as `path: content`, sorted.
    pub fn kept(&self) -> Vec<String> {
        let kept = self.home.folder("data/kept");
        let mut lines = Vec::new();
        for file in files_in(kept.path()).unwrap() {
            let path = path_text(&file);
            let (_backup, within) = path.split_once('/').unwrap();
            lines.push(format!("{within}: {}", kept.read(&file)));
        }
        lines.sort();
        lines
    }
}

pub fn skill_file(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: For tests.\n---\n{body}\n")
}
