//! Answers a request to `/mcp` from someone who has been let in.

use std::sync::Arc;

use axum::{
    body::{Body, Bytes, to_bytes},
    extract::Request,
    http::{HeaderMap, Method, StatusCode, header, request::Parts, uri::Authority},
    response::{IntoResponse, Response},
};
use futures_util::future::join_all;
use rmcp::{
    model::JsonRpcMessage,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};
use tokio_util::sync::CancellationToken;

use super::{
    replies::{self, BOTH_FORMATS, Format},
    sessions::{MAX_SESSIONS, Sessions},
};
use crate::{
    caller::Principal,
    dispatch::Dispatcher,
    mcp::{
        context::HttpClient,
        handler::Handler,
        message::{self, BATCH_REVISION, Batch, MAX_MESSAGE_BYTES},
    },
    service::Service,
};

const SESSION_HEADER: &str = "mcp-session-id";
const REVISION_HEADER: &str = "mcp-protocol-version";
const METHOD_HEADER: &str = "mcp-method";

pub(super) struct Endpoint<S> {
    mcp: StreamableHttpService<Handler<S>, LocalSessionManager>,
    sessions: Sessions,
}

impl<S: Service> Endpoint<S> {
    pub(super) fn new(dispatcher: Arc<Dispatcher<S>>, allowed_hosts: &[Authority]) -> Self {
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(allowed_hosts.iter().map(Authority::as_str))
            .with_allowed_origins(allowed_hosts.iter().flat_map(origins))
            .enforce_origin_validation()
            .with_max_request_body_bytes(MAX_MESSAGE_BYTES);
        let sessions = Sessions::new();
        let mcp = StreamableHttpService::new(
            move || Ok(Handler::new(Arc::clone(&dispatcher))),
            Arc::clone(&sessions.manager),
            config,
        );
        Self { mcp, sessions }
    }

    pub(super) async fn answer(&self, principal: Principal, request: Request) -> Response {
        let (mut head, body) = request.into_parts();
        if text(&head.headers, SESSION_HEADER)
            .is_some_and(|id| self.sessions.belongs_to_another(id, &principal))
        {
            // As for a session that does not exist, so the client opens one of its own.
            return (StatusCode::NOT_FOUND, "Not Found: Session not found").into_response();
        }
        let format = match (Format::accepted(&head.headers), only_streams(&head)) {
            _ if head.method == Method::DELETE => Format::Either,
            (Some(Format::Json), true) | (None, _) => return not_acceptable(&head),
            (Some(_), true) => Format::Stream,
            (Some(format), false) => format,
        };
        head.headers.insert(header::ACCEPT, BOTH_FORMATS);
        let Ok(body) = to_bytes(body, MAX_MESSAGE_BYTES).await else {
            return replies::error(StatusCode::PAYLOAD_TOO_LARGE, message::too_large());
        };

        let is_batch = head.method == Method::POST && message::is_batch(&body);
        let disconnected = CancellationToken::new();
        let connected = disconnected.clone().drop_guard();
        head.extensions.insert(HttpClient {
            principal: principal.clone(),
            disconnected,
            accepts_streams: format != Format::Json && !is_batch,
        });
        if is_batch {
            self.answer_batch(head, &body).await
        } else {
            let response = self.answer_one(head, body, principal).await;
            replies::convert(response, format, connected).await
        }
    }

    async fn answer_one(&self, head: Parts, body: Bytes, principal: Principal) -> Response {
        let had_session = head.headers.contains_key(SESSION_HEADER);
        let ends_session = head.method == Method::DELETE;
        let response = self.forward(head, body).await;
        // The official Python client takes rmcp's 202 for a failure.
        if ends_session && response.status().is_success() {
            return StatusCode::NO_CONTENT.into_response();
        }
        // Only the reply tells whether a request opens a session.
        let opened = text(response.headers(), SESSION_HEADER).filter(|_| !had_session);
        if let Some(id) = opened.map(Arc::from)
            && !self.sessions.admit(id, principal).await
        {
            let advice =
                format!("{MAX_SESSIONS} sessions are open. An idle one ends after 5 minutes.\n");
            let retry = [(header::RETRY_AFTER, "60")];
            return (StatusCode::SERVICE_UNAVAILABLE, retry, advice).into_response();
        }
        response
    }

    async fn answer_batch(&self, head: Parts, body: &[u8]) -> Response {
        // The header came with the revision after, so its absence stands for this one.
        let has_batch_revision = head.headers.contains_key(SESSION_HEADER)
            && text(&head.headers, REVISION_HEADER)
                .is_none_or(|revision| revision == BATCH_REVISION.as_str());
        let Batch {
            messages,
            mut errors,
        } = match Batch::parse(body, has_batch_revision) {
            Ok(batch) => batch,
            Err(error) => return replies::error(StatusCode::BAD_REQUEST, error),
        };
        let mut streams = Vec::new();
        for (index, (message, json)) in messages.into_iter().enumerate() {
            let item = Bytes::copy_from_slice(json.get().as_bytes());
            let response = self.forward(head.clone(), item).await;
            let status = response.status();
            if replies::is_stream(&response) {
                streams.push(replies::final_message(response));
            } else if index == 0 && !status.is_success() {
                // The host, the origin or the session is at fault, and nothing has run.
                return response;
            } else if let JsonRpcMessage::Request(request) = message {
                let error = message::invalid(&format!("The request was refused ({status})."));
                errors.push(JsonRpcMessage::error(error, Some(request.id)));
            }
        }
        let results = join_all(streams).await.into_iter().flatten();
        let items: Vec<_> = results
            .map(Vec::from)
            .chain(errors.iter().map(replies::encode))
            .collect();
        if items.is_empty() {
            return StatusCode::ACCEPTED.into_response();
        }
        let array = [b"[", items.join(&b',').as_slice(), b"]"].concat();
        replies::json(StatusCode::OK, array)
    }

    async fn forward(&self, head: Parts, body: Bytes) -> Response {
        let request = Request::from_parts(head, Body::from(body));
        self.mcp.handle(request).await.into_response()
    }
}

/// Whether the request asks for notifications, which no JSON reply can carry.
fn only_streams(head: &Parts) -> bool {
    head.method == Method::GET || text(&head.headers, METHOD_HEADER) == Some("subscriptions/listen")
}

fn not_acceptable(head: &Parts) -> Response {
    let advice = if only_streams(head) {
        "This request needs Accept: text/event-stream.\n"
    } else {
        "Send Accept: application/json, text/event-stream, or one of the two.\n"
    };
    (StatusCode::NOT_ACCEPTABLE, advice).into_response()
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A web page may call only if it is itself served from an allowed host.
fn origins(host: &Authority) -> [String; 2] {
    let any_port = if host.port().is_some() { "" } else { ":*" };
    ["http", "https"].map(|scheme| format!("{scheme}://{host}{any_port}"))
}
