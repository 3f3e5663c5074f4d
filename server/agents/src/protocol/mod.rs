//! One module per protocol. Each is a state machine without I/O: lines go in, signals come out.
//! The one way out is a `LocalServer`, which the engine may lend.

mod acp;
mod claude;
mod codex;
mod conversation;
mod draft;
mod failure;
mod json;
mod kind;
mod launch;
mod outbox;
mod pi;
mod plain;
mod reset;
mod rpc;
mod setup;
mod signal;
mod warning;
mod wording;

pub(crate) use self::launch::launch;
pub use self::{
    acp::Quirks,
    conversation::Conversation,
    failure::Failure,
    kind::Protocol,
    launch::Launch,
    outbox::Outbox,
    reset::Reset,
    setup::{ConversationId, LocalServer, OtherFolder, Setup},
    signal::{LogQuery, Reply, Signal},
    warning::AgentWarning,
};
