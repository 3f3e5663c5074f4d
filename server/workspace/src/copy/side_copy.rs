//! A further copy of a run's work, in a folder of its own. It needs no claim, so it holds nothing up.

use std::path::Path;

use goalpost_support::Result;

use super::{
    carrying::Carried,
    copies::Copies,
    making::CopyOrder,
    opening::{make_whole, outlasts_sync},
    private_copy::PrivateCopy,
    removal::remove,
};
use crate::{changes::Changes, copy_layout::CopyLayout, store::Snapshots};

/// It replaces what the `folder` held. Also returns changes that end with its files.
pub fn open_side_copy(
    folder: &Path,
    copies: &Copies,
    snapshots: &Snapshots,
    order: &CopyOrder,
    changes: &Changes,
) -> Result<(PrivateCopy, Changes)> {
    let carried = PrivateCopy::find(&copies.latest()).map(|from| Carried {
        from,
        entries: changes
            .leftovers
            .paths()
            .filter(|path| outlasts_sync(path, changes))
            .collect(),
    });
    let mut own = changes.clone();
    let layout = CopyLayout::at(folder.to_owned());
    let copy = make_whole(&layout, snapshots, order, &mut own, carried.as_ref())?;
    Ok((copy, own))
}

pub fn remove_side_copy(folder: &Path) -> Result<()> {
    remove(&CopyLayout::at(folder.to_owned()))
}
