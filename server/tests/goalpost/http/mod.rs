//! The HTTP API.

mod events;
mod guards;
mod review;
mod runs;
