//! Content on its way into or out of an object. An object is a header and the content, and is named
//! by their hash.

use std::{
    io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Write},
    os::unix::ffi::OsStringExt,
    path::Path,
};

use fs_err as fs;
use goalpost_sandbox::Stop;
use sha1::{Digest, Sha1};

use super::{files::Mode, object_id::ObjectId};

/// A file up to this size is read at once, so that it cannot shrink half way.
const SMALL_FILE_BYTES: u64 = 1024 * 1024;
const CHUNK_BYTES: usize = 64 * 1024;
const LONGEST_HEADER: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A file's content.
    Blob,
    /// A folder's listing.
    Tree,
}

fn header(kind: Kind, size: u64) -> String {
    match kind {
        Kind::Blob => format!("blob {size}\0"),
        Kind::Tree => format!("tree {size}\0"),
    }
}

pub fn id_of(kind: Kind, bytes: &[u8]) -> ObjectId {
    let mut hasher = Sha1::new_with_prefix(header(kind, bytes.len() as u64));
    hasher.update(bytes);
    ObjectId::Sha1(hasher.finalize().into())
}

pub fn blob_id(bytes: &[u8]) -> ObjectId {
    id_of(Kind::Blob, bytes)
}

pub struct Content {
    pub kind: Kind,
    pub size: u64,
    reader: Box<dyn BufRead>,
}

impl Content {
    pub fn of_bytes(kind: Kind, bytes: Vec<u8>) -> Self {
        Self {
            kind,
            size: bytes.len() as u64,
            reader: Box::new(Cursor::new(bytes)),
        }
    }

    /// The content of a link is its target.
    pub fn of_file(path: &Path, mode: Mode) -> io::Result<Self> {
        if mode == Mode::Link {
            let target = fs::read_link(path)?.into_os_string();
            return Ok(Self::of_bytes(Kind::Blob, target.into_vec()));
        }
        let mut file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        if size <= SMALL_FILE_BYTES {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            return Ok(Self::of_bytes(Kind::Blob, bytes));
        }
        Ok(Self {
            kind: Kind::Blob,
            size,
            reader: Box::new(BufReader::with_capacity(CHUNK_BYTES, file.take(size))),
        })
    }

    /// What follows the header of an unpacked object.
    pub fn of_object(object: impl Read + 'static) -> io::Result<Self> {
        let mut reader = BufReader::new(object);
        let mut header = Vec::new();
        reader
            .by_ref()
            .take(LONGEST_HEADER)
            .read_until(0, &mut header)?;
        let header = String::from_utf8_lossy(&header);
        let (kind, size) = match header.trim_end_matches('\0').split_once(' ') {
            Some(("blob", size)) => (Kind::Blob, size),
            Some(("tree", size)) => (Kind::Tree, size),
            _ => return Err(ErrorKind::InvalidData.into()),
        };
        Ok(Self {
            kind,
            size: size.parse().map_err(|_| ErrorKind::InvalidData)?,
            reader: Box::new(reader),
        })
    }

    pub fn header(&self) -> String {
        header(self.kind, self.size)
    }

    /// Passes the content on, and returns the id of what was passed.
    pub fn copy_to(mut self, sink: &mut impl Write, stop: &Stop) -> io::Result<ObjectId> {
        let mut hasher = Sha1::new_with_prefix(self.header());
        let mut copied = 0;
        loop {
            if stop.is_requested() {
                return Err(ErrorKind::Interrupted.into());
            }
            let chunk = self.reader.fill_buf()?;
            let length = chunk.len();
            if length == 0 {
                break;
            }
            hasher.update(chunk);
            sink.write_all(chunk)?;
            self.reader.consume(length);
            copied += length as u64;
        }
        if copied != self.size {
            let cause = "the size of a file changed while it was read";
            return Err(io::Error::new(ErrorKind::UnexpectedEof, cause));
        }
        Ok(ObjectId::Sha1(hasher.finalize().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copying_heeds_a_stop_that_comes_half_way() {
        struct Stopper(Stop);
        impl Write for Stopper {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                assert!(!self.0.is_requested(), "it went on after the stop");
                self.0.request();
                Ok(bytes.len())
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let object = Cursor::new(b"blob 100000\0").chain(io::repeat(0).take(100_000));
        let content = Content::of_object(object).unwrap();
        let stop = Stop::default();

        let copied = content.copy_to(&mut Stopper(stop.clone()), &stop);

        assert_eq!(copied.unwrap_err().kind(), ErrorKind::Interrupted);
    }
}
