//! Tests that drive the real binary, through its command line and its HTTP API.
//!
//! What needs a browser or a real agent CLI is in `end2end/`.

mod attempts;
mod boundary;
mod copies;
mod faults;
mod harness;
mod http;
mod night;
mod numbers;
mod plans;
mod presets;
mod proof;
mod random_faults;
mod runs;
mod safety;
mod sources;
mod upgrade;
