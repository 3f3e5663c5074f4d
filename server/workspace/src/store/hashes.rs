//! Remembers the hash of each file, so that only files that changed are read again. It says nothing
//! about which objects are stored.

use std::{
    collections::HashMap,
    fs::Metadata,
    io::{self, Write},
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::git::{path_of, records};
use goalpost_support::now;
use sha1::{Digest, Sha1};
use tempfile::NamedTempFile;

use super::object_id::ObjectId;

const FILE_NAME: &str = "hashes";
const CHECKSUM_BYTES: usize = 20;

#[derive(PartialEq)]
struct Known {
    /// Changes whenever the file does.
    stamp: String,
    id: ObjectId,
}

pub struct Hashes {
    shadow: PathBuf,
    loaded_at: i64,
    earlier: HashMap<PathBuf, Known>,
    present: HashMap<PathBuf, Known>,
}

impl Hashes {
    /// A cache that is damaged or missing counts as empty.
    pub fn load(shadow: &Path) -> Self {
        let bytes = fs::read(shadow.join(FILE_NAME)).unwrap_or_default();
        Self {
            shadow: shadow.to_owned(),
            loaded_at: now(),
            earlier: parse(&bytes).unwrap_or_default(),
            present: HashMap::new(),
        }
    }

    pub fn get(&self, path: &Path, file: &Metadata) -> Option<ObjectId> {
        let known = self.earlier.get(path)?;
        (known.stamp == stamp(file)).then(|| known.id.clone())
    }

    /// `file` must have been read before the content was.
    pub fn remember(&mut self, path: &Path, file: &Metadata, id: &ObjectId) {
        // Within one tick of the file system's clock, a second write would leave the same stamp.
        let tick_ms = if file.ctime_nsec() == 0 { 2000 } else { 50 };
        let changed_at = file.ctime() * 1000 + file.ctime_nsec() / 1_000_000;
        if changed_at + tick_ms < self.loaded_at {
            let known = Known {
                stamp: stamp(file),
                id: id.clone(),
            };
            self.present.insert(path.to_owned(), known);
        }
    }

    /// A failure only makes the next look slower.
    pub fn save(&self) {
        if self.present != self.earlier
            && let Err(error) = self.write()
        {
            tracing::debug!(%error, "cannot save the hashes of files");
        }
    }

    fn write(&self) -> io::Result<()> {
        let mut body = Vec::new();
        for (path, Known { stamp, id }) in &self.present {
            write!(body, "{id}\0{stamp}\0")?;
            body.extend_from_slice(path.as_os_str().as_bytes());
            body.push(0);
        }
        let mut file = NamedTempFile::new_in(&self.shadow)?;
        file.write_all(&Sha1::digest(&body))?;
        file.write_all(&body)?;
        file.persist(self.shadow.join(FILE_NAME))?;
        Ok(())
    }
}

fn stamp(file: &Metadata) -> String {
    format!(
        "{} {} {}.{} {}.{}",
        file.ino(),
        file.len(),
        file.mtime(),
        file.mtime_nsec(),
        file.ctime(),
        file.ctime_nsec()
    )
}

fn parse(bytes: &[u8]) -> Option<HashMap<PathBuf, Known>> {
    let (checksum, body) = bytes.split_at_checked(CHECKSUM_BYTES)?;
    if Sha1::digest(body)[..] != *checksum {
        return None;
    }
    let mut hashes = HashMap::new();
    let mut fields = records(body);
    while let Some(id) = fields.next() {
        let id = ObjectId::parse(&String::from_utf8_lossy(id))?;
        let stamp = String::from_utf8_lossy(fields.next()?).into_owned();
        hashes.insert(path_of(fields.next()?), Known { stamp, id });
    }
    Some(hashes)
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
            let mut hashes = Hashes::load(folder.path());
            hashes.loaded_at = time;
            hashes.remember(path, &file, &blob_id(b"a"));
            hashes.save();
        };
        let known = |file: &Metadata| Hashes::load(folder.path()).get(path, file);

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
