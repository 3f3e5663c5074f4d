//! Remembers the hash of each file, so that only files that changed are read again. It says nothing
//! about which objects are stored.

use std::{
    fs::Metadata,
    io::{self, Write},
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    sync::Mutex,
};

use fs_err as fs;
use goalpost_support::{lock, now};
use sha1::{Digest, Sha1};
use tempfile::NamedTempFile;

use super::object_id::{ObjectId, SHA1_BYTES};

const FILE_NAME: &str = "hashes";

type Hash = [u8; SHA1_BYTES];
/// A file's stamp, and the id of its content.
type Known = [Hash; 2];

/// On disk it is a checksum, and then what is known, in the order of the stamps.
pub struct Hashes {
    shadow: PathBuf,
    loaded_at: i64,
    earlier: Vec<Known>,
    present: Mutex<Vec<Known>>,
}

impl Hashes {
    /// A cache that is damaged or missing counts as empty. About `file_count` will be remembered.
    pub fn load(shadow: &Path, file_count: usize) -> Self {
        let bytes = fs::read(shadow.join(FILE_NAME)).unwrap_or_default();
        Self {
            shadow: shadow.to_owned(),
            loaded_at: now(),
            earlier: parse(&bytes).unwrap_or_default(),
            present: Mutex::new(Vec::with_capacity(file_count)),
        }
    }

    pub fn get(&self, path: &Path, file: &Metadata) -> Option<ObjectId> {
        let wanted = stamp(path, file);
        let position = self
            .earlier
            .binary_search_by(|[stamp, _]| stamp.cmp(&wanted))
            .ok()?;
        let [_, id] = self.earlier[position];
        Some(ObjectId::Sha1(id))
    }

    /// `file` must have been read before the content was.
    pub fn remember(&self, path: &Path, file: &Metadata, id: &ObjectId) {
        if is_unchanged_since(file, self.loaded_at)
            && let ObjectId::Sha1(id) = id
        {
            let known = [stamp(path, file), *id];
            lock(&self.present).push(known);
        }
    }

    /// A failure only makes the next look slower.
    pub fn save(self) {
        let mut present = lock(&self.present);
        present.sort_unstable();
        if *present != self.earlier
            && let Err(error) = self.write(&present)
        {
            tracing::debug!(%error, "cannot save the hashes of files");
        }
    }

    fn write(&self, known: &[Known]) -> io::Result<()> {
        let body = known.as_flattened().as_flattened();
        let mut file = NamedTempFile::new_in(&self.shadow)?;
        file.write_all(&Sha1::digest(body))?;
        file.write_all(body)?;
        file.persist(self.shadow.join(FILE_NAME))?;
        Ok(())
    }
}

/// Whether a file surely was last changed before a time, in milliseconds since 1970.
pub fn is_unchanged_since(file: &Metadata, time: i64) -> bool {
    // Within one tick of the file system's clock, a second write would leave the same stamp.
    let tick_ms = if file.ctime_nsec() == 0 { 2000 } else { 50 };
    let changed_at = file.ctime() * 1000 + file.ctime_nsec() / 1_000_000;
    changed_at + tick_ms < time
}

/// Changes whenever the file does.
fn stamp(path: &Path, file: &Metadata) -> Hash {
    let mut hasher = Sha1::new();
    for number in [file.ino(), file.len()] {
        hasher.update(number.to_le_bytes());
    }
    for number in [
        file.mtime(),
        file.mtime_nsec(),
        file.ctime(),
        file.ctime_nsec(),
    ] {
        hasher.update(number.to_le_bytes());
    }
    hasher.update(path.as_os_str().as_bytes());
    hasher.finalize().into()
}

/// A cache in an older form gives stamps that no file has.
fn parse(bytes: &[u8]) -> Option<Vec<Known>> {
    let (checksum, body) = bytes.split_at_checked(SHA1_BYTES)?;
    if Sha1::digest(body)[..] != *checksum {
        return None;
    }
    let (hashes, _) = body.as_chunks::<SHA1_BYTES>();
    Some(hashes.as_chunks().0.to_vec())
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::{super::content::blob_id, *};

    #[test]
    fn a_hash_is_known_until_the_file_or_the_cache_changes() {
        let folder = Folder::temporary();
        let path = Path::new("a.txt");
        let file = folder.write("a.txt", "a").at("a.txt").metadata().unwrap();
        let remember_at = |time: i64| {
            let mut hashes = Hashes::load(folder.path(), 1);
            hashes.loaded_at = time;
            hashes.remember(path, &file, &blob_id(b"a"));
            hashes.save();
        };
        let known = |file: &Metadata| Hashes::load(folder.path(), 1).get(path, file);

        remember_at(file.ctime() * 1000);
        assert_eq!(known(&file), None, "it is too fresh");
        remember_at(i64::MAX);
        assert_eq!(known(&file), Some(blob_id(b"a")));

        let edited = folder.write("a.txt", "ab").at("a.txt").metadata().unwrap();
        assert_eq!(known(&edited), None);
        folder.shell("printf x | dd of=hashes bs=1 seek=20 conv=notrunc");
        assert_eq!(known(&file), None);
    }
}
