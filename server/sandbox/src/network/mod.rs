//! What a run may reach, and the proxy through which it does.

mod policy;
pub(crate) mod ports;
pub(crate) mod proxy;
mod reach;
pub(crate) mod relay;
mod upstream;

pub(crate) use self::upstream::read_head;
pub use self::{
    policy::Network,
    reach::{Reach, addresses_in},
};
