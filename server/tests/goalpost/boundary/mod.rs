//! What a run can read, write and reach. Every secret, server and socket here is a decoy of the test's own.
#![cfg(target_os = "linux")]

mod company_proxy;
mod everyday_tools;
mod home;
mod limits;
mod network;
mod refusals;
mod scope;
mod services;
mod settings;
mod support;
