//! Makes a change to a file that may have been edited since.

use goalpost_support::Result;

use crate::store::{Batch, Mode, Shadow, TextMerge, Version};

/// A change to one file. None stands for no file.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub from: Option<Version>,
    pub to: Option<Version>,
}

impl Step {
    pub fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
        }
    }
}

/// Who wins where both have changed the same lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Present,
    Change,
}

pub struct MergedFile {
    pub version: Option<Version>,
    pub has_overlap: bool,
}

/// The `present` version must be in the shadow, and the result is afterwards.
pub fn merge_steps(
    shadow: &Shadow,
    steps: &[Step],
    present: Option<&Version>,
    winner: Side,
) -> Result<MergedFile> {
    let mut merged = MergedFile {
        version: present.cloned(),
        has_overlap: false,
    };
    let done = steps.iter().rposition(|step| step.to.as_ref() == present);
    for step in &steps[done.map_or(0, |last| last + 1)..] {
        let next = merge_step(shadow, step, merged.version.as_ref(), winner)?;
        merged.version = next.version;
        merged.has_overlap |= next.has_overlap;
    }
    Ok(merged)
}

fn merge_step(
    shadow: &Shadow,
    step: &Step,
    present: Option<&Version>,
    winner: Side,
) -> Result<MergedFile> {
    let (from, to) = (step.from.as_ref(), step.to.as_ref());
    let result = |version: Option<&Version>, has_overlap| MergedFile {
        version: version.cloned(),
        has_overlap,
    };
    if let (Some(from), Some(present), Some(to)) = (from, present, to)
        && let Some(merged) = merge_regular_files(shadow, [from, present, to], winner)?
    {
        return Ok(merged);
    }
    let [id_from, id_present, id_to] = [from, present, to].map(|side| side.map(Version::in_git));
    Ok(match winner {
        _ if id_present == id_to || id_from == id_to => result(present, false),
        _ if id_present == id_from => result(to, false),
        Side::Present => result(present, true),
        Side::Change => result(to, true),
    })
}

/// None if one is a link, or if they differ and are not text.
fn merge_regular_files(
    shadow: &Shadow,
    [from, present, to]: [&Version; 3],
    winner: Side,
) -> Result<Option<MergedFile>> {
    let (Mode::File(from_bits), Mode::File(present_bits), Mode::File(to_bits)) =
        (from.mode, present.mode, to.mode)
    else {
        return Ok(None);
    };
    let changed_bits = from_bits ^ to_bits;
    let mode = Mode::File((present_bits & !changed_bits) | (to_bits & changed_bits));

    let mut has_overlap = false;
    let id = if present.id == from.id {
        to.id.clone()
    } else if to.id == from.id || to.id == present.id {
        present.id.clone()
    } else {
        let texts = [&present.id, &from.id, &to.id].map(|id| shadow.objects.read(id));
        let [Ok(Some(ours)), Ok(Some(base)), Ok(Some(theirs))] = texts else {
            return Ok(None);
        };
        let merge = TextMerge::of(shadow, &ours, &base, &theirs)?;
        let Some(mut merged) = merge.run(&[])? else {
            return Ok(None);
        };
        has_overlap = merged.has_conflicts;
        if has_overlap {
            let option = match winner {
                Side::Present => "--ours",
                Side::Change => "--theirs",
            };
            merged = merge.run(&[option])?.unwrap_or(merged);
        }
        Batch::store_blob(shadow, &merged.text)?
    };
    let version = Some(Version { id, mode });
    Ok(Some(MergedFile {
        version,
        has_overlap,
    }))
}
