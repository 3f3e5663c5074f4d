//! Runs: submitting them, deciding when they start, driving their rounds, and keeping them.
//!
//! The engine is synchronous. A run has a thread only while it works.
//!
//! What a user does is in `submit`, `history`, `decide` and `follow`. Below those, from the top down:
//! `scheduler`, `work`, `keep`, `checks`, `boundary`, `copies`, `store`, and the stored types in `run`.

mod boundary;
mod checks;
pub mod clock;
mod copies;
mod decide;
mod engine;
mod follow;
mod forge;
pub mod history;
mod keep;
mod notify;
mod preview;
mod project;
mod run;
pub mod scheduler;
mod schedules;
mod settings;
mod store;
pub mod submit;
mod work;

pub use goalpost_workspace::Direction;

pub use self::{
    boundary::agent_access::is_agents_setting,
    decide::ShellEnding,
    engine::{Engine, Options},
    settings::{
        Settings, agent_probe,
        allowed::Audience,
        home::{DEFAULT_PORT, Home},
        host::{describe_copying, describe_host},
    },
    store::{attachments, bell, runs::RunFilter},
};
