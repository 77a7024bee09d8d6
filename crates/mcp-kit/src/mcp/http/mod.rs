//! Streamable HTTP, for clients that cannot start a process.

mod access;
mod endpoint;
mod replies;
mod sessions;

use std::{io, sync::Arc};

use axum::{
    Router,
    extract::Request,
    http::StatusCode,
    routing::{any, get},
    serve::ListenerExt,
};
use tokio::net::TcpListener;

use self::{access::Access, endpoint::Endpoint};
use crate::{dispatch::Dispatcher, oauth::OAuthConfig, service::Service, settings::Listener};

pub(super) async fn serve<S: Service>(
    dispatcher: Arc<Dispatcher<S>>,
    listener: Listener,
) -> io::Result<()> {
    let address = listener.address;
    let socket = TcpListener::bind(address).await.map_err(|error| {
        io::Error::other(format!(
            "Cannot listen on {address}: {error}. Check {}.",
            S::PROFILE.variable("HTTP_ADDR")
        ))
    })?;
    tracing::info!("serving MCP at http://{}/mcp", socket.local_addr()?);

    let endpoint = Arc::new(Endpoint::new(dispatcher, &listener.allowed_hosts));
    let metadata = metadata_routes(listener.oauth.as_ref());
    let access = Arc::new(Access::new(S::PROFILE, listener));
    let mcp =
        any(
            async move |request: Request| match access.authenticate(request.headers()).await {
                Ok(principal) => endpoint.answer(principal, request).await,
                Err(refusal) => refusal,
            },
        );
    let routes = Router::new()
        .route("/mcp", mcp.clone())
        .route("/mcp/", mcp)
        .route("/healthz", get("ok\n"))
        .merge(metadata);

    // A result follows its headers in a write of its own, which Nagle's algorithm would hold for 40 ms.
    let socket = socket.tap_io(|connection| drop(connection.set_nodelay(true)));
    axum::serve(socket, routes).await
}

/// Clients look for the metadata with and without the endpoint's path behind the well-known one.
fn metadata_routes(oauth: Option<&OAuthConfig>) -> Router {
    let Some(config) = oauth else {
        return Router::new();
    };
    let document = config.metadata().to_string().into_bytes();
    let metadata = get(async move || replies::json(StatusCode::OK, document));
    let path = OAuthConfig::METADATA_PATH;
    Router::new()
        .route(path, metadata.clone())
        .route(&format!("{path}/{{*endpoint}}"), metadata)
}
