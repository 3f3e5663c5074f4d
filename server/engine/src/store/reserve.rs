//! Files that only take up room, so that runs can still be ended and deleted when the disk is full.

use std::{
    io,
    path::{Path, PathBuf},
};

use fs_err as fs;

/// There are several, since whatever filled the disk may take the room of the first.
const NAMES: [&str; 4] = ["reserve", "reserve-2", "reserve-3", "reserve-4"];
const PIECE_BYTES: usize = 256 * 1024;

#[derive(Clone)]
pub struct Reserve {
    folder: PathBuf,
}

impl Reserve {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
        }
    }

    pub fn fill(&self) -> io::Result<()> {
        for piece in self.pieces() {
            let is_whole = fs::metadata(&piece).is_ok_and(|file| file.len() >= PIECE_BYTES as u64);
            if !is_whole {
                fs::write(piece, vec![0; PIECE_BYTES])?;
            }
        }
        Ok(())
    }

    /// False if none was left.
    pub fn give_up_piece(&self) -> bool {
        let has_freed = self
            .pieces()
            .rev()
            .any(|piece| fs::remove_file(piece).is_ok());
        if has_freed {
            tracing::info!("gave up a piece of the disk reserve");
        }
        has_freed
    }

    fn pieces(&self) -> impl DoubleEndedIterator<Item = PathBuf> {
        NAMES.iter().map(|name| self.folder.join(name))
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn it_is_given_up_piece_by_piece_and_can_be_filled_again() {
        let folder = Folder::temporary();
        let reserve = Reserve::new(folder.path());
        for _ in 0..2 {
            reserve.fill().unwrap();
            let freed = [(); 5].map(|()| reserve.give_up_piece());
            assert_eq!(freed, [true, true, true, true, false]);
        }
    }
}
