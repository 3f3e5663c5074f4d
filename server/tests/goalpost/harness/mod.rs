//! What the tests share. Each starts with `World::new()`, and then runs Goalpost in that world
//! with the functions of `cli`, or as a server with `TestApp::serve`.

mod acp_agent;
mod app;
pub mod cli;
mod client;
mod event_stream;
mod plain_agent;
mod privileges;
mod process;
mod replies;
mod residents;
mod response;
mod wait;
mod world;

pub use goalpost_testing::Folder;
pub use rustix::process::Signal;

pub use self::{
    acp_agent::{AcpAction, AcpAgent},
    app::TestApp,
    cli::{DEFAULT_GOAL, goal_args},
    client::{Client, goal_submission},
    plain_agent::PlainAgent,
    process::{Outcome, Process},
    replies::{
        assert_contains, assert_ending, assert_in_order, assert_includes, changed_paths, reason,
        text_of,
    },
    residents::residents_of,
    response::Response,
    wait::{wait_until, wait_until_within},
    world::World,
};
