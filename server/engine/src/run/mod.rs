//! What is stored of a run. These types are a storage format: a new field needs a default.

mod attempt_set;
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
mod ranking;
mod reason;
mod record;
mod remark;
mod request;
mod said;
mod search;
mod skip;
mod state;
mod takeover;
mod warning;
mod wording;

pub use self::{
    attempt_set::AttemptSet,
    decision::{Branch, Decision, FilesState, KeptAsFiles, KeptBy, PullRequestLink},
    denied::{Cure, Denied, action_of},
    ending::Ending,
    failing::Failing,
    outcome::{KeepCheck, Outcome},
    plan::{Outline, Paper, PlanState, TaskState},
    progress::{FailedCheck, KnownConversation, Next, Progress},
    quoting::{last_line, quote},
    ranking::Field,
    reason::Reason,
    record::{AccessTerms, Agents, Record, Subject, Terms},
    remark::Remark,
    request::{Request, Step, Wording},
    said::Said,
    search::{Search, Stance},
    skip::Skip,
    state::State,
    takeover::{Setback, hand_over},
    warning::Warning,
    wording::describe,
};
