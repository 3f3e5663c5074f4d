//! What is stored of a run. These types are a storage format: a new field needs a default.

mod outage;
mod outcome;
mod plan;
mod progress;
mod reason;
mod record;
mod refused_write;
mod remark;
mod said;
mod skip;
mod takeover;
mod warning;

pub use self::{
    outcome::Outcome,
    plan::{Plan, Step, Wording},
    progress::{FailedCheck, KnownConversation, Next, Progress},
    reason::{Reason, last_line, quote},
    record::Record,
    refused_write::RefusedWrite,
    remark::Remark,
    said::Said,
    skip::Skip,
    takeover::{Setback, hand_over},
    warning::Warning,
};
