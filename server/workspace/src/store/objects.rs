//! Reads a shadow's objects, and knows which of them can be trusted.

use std::{
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use flate2::read::ZlibDecoder;
use fs_err as fs;
use goalpost_sandbox::{Stop, git::Git};
use goalpost_support::Result;

use super::{
    content::{Content, Kind},
    object_id::ObjectId,
};

/// An object that is known to be sound is *sealed*: its file is dated 1 January 2000. Any later
/// write moves the date, so one look at it saves reading the object again.
pub fn seal_date() -> SystemTime {
    const SECONDS_SINCE_1970: u64 = 946_684_800;
    UNIX_EPOCH + Duration::new(SECONDS_SINCE_1970, 0)
}

pub struct Objects {
    shadow: PathBuf,
    stop: Stop,
}

impl Objects {
    pub fn new(shadow: &Path, stop: &Stop) -> Self {
        Self {
            shadow: shadow.to_owned(),
            stop: stop.clone(),
        }
    }

    pub fn folder(&self) -> PathBuf {
        self.shadow.join("objects")
    }

    pub fn path_of(&self, id: &ObjectId) -> PathBuf {
        let name = id.to_string();
        let (start, rest) = name.split_at(2);
        self.folder().join(start).join(rest)
    }

    /// Git on these objects, without the user's settings, and with an index that is never written.
    pub fn git_at(&self, folder: &Path) -> Git {
        Git::at(folder)
            .with("GIT_DIR", &self.shadow)
            .with("GIT_INDEX_FILE", self.shadow.join("no-index"))
            .with("GIT_CONFIG_GLOBAL", "/dev/null")
            .with("GIT_CONFIG_NOSYSTEM", "1")
            .stopped_by(&self.stop)
    }

    /// Quick for a sealed object. Any other is read, and sealed if it is sound.
    pub fn can_trust(&self, id: &ObjectId) -> Result<bool> {
        let is_sealed = self.path_of(id).metadata().is_ok_and(|file| {
            file.len() > 0 && file.modified().is_ok_and(|date| date == seal_date())
        });
        if is_sealed {
            return Ok(true);
        }
        let is_sound = self.verify(id)?;
        if is_sound {
            self.set_date(id, seal_date());
        }
        Ok(is_sound)
    }

    /// Reads the whole object, and compares it with its hash.
    pub fn verify(&self, id: &ObjectId) -> Result<bool> {
        self.copy(id, &mut io::sink())
    }

    /// None if the object is damaged or missing.
    pub fn read(&self, id: &ObjectId) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let is_sound = self.copy(id, &mut bytes)?;
        Ok(is_sound.then_some(bytes))
    }

    /// Returns whether the object is sound. If it is not, what reached the sink is worthless.
    pub fn copy(&self, id: &ObjectId, sink: &mut impl Write) -> Result<bool> {
        let copied = self
            .open(id)
            .and_then(|content| content.copy_to(sink, &self.stop));
        self.stop.check()?;
        match copied {
            Ok(found) if found == *id => Ok(true),
            Err(error) if !means_damage(&error) => Err(error.into()),
            _ => {
                // Without its seal, the next snapshot that has this content writes it anew.
                self.set_date(id, SystemTime::now());
                Ok(false)
            }
        }
    }

    pub fn size_of(&self, id: &ObjectId) -> Option<u64> {
        self.open(id).ok().map(|content| content.size)
    }

    pub fn is_tree(&self, id: &ObjectId) -> Result<bool> {
        match self.open(id) {
            Ok(content) => Ok(content.kind == Kind::Tree),
            Err(error) if means_damage(&error) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    fn open(&self, id: &ObjectId) -> io::Result<Content> {
        match fs::File::open(self.path_of(id)) {
            Ok(file) => Content::of_object(ZlibDecoder::new(file)),
            Err(error) if error.kind() == ErrorKind::NotFound => self.open_packed(id).ok_or(error),
            Err(error) => Err(error),
        }
    }

    /// In snapshots that git itself took, a file of over 512 MiB lies in a pack.
    fn open_packed(&self, id: &ObjectId) -> Option<Content> {
        let mut packs = self.folder().join("pack").read_dir().ok()?;
        let _any_pack = packs.next()?;
        let git = self.git_at(&self.shadow);
        let bytes = git.feed(&["cat-file", "blob", &id.to_string()], &[]).ok()?;
        Some(Content::of_bytes(Kind::Blob, bytes))
    }

    fn set_date(&self, id: &ObjectId, date: SystemTime) {
        let Ok(file) = std::fs::File::open(self.path_of(id)) else {
            return;
        };
        if let Err(error) = file.set_modified(date) {
            tracing::debug!(%id, %error, "cannot date an object");
        }
    }
}

/// As opposed to a failure that says nothing about the object, such as a full disk.
fn means_damage(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound
            | ErrorKind::InvalidData
            | ErrorKind::InvalidInput
            | ErrorKind::UnexpectedEof
    )
}
