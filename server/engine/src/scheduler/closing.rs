//! How a process stops working on its runs.

use std::sync::{Arc, Mutex, mpsc::Sender};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parting {
    /// The runs that are at work end as interrupted.
    Interrupt,
    /// Those in a copy go on when Goalpost is next started, as after a reboot.
    Suspend,
    /// Not before all is done.
    WhenIdle,
}

pub struct Request {
    pub parting: Parting,
    /// It is told once the work has ended.
    pub closed: Sender<()>,
}

/// Set when the process is closing.
pub type Closing = Arc<Mutex<Option<Request>>>;
