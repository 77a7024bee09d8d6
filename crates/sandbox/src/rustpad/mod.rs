//! Rustpad for tests: a stand-in or the real service, and people who type in it.
//!
//! A pad's `id` is written as a person would type it after the `#`, and opens the pad that a browser would.

mod fault;
mod instance;
mod pad;
mod person;
mod protocol;
mod service;
mod session;
mod stand_in;
mod state;
mod tab;

pub use fault::SocketFault;
pub use instance::Instance;
pub use person::Person;
pub use protocol::{Carets, Patch};
pub use stand_in::{Restart, StandIn};
pub use state::Options;
pub use tab::{Other, View};
