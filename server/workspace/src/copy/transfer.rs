//! Copies or links whole folders, with their permissions and times. Build tools go by the times.

use std::{
    fs::{Metadata, Permissions},
    io::{self, ErrorKind},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::Mutex,
};

use fs_err as fs;
use goalpost_sandbox::Stop;
use goalpost_support::{Result, lock};
use ignore::{WalkBuilder, WalkState};
use rustix::{
    fs::{AtFlags, CWD, Timespec, Timestamps},
    process::{getegid, geteuid},
};

use crate::generated::is_rewritten_in_place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Copy,
    /// For a git folder, in which no link may lead back to the user's.
    CopyThroughLinks,
    /// Hard links for files that nobody writes.
    Link,
    /// Hard links that an overlay will lie on.
    Freeze,
}

/// Is given each path with whether it is a folder, and says which to leave out.
pub type Skip<'a> = &'a (dyn Fn(&Path, bool) -> bool + Sync);

pub struct Transfer {
    stop: Stop,
    /// They get their permissions and times once nothing more is written into them.
    folders: Mutex<Vec<Stamp>>,
}

struct Stamp {
    place: PathBuf,
    mode: u32,
    times: Timestamps,
}

impl Transfer {
    pub fn new(stop: &Stop) -> Self {
        Self {
            stop: stop.clone(),
            folders: Mutex::default(),
        }
    }

    /// What cannot be read or has vanished is left out, and so are sockets, pipes and devices.
    pub fn tree(&self, from: &Path, to: &Path, method: Method, skip: Skip) -> Result<()> {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        let follows_links = method == Method::CopyThroughLinks;
        if !from.is_dir() || (from.is_symlink() && !follows_links) {
            return Ok(self.entry(from, to, method)?);
        }
        let failure = Mutex::new(None);
        let mut walk = WalkBuilder::new(from);
        walk.standard_filters(false).follow_links(follows_links);
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                let Ok(entry) = entry else {
                    return WalkState::Continue;
                };
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                if entry.depth() > 0 && skip(entry.path(), is_folder) {
                    return WalkState::Skip;
                }
                let place = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
                if let Err(error) = self.entry(entry.path(), &place, method) {
                    *lock(&failure) = Some(error);
                    return WalkState::Quit;
                }
                if self.stop.is_requested() {
                    WalkState::Quit
                } else {
                    WalkState::Continue
                }
            })
        });
        self.stop.check()?;
        match lock(&failure).take() {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    }

    /// One file, or one folder without its content.
    pub fn entry(&self, from: &Path, to: &Path, method: Method) -> io::Result<()> {
        match self.try_entry(from, to, method) {
            Err(error) if is_out_of_reach(&error, from) => {
                tracing::info!(%error, "a file is left out of the copy");
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn try_entry(&self, from: &Path, to: &Path, method: Method) -> io::Result<()> {
        let found = match method {
            Method::CopyThroughLinks => fs::metadata(from)?,
            _ => fs::symlink_metadata(from)?,
        };
        if found.is_dir() {
            fs::create_dir_all(to)?;
            lock(&self.folders).push(Stamp {
                place: to.to_owned(),
                mode: found.mode(),
                times: times_of(&found),
            });
            return Ok(());
        }
        if found.is_symlink() {
            fs::os::unix::fs::symlink(fs::read_link(from)?, to)?;
        } else if !found.is_file()
            || (may_link(from, &found, method) && fs::hard_link(from, to).is_ok())
        {
            return Ok(());
        } else {
            fs::copy(from, to)?;
        }
        set_times(to, &times_of(&found))
    }

    pub fn finish(self) -> Result<()> {
        // The deepest first, since a folder may close the way to those in it.
        for folder in lock(&self.folders).iter().rev() {
            set_times(&folder.place, &folder.times)?;
            fs::set_permissions(&folder.place, Permissions::from_mode(folder.mode))?;
        }
        Ok(())
    }
}

fn may_link(path: &Path, file: &Metadata, method: Method) -> bool {
    match method {
        Method::Copy | Method::CopyThroughLinks => false,
        Method::Link => true,
        Method::Freeze => is_users_own(file) && !is_rewritten_in_place(path),
    }
}

/// Inside the boundary only the user and their first group exist. An overlay can neither change nor
/// remove anybody else's file.
fn is_users_own(file: &Metadata) -> bool {
    let user = geteuid();
    user.is_root() || (file.uid() == user.as_raw() && file.gid() == getegid().as_raw())
}

/// Whether the fault lies with the original, and not with the copy.
fn is_out_of_reach(error: &io::Error, original: &Path) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::PermissionDenied
    ) && std::fs::File::open(original).is_err()
}

fn times_of(entry: &Metadata) -> Timestamps {
    let modified = Timespec {
        tv_sec: entry.mtime(),
        tv_nsec: entry.mtime_nsec(),
    };
    Timestamps {
        last_access: modified,
        last_modification: modified,
    }
}

fn set_times(place: &Path, times: &Timestamps) -> io::Result<()> {
    Ok(rustix::fs::utimensat(
        CWD,
        place,
        times,
        AtFlags::SYMLINK_NOFOLLOW,
    )?)
}
