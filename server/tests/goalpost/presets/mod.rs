//! Loading presets, their requirements, and the prompts that they render.

mod bad_input;
mod check;
mod gate;
mod render;
pub mod support;
