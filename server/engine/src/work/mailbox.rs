//! What the user says to a run while it works.

use goalpost_support::{Result, RunId};

use crate::{
    run::Progress,
    store::{Store, mailbox, parts},
};

#[derive(Clone, Copy)]
pub struct Mailbox<'a> {
    pub store: &'a Store,
    pub run: &'a RunId,
}

impl Mailbox<'_> {
    /// Adds what the user has said meanwhile to what is unheard.
    pub fn collect(self, progress: &mut Progress) -> Result<()> {
        let Self { store, run } = self;
        if store.read(|tables| mailbox::read(tables, run))?.is_empty() {
            return Ok(());
        }
        let mut later = progress.clone();
        store.write(|tables| {
            later.unheard.extend(mailbox::read(tables, run)?);
            mailbox::empty(tables, run)?;
            parts::save(tables, run, &later)
        })?;
        *progress = later;
        Ok(())
    }

    /// Refuses further messages, unless one is still unheard. Returns whether it did.
    pub fn close(self, progress: &Progress) -> Result<bool> {
        self.store.write_urgently(|tables| {
            let is_empty =
                progress.unheard.is_empty() && mailbox::read(tables, self.run)?.is_empty();
            if is_empty {
                mailbox::close(tables, self.run)?;
            }
            Ok(is_empty)
        })
    }
}
