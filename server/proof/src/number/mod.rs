//! What makes a gain in a number hard to fake, or to imagine.

mod benchmark;
mod noise;
mod reading;

pub use self::{
    benchmark::Tampering,
    noise::{Comparison, Samples, Standing, is_steady, median, noise_of},
    reading::{Comma, Reading, Unreadable},
};
