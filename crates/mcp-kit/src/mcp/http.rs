//! Streamable HTTP, for clients that cannot start a process.

use std::{io, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, Method, StatusCode, header, uri::Authority},
    response::{IntoResponse, Response},
    routing::{any, get},
    serve::ListenerExt,
};
use rmcp::transport::streamable_http_server::{
    SessionManager, StreamableHttpServerConfig, StreamableHttpService,
    session::local::LocalSessionManager,
};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use super::{MOST_MESSAGE_BYTES, handler::Handler};
use crate::{Service, dispatch::Dispatcher, settings::Listener};

const MOST_SESSIONS: usize = 256;
/// How long a result is kept for a client whose stream broke. Results are large, so not long.
const RESUME_WINDOW: Duration = Duration::from_secs(10);
const SESSION_HEADER: &str = "mcp-session-id";

struct Endpoint<S> {
    mcp: StreamableHttpService<Handler<S>, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    token: SecretString,
}

pub(super) async fn serve<S: Service>(
    dispatcher: Arc<Dispatcher<S>>,
    listener: Listener,
) -> io::Result<()> {
    let Listener {
        address,
        token,
        allowed_hosts,
    } = listener;
    let socket = TcpListener::bind(address).await.map_err(|error| {
        io::Error::other(format!(
            "Cannot listen on {address}: {error}. Check {}.",
            S::PROFILE.variable("HTTP_ADDR")
        ))
    })?;
    tracing::info!("serving MCP at http://{}/mcp", socket.local_addr()?);

    let config = StreamableHttpServerConfig::default()
        .with_allowed_hosts(allowed_hosts.iter().map(Authority::as_str))
        .with_allowed_origins(allowed_hosts.iter().flat_map(origins))
        .enforce_origin_validation()
        .with_max_request_body_bytes(MOST_MESSAGE_BYTES);
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.completed_cache_ttl = RESUME_WINDOW;
    let sessions = Arc::new(sessions);
    let mcp = StreamableHttpService::new(
        move || Ok(Handler::new(Arc::clone(&dispatcher))),
        Arc::clone(&sessions),
        config,
    );
    let routes = Router::new()
        .route("/mcp", any(answer::<S>))
        .route("/healthz", get("ok\n"))
        .with_state(Arc::new(Endpoint {
            mcp,
            sessions,
            token,
        }));

    // A result follows its headers in a write of its own, which Nagle's algorithm would hold for 40 ms.
    let socket = socket.tap_io(|connection| drop(connection.set_nodelay(true)));
    axum::serve(socket, routes).await
}

async fn answer<S: Service>(
    State(endpoint): State<Arc<Endpoint<S>>>,
    request: Request,
) -> Response {
    if !bears(request.headers(), &endpoint.token) {
        let advice = format!(
            "Send the header Authorization: Bearer <{}>.\n",
            S::PROFILE.variable("HTTP_TOKEN")
        );
        return (
            StatusCode::UNAUTHORIZED,
            [(header::WWW_AUTHENTICATE, "Bearer")],
            advice,
        )
            .into_response();
    }
    let had_session = request.headers().contains_key(SESSION_HEADER);
    let ends_session = request.method() == Method::DELETE;
    let response = endpoint.mcp.handle(request).await;
    // The official Python client takes rmcp's 202 for a failure.
    if ends_session && response.status().is_success() {
        return StatusCode::NO_CONTENT.into_response();
    }
    // Only the reply tells whether a request opens a session.
    let opened = response
        .headers()
        .get(SESSION_HEADER)
        .filter(|_| !had_session)
        .and_then(|id| id.to_str().ok());
    if let Some(id) = opened.map(Arc::from)
        && endpoint.sessions.sessions.read().await.len() > MOST_SESSIONS
    {
        // If closing fails, the session still ends when it has been idle.
        let _ = endpoint.sessions.close_session(&id).await;
        let advice =
            format!("{MOST_SESSIONS} sessions are open. An idle one ends after 5 minutes.\n");
        return (
            StatusCode::SERVICE_UNAVAILABLE,
            [(header::RETRY_AFTER, "60")],
            advice,
        )
            .into_response();
    }
    response.into_response()
}

fn bears(headers: &HeaderMap, token: &SecretString) -> bool {
    let credentials = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    credentials.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && given
                .trim()
                .as_bytes()
                .ct_eq(token.expose_secret().as_bytes())
                .into()
    })
}

/// A web page may call only if it is itself served from an allowed host.
fn origins(host: &Authority) -> [String; 2] {
    let any_port = if host.port().is_some() { "" } else { ":*" };
    ["http", "https"].map(|scheme| format!("{scheme}://{host}{any_port}"))
}
