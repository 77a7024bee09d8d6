//! Finds out from a request's context who is calling.

use axum::http::request::Parts;
use rmcp::{RoleServer, service::RequestContext};
use tokio_util::sync::CancellationToken;

use super::clients;
use crate::caller::{Caller, Principal};

/// What the HTTP transport attaches to each request that it lets in.
#[derive(Clone)]
pub(super) struct HttpClient {
    pub(super) principal: Principal,
    pub(super) disconnected: CancellationToken,
    /// Without an event stream, nothing can be sent ahead of the result.
    pub(super) accepts_streams: bool,
}

pub(super) fn caller(context: &RequestContext<RoleServer>) -> Caller {
    let (principal, disconnected) = http_client(context)
        .map(|client| (client.principal.clone(), client.disconnected.clone()))
        .unwrap_or_default();
    Caller {
        principal,
        disconnected,
        max_content_bytes: context
            .client_info()
            .and_then(|client| clients::max_content_bytes(&client.name)),
    }
}

/// Whether a request to the client can reach it while its call is open.
pub(super) fn can_push(context: &RequestContext<RoleServer>) -> bool {
    http_client(context).is_none_or(|client| client.accepts_streams)
}

fn http_client(context: &RequestContext<RoleServer>) -> Option<&HttpClient> {
    context.extensions.get::<Parts>()?.extensions.get()
}
