//! Stateful stand-ins for Rustpad and Linkwarden on loopback, with faults to switch on.
//!
//! Each service has an `Instance`, which is the real service when the environment names one, and a
//! `StandIn`, which is never real and adds the switches. What lies between a client and either
//! stand-in (a proxy, a slow or broken network) is the [`Wire`].

pub mod linkwarden;
pub mod rustpad;
pub mod sample;
mod support;
mod wire;

pub use support::loopback_client;
pub use wire::{Fault, Hold, Relay, Seen, When, Wire};
