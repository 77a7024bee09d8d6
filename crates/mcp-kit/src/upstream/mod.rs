//! Outgoing HTTP: one client for the configured instance, so that TLS, headers, proxies and
//! deadlines are set once for requests and WebSockets alike.

mod client;
mod error;
mod request;
mod response;

pub use reqwest::{Method, StatusCode, Upgraded};

pub(crate) use self::client::{Connection, Tls, is_loopback};
pub use self::{
    client::{Upstream, plain_client},
    error::{Failure, HttpError, root_cause},
    request::{Request, Streamed},
    response::Response,
};
