//! Writes new objects. They wait in a scratch folder until all of them are on disk, so a snapshot
//! that fails or is stopped leaves nothing behind.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, write::ZlibEncoder};
use fs_err as fs;
use goalpost_support::Result;
use tempfile::TempDir;

use super::{
    content::{Content, Kind, id_of},
    object_id::ObjectId,
    objects::seal_date,
    shadow::Shadow,
};

/// For more objects than this, flushing the whole file system once is quicker than flushing each.
#[cfg(target_os = "linux")]
const MOST_FLUSHED_SINGLY: usize = 128;

pub struct Batch<'a> {
    shadow: &'a Shadow,
    /// Made only when it is needed, since the disk may be full.
    scratch: Option<TempDir>,
    /// Each with the number that names its file in the scratch folder.
    waiting: BTreeMap<ObjectId, usize>,
}

impl<'a> Batch<'a> {
    pub fn new(shadow: &'a Shadow) -> Self {
        Self {
            shadow,
            scratch: None,
            waiting: BTreeMap::new(),
        }
    }

    /// A batch of one file's content.
    pub fn store_blob(shadow: &'a Shadow, bytes: &[u8]) -> Result<ObjectId> {
        let mut batch = Self::new(shadow);
        let id = batch.add_bytes(Kind::Blob, bytes)?;
        batch.finish(std::slice::from_ref(&id))?;
        Ok(id)
    }

    pub fn has(&self, id: &ObjectId) -> Result<bool> {
        Ok(self.waiting.contains_key(id) || self.shadow.objects.can_trust(id)?)
    }

    pub fn add_bytes(&mut self, kind: Kind, bytes: &[u8]) -> Result<ObjectId> {
        let id = id_of(kind, bytes);
        if self.has(&id)? {
            return Ok(id);
        }
        self.add(Content::of_bytes(kind, bytes.to_vec()))
    }

    pub fn add(&mut self, content: Content) -> Result<ObjectId> {
        if self.scratch.is_none() {
            self.scratch = Some(self.shadow.scratch()?);
        }
        let number = self.waiting.len();
        let path = self.path_of(number);
        let mut encoder = ZlibEncoder::new(fs::File::create(&path)?, Compression::fast());
        encoder.write_all(content.header().as_bytes())?;
        let copied = content.copy_to(&mut encoder, &self.shadow.stop);
        self.shadow.stop.check()?;
        let id = copied?;
        encoder.finish()?.file().set_modified(seal_date())?;
        self.waiting.entry(id.clone()).or_insert(number);
        Ok(id)
    }

    fn path_of(&self, number: usize) -> PathBuf {
        let scratch = self.scratch.as_ref().expect("an object is waiting");
        scratch.path().join(number.to_string())
    }

    /// Puts the objects in place, also over damaged ones. The run keeps `kept`, and all that they
    /// lead to.
    pub fn finish(self, kept: &[ObjectId]) -> Result<()> {
        self.flush()?;
        // First, so that whatever a kill leaves of the rest is freed with the run.
        self.shadow.references.add(kept)?;
        if self.waiting.is_empty() {
            return Ok(());
        }
        for (id, number) in &self.waiting {
            let place = self.shadow.objects.path_of(id);
            if let Some(folder) = place.parent() {
                fs::create_dir_all(folder)?;
            }
            fs::rename(self.path_of(*number), place)?;
        }
        // On a journaling file system this also settles the references and the renames.
        flush_one(&self.shadow.folder)
    }

    fn flush(&self) -> Result<()> {
        #[cfg(target_os = "linux")]
        if self.waiting.len() > MOST_FLUSHED_SINGLY {
            return flush_file_system(self.shadow);
        }
        for number in self.waiting.values() {
            self.shadow.stop.check()?;
            flush_one(&self.path_of(*number))?;
        }
        Ok(())
    }
}

/// A plain `fsync`: on macOS, `sync_all` would empty the drive's cache for each object.
fn flush_one(path: &Path) -> Result<()> {
    let file = fs::File::open(path)?;
    rustix::fs::fsync(file.file()).map_err(io::Error::from)?;
    Ok(())
}

/// This can take long and cannot be interrupted, so it is done aside, where a stop can leave it.
#[cfg(target_os = "linux")]
fn flush_file_system(shadow: &Shadow) -> Result<()> {
    use std::{sync::mpsc, thread, time::Duration};

    let folder = fs::File::open(&shadow.folder)?;
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(rustix::fs::syncfs(folder.file())))?;
    loop {
        shadow.stop.check()?;
        if let Ok(flushed) = receiver.recv_timeout(Duration::from_millis(20)) {
            flushed.map_err(io::Error::from)?;
            return Ok(());
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_sandbox::Stop;
    use goalpost_support::RunId;
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_batch_that_is_stopped_half_way_leaves_nothing() {
        let folder = Folder::temporary();
        let stop = Stop::default();
        let run = RunId::from("run");
        let shadow = Shadow::open(folder.path(), folder.path(), &run, &stop).unwrap();
        let empty = folder.listing();
        let mut batch = Batch::new(&shadow);
        let id = batch.add_bytes(Kind::Blob, b"one").unwrap();

        stop.request();

        assert!(batch.add_bytes(Kind::Blob, b"two").is_err());
        assert!(batch.finish(&[id]).is_err());
        assert_eq!(folder.listing(), empty);
    }
}
