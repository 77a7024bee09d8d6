//! Rustpad's protocol: two HTTP routes and a WebSocket per pad. It knows nothing of MCP.

mod connection;
mod decode;
mod deliver;
mod error;
mod instance;
mod pool;
mod seen;
mod socket;
mod wire;

#[cfg(test)]
mod tests;

pub(crate) use self::{
    deliver::{Delivery, WhyUnknown},
    error::SocketError,
    instance::Client,
    pool::Lease,
};
