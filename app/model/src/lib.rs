//! The types and pure rules that browser and server share. Nothing here does I/O.

/// Marks a type that travels as JSON.
macro_rules! wire {
    ($item:item) => {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

pub mod agent;
pub mod allowance;
pub mod answers;
pub mod attempts;
pub mod backlog;
pub mod copy;
pub mod draft;
pub mod event;
pub mod evidence;
pub mod file_tree;
pub mod folder;
pub mod forge;
pub mod form;
pub mod inbox;
pub mod limit_text;
pub mod limits;
pub mod markup;
pub mod message;
pub mod metric;
pub mod notification;
pub mod phrase;
pub mod plan;
pub mod prelude;
pub mod preset;
pub mod preview;
pub mod problem;
pub mod prompt;
pub mod requirement;
pub mod review;
pub mod run;
pub mod schedule;
pub mod scope;
pub mod settings;
pub mod share;
pub mod skill;
pub mod spending;
pub mod submission;
pub mod variables;

pub use phrase::{Locale, Phrase};
pub use problem::{ApiError, Problem, ProblemKind};
