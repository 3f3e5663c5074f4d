//! Why an ended run goes on.

use crate::{
    run::{Progress, Record},
    store::{StoreResult, Tables, mailbox},
};

#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    User {
        idempotency_key: Option<&'a str>,
    },
    /// The message quotes the comments and failed checks with these ids.
    Review {
        ids: &'a [String],
        is_unattended: bool,
    },
}

impl Occasion<'_> {
    pub fn is_review(self) -> bool {
        matches!(self, Self::Review { .. })
    }

    pub fn is_unattended(self) -> bool {
        matches!(
            self,
            Self::Review {
                is_unattended: true,
                ..
            }
        )
    }

    /// The caller stores the record and the progress.
    pub fn note_in(
        self,
        tables: &Tables,
        record: &mut Record,
        progress: &mut Progress,
    ) -> StoreResult<()> {
        record.terms.pushes_answer = self.is_unattended();
        match self {
            Self::User { idempotency_key } => {
                mailbox::note_sent(tables, &record.id, idempotency_key)
            }
            Self::Review { ids, .. } => {
                // Others have asked for this work, so the user's `--keep` does not cover it.
                record.terms.keep = None;
                progress.seen_feedback.retain(|seen| !ids.contains(seen));
                progress.seen_feedback.extend_from_slice(ids);
                Ok(())
            }
        }
    }
}
