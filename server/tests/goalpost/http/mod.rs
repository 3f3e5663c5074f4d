//! The HTTP API.

mod browser_key;
mod events;
mod guards;
mod review;
mod runs;
