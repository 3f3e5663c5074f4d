//! A run, as far as its changes go.

use goalpost_model::scope::Access;
use goalpost_support::{Result, RunId};
use goalpost_testing::{Folder, repository};
use goalpost_workspace::{
    Changes, Copies, CopyOrder, Direction, KeptFiles, Merge, Overlap, PrivateCopy, Restore,
    RestoreError, Restored, Scope, Snapshots, Survey, open_copy, restore,
};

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

/// Where the work so far is.
#[derive(Clone, Copy)]
pub enum Review {
    Pending,
    Kept,
    Undone,
}

pub struct Run {
    /// Holds the snapshots.
    pub store: Folder,
    /// Holds the copies.
    home: Folder,
    pub rescued: Folder,
    pub copies: Copies,
    pub snapshots: Snapshots,
    pub scope: Scope,
    pub changes: Changes,
    pub review: Review,
}

impl Run {
    /// It has not begun yet.
    pub fn new(store: &Folder, scope: Scope) -> Self {
        Self::with_id(&RunId::random(), store, scope)
    }

    pub fn with_id(id: &RunId, store: &Folder, scope: Scope) -> Self {
        let home = Folder::temporary();
        let copies = Copies::of(home.path(), id);
        Self {
            store: store.clone(),
            home,
            rescued: Folder::temporary(),
            snapshots: Snapshots::new(store.path(), id).with_copy(&copies.own()),
            copies,
            scope,
            changes: Changes::default(),
            review: Review::Pending,
        }
    }

    pub fn in_folders(folders: &[&Folder]) -> Self {
        Self::new(&Folder::temporary(), scope_of(folders))
    }

    /// A run whose agent has run this script in the copy.
    #[track_caller]
    pub fn pending(project: &Folder, script: &str) -> Self {
        let mut run = Self::in_folders(&[project]);
        run.work(project, script);
        run
    }

    /// The same, with the changes in the user's files.
    #[track_caller]
    pub fn kept(project: &Folder, script: &str) -> Self {
        let mut run = Self::pending(project, script);
        run.keep();
        run
    }

    /// One stretch of work in the folder's copy: the first, or what follows a Continue.
    #[track_caller]
    pub fn work(&mut self, folder: &Folder, script: &str) {
        self.begin(folder).shell(script);
        self.close();
    }

    #[track_caller]
    pub fn work_and_keep(&mut self, folder: &Folder, script: &str) {
        self.work(folder, script);
        self.keep();
    }

    /// Returns the folder's place in the copy.
    #[track_caller]
    pub fn begin(&mut self, folder: &Folder) -> Folder {
        let copy = self.open().unwrap();
        self.home.folder(copy.path_inside(folder.path()))
    }

    /// A run that was kept goes on from the project's present state.
    pub fn open(&mut self) -> Result<PrivateCopy> {
        match self.review {
            Review::Pending => {}
            Review::Kept => {
                self.changes.mark_merged();
                self.sync()?;
            }
            Review::Undone => {
                self.changes.drop_all_work();
                self.sync()?;
            }
        }
        self.review = Review::Pending;
        let order = CopyOrder {
            scope: &self.scope,
            is_mounted: false,
            left_out: self.home.path(),
        };
        open_copy(
            &self.copies,
            None,
            &self.snapshots,
            &order,
            &mut self.changes,
        )
    }

    fn sync(&mut self) -> Result<()> {
        let merge = self.merge()?;
        self.copies.set_own_aside()?;
        self.changes = merge.into_changes(&self.changes, &self.snapshots)?;
        Ok(())
    }

    #[track_caller]
    pub fn close(&mut self) {
        self.changes.close(&self.snapshots).unwrap();
        self.store_record();
    }

    /// Stores the record, reads it back, and frees what it does not name.
    #[track_caller]
    fn store_record(&mut self) {
        let stored = serde_json::to_string(&self.changes).unwrap();
        self.changes = serde_json::from_str(&stored).unwrap();
        self.changes.drop_unneeded(&self.snapshots).unwrap();
    }

    pub fn merge(&self) -> Result<Merge> {
        Merge::of(&self.changes, &self.snapshots, &self.scope)
    }

    #[track_caller]
    pub fn keep(&mut self) {
        let merge = self.merge().unwrap();
        assert!(merge.conflicts.is_empty(), "{:?}", merge.conflicts);
        self.land(merge.files);
    }

    /// Writes what a merge has given into the user's files.
    #[track_caller]
    pub fn land(&mut self, mut files: Vec<KeptFiles>) {
        let request = self.request(Direction::Redo, Overlap::Refuse);
        restore(&mut files, &self.snapshots, &request).unwrap();
        self.changes.kept.extend(files);
        self.review = Review::Kept;
        self.store_record();
        self.copies.free().unwrap();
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
        self.restore(Direction::Undo, Overlap::Refuse).unwrap();
        self.store_record();
    }

    #[track_caller]
    pub fn force_undo(&mut self) {
        self.restore(Direction::Undo, Overlap::Overwrite).unwrap();
        self.store_record();
    }

    #[track_caller]
    pub fn redo(&mut self) {
        self.restore(Direction::Redo, Overlap::Refuse).unwrap();
        self.store_record();
    }

    #[track_caller]
    pub fn assert_undo_fails(&mut self, code: &str, naming: &str) {
        let outcome = self.restore(Direction::Undo, Overlap::Refuse);
        let Err(RestoreError::Failed(problem)) = outcome else {
            panic!("expected {code}, got {outcome:?}");
        };
        assert_eq!(problem.code, code, "{problem}");
        assert!(problem.to_string().contains(naming), "{problem}");
    }

    /// It is refused for an overlap in this file alone, and could be forced.
    #[track_caller]
    pub fn assert_conflict(&mut self, direction: Direction, file: &str) {
        let outcome = self.restore(direction, Overlap::Refuse);
        let Err(RestoreError::Conflict { files, can_force }) = outcome else {
            panic!("expected a conflict, got {outcome:?}");
        };
        assert_eq!(files, [file]);
        assert!(can_force);
    }

    pub fn restore(
        &mut self,
        direction: Direction,
        overlap: Overlap,
    ) -> std::result::Result<Restored, RestoreError> {
        let request = self.request(direction, overlap);
        let restored = restore(&mut self.changes.kept, &self.snapshots, &request)?;
        self.review = match direction {
            Direction::Undo => Review::Undone,
            Direction::Redo => Review::Kept,
        };
        Ok(restored)
    }

    fn request(&self, direction: Direction, overlap: Overlap) -> Restore {
        Restore {
            direction,
            overlap,
            rescue_folder: self.rescued.path().to_owned(),
        }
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
