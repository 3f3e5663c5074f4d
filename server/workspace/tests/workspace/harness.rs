//! A run, as far as its changes go.

use goalpost_model::scope::{Access, Boundary};
use goalpost_support::{Result, RunId};
use goalpost_testing::{Folder, repository};
use goalpost_workspace::{Changes, Direction, Restore, Scope, Snapshots, Survey};

pub const IGNORED: &str = ".env\n/data/\n";

pub fn shop() -> Folder {
    repository(&[(".gitignore", IGNORED), ("a.txt", "a\n"), ("b.txt", "b\n")])
}

/// All these folders are writable, and the first is the project.
pub fn scope_of(folders: &[&Folder]) -> Scope {
    let mut scope = Scope {
        project: folders[0].path().to_owned(),
        ..Scope::default()
    };
    for folder in folders {
        scope
            .folders
            .insert(folder.path().to_owned(), Access::Write);
    }
    scope
}

pub struct Run {
    /// Holds the snapshots.
    pub store: Folder,
    pub rescued: Folder,
    pub snapshots: Snapshots,
    pub scope: Scope,
    pub changes: Changes,
}

impl Run {
    /// It has not begun yet.
    pub fn new(store: &Folder, scope: Scope) -> Self {
        Self {
            store: store.clone(),
            rescued: Folder::temporary(),
            snapshots: Snapshots::new(store.path(), &RunId::random()),
            scope,
            changes: Changes::default(),
        }
    }

    pub fn in_folders(folders: &[&Folder]) -> Self {
        Self::new(&Folder::temporary(), scope_of(folders))
    }

    /// A run whose agent has run this script.
    #[track_caller]
    pub fn finished(project: &Folder, script: &str) -> Self {
        let mut run = Self::in_folders(&[project]);
        run.work(project, script);
        run
    }

    /// One stretch of work: the first, or what follows a Continue.
    #[track_caller]
    pub fn work(&mut self, folder: &Folder, script: &str) {
        self.begin();
        folder.shell(script);
        self.close();
    }

    #[track_caller]
    pub fn begin(&mut self) {
        let earlier = self.changes.clone();
        self.changes =
            Changes::begin(&self.snapshots, &self.scope, Boundary::Enforced, earlier).unwrap();
    }

    /// Also stores the record and reads it back.
    #[track_caller]
    pub fn close(&mut self) {
        self.changes.close(&self.snapshots, None).unwrap();
        let stored = serde_json::to_string(&self.changes).unwrap();
        self.changes = serde_json::from_str(&stored).unwrap();
        self.changes.drop_unneeded(&self.snapshots).unwrap();
    }

    #[track_caller]
    pub fn survey(&self) -> Survey {
        self.changes.survey(&self.snapshots, &self.scope).unwrap()
    }

    #[track_caller]
    pub fn changed_paths(&self) -> Vec<String> {
        let files = self.changes.files(&self.snapshots, &self.scope).unwrap();
        files.changed.into_iter().map(|file| file.path).collect()
    }

    #[track_caller]
    pub fn patch(&self) -> String {
        let diffs = self.changes.diff(&self.snapshots).unwrap();
        diffs.into_iter().map(|diff| diff.patch).collect()
    }

    #[track_caller]
    pub fn undo(&mut self) {
        self.restore(Direction::Undo, false).unwrap();
    }

    #[track_caller]
    pub fn force_undo(&mut self) {
        self.restore(Direction::Undo, true).unwrap();
    }

    #[track_caller]
    pub fn redo(&mut self) {
        self.restore(Direction::Redo, false).unwrap();
    }

    #[track_caller]
    pub fn assert_undo_is_refused(&mut self, code: &str, naming: &str) {
        let problem = self.restore(Direction::Undo, false).unwrap_err();
        assert_eq!(problem.code, code, "{problem}");
        assert!(problem.to_string().contains(naming), "{problem}");
    }

    pub fn restore(&mut self, direction: Direction, force: bool) -> Result<()> {
        let request = Restore {
            direction,
            force,
            is_keep: false,
            rescue_folder: self.rescued.path().to_owned(),
        };
        self.changes.restore(&self.snapshots, &request)
    }

    /// Where the store keeps this content, if it does.
    pub fn object_with(&self, content: &str) -> Option<String> {
        let scratch = Folder::temporary();
        scratch.write("content", content);
        let id = scratch.git(&["hash-object", "content"]);
        let ending = format!("/objects/{}/{}", &id[..2], &id[2..]);
        let mut names = self.store.listing().into_keys();
        names.find(|name| name.ends_with(&ending))
    }
}
