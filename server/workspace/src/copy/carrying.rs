//! Takes ignored files that the agent has changed, such as the packages it installed, from one copy
//! to the next.

use std::{
    os::unix::fs::FileTypeExt,
    path::{Path, PathBuf},
};

use goalpost_support::Result;

use super::{
    private_copy::PrivateCopy,
    transfer::{Method, Transfer},
};
use crate::copy_layout::CopyLayout;

/// How an overlay marks a folder that was removed and made anew.
#[cfg(target_os = "linux")]
const OPAQUE: &str = "user.overlay.opaque";

pub struct Carried {
    pub from: PrivateCopy,
    /// By their paths in the user's folders.
    pub entries: Vec<PathBuf>,
}

impl Carried {
    /// Puts what a program in the earlier copy saw at `path` in a `place`, as one layer.
    pub fn transfer(
        &self,
        path: &Path,
        place: &Path,
        method: Method,
        transfer: &Transfer,
    ) -> Result<()> {
        let upper = self.from.layout.place_of(path);
        let lower = self.from.layout.frozen_place_of(path);
        let is_hidden = |entry: &Path, is_folder: bool| {
            let above = upper.join(entry.strip_prefix(&lower).unwrap_or(entry));
            hides(above.components().as_path(), is_folder)
        };
        if lower.exists() && !is_hidden(&lower, lower.is_dir()) {
            transfer.tree(&lower, place, method, &is_hidden)?;
        }
        // A removed file is marked by a device, and devices are left out.
        transfer.tree(&upper, place, method, &|_, _| false)
    }
}

/// Where the file lies that a program in the copy sees at a path.
pub fn place_seen(copy: &CopyLayout, path: &Path) -> Option<PathBuf> {
    let upper = copy.place_of(path);
    if let Ok(found) = upper.symlink_metadata() {
        return (!found.file_type().is_char_device()).then_some(upper);
    }
    let lower = copy.frozen_place_of(path);
    let mut above = upper
        .ancestors()
        .take_while(|above| *above != copy.folder());
    (lower.symlink_metadata().is_ok() && !above.any(|above| hides(above, true))).then_some(lower)
}

/// Whether something in an overlay's upper layer keeps what lies below from being seen.
fn hides(upper: &Path, lower_is_folder: bool) -> bool {
    match upper.symlink_metadata() {
        Ok(found) => !found.is_dir() || !lower_is_folder || is_opaque(upper),
        Err(_) => false,
    }
}

#[cfg(target_os = "linux")]
fn is_opaque(folder: &Path) -> bool {
    let mut value = [0_u8; 1];
    rustix::fs::lgetxattr(folder, OPAQUE, &mut value).is_ok() && value == *b"y"
}

#[cfg(not(target_os = "linux"))]
fn is_opaque(_folder: &Path) -> bool {
    false
}
