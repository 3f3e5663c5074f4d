//! What a run may reach, and the proxy through which it does.

mod door;
mod policy;
pub(crate) mod ports;
pub(crate) mod proxy;
mod reach;
pub mod relay;
mod upstream;

pub(crate) use self::{door::connect_to_loopback, upstream::read_head};
pub use self::{
    door::{Door, free_port, ports_of_descendants},
    policy::Network,
    reach::{Reach, addresses_in},
};
