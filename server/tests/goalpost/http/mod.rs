//! The HTTP API.

mod events;
mod guards;
mod runs;
