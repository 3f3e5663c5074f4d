//! A data folder that an earlier release wrote opens whole, and its runs can be carried on.

mod copies;
mod fixture;
mod going_on;
mod reading;
mod requests;
mod settings;
mod unattended;
mod undoing;
