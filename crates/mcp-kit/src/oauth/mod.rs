//! The server as an OAuth resource server: it checks access tokens, and issues none.

mod config;
mod doctor;
mod keys;
mod provider;
mod verifier;

pub(crate) use self::{
    config::OAuthConfig,
    doctor::check_provider,
    verifier::{Rejection, Verifier},
};
