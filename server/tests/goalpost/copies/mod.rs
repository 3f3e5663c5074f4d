//! Runs in a private copy, and what becomes of them.

mod commands;
mod faults;
mod going_on;
mod isolation;
mod keep_as_branch;
mod keep_as_files;
mod layouts;
mod own_path;
mod pull_request;
mod support;
