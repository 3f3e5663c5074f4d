//! The stretch of a set of attempts. It starts them from one state, and waits for their ends.
//!
//! Then `cross_testing` runs each one's new tests on the others, and `tie` asks the reviewer.
//! The ranking itself is in `run`, since it holds after the set has ended too.

mod conductor;
mod cross_testing;
mod tie;

pub use self::conductor::{as_settled, conduct};
