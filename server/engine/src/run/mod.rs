//! What is stored of a run. These types are a storage format: a new field needs a default.

mod decision;
mod denied;
mod ending;
mod failing;
mod hints;
mod outage;
mod outcome;
mod plan;
mod progress;
mod quoting;
mod reason;
mod record;
mod remark;
mod request;
mod said;
mod skip;
mod state;
mod takeover;
mod warning;
mod wording;

pub use self::{
    decision::{Branch, Decision, FilesState, KeptAsFiles, KeptBy, PullRequestLink},
    denied::{Cure, Denied, action_of},
    ending::Ending,
    failing::Failing,
    outcome::{KeepCheck, Outcome},
    plan::{Outline, Paper, PlanState, TaskState},
    progress::{FailedCheck, KnownConversation, Next, Progress},
    quoting::{last_line, quote},
    reason::Reason,
    record::{AccessTerms, Agents, Record, Subject, Terms},
    remark::Remark,
    request::{Request, Step, Wording},
    said::Said,
    skip::Skip,
    state::State,
    takeover::{Setback, hand_over},
    warning::Warning,
    wording::describe,
};
