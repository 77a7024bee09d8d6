//! rmcp answers with an event stream. This turns it into what the client accepts.

use axum::{
    body::{Body, BodyDataStream, Bytes},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use rmcp::{
    ErrorData,
    model::{JsonRpcMessage, ServerJsonRpcMessage},
};
use serde::{Deserialize, de::IgnoredAny};
use tokio_util::sync::DropGuard;

const JSON: &str = "application/json";
const EVENT_STREAM: &str = "text/event-stream";
/// The only `Accept` with which rmcp serves a request.
pub(super) const BOTH_FORMATS: HeaderValue =
    HeaderValue::from_static("application/json, text/event-stream");

/// How a client wants its replies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Stream,
    Json,
    /// `*/*`, as plain HTTP clients send: JSON, unless a message must go ahead of the result.
    Either,
}

impl Format {
    /// `None` if the client accepts neither JSON nor a stream.
    pub(super) fn accepted(headers: &HeaderMap) -> Option<Self> {
        let ranges: Vec<_> = headers
            .get_all(header::ACCEPT)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|list| list.split(','))
            .filter_map(media_range)
            .collect();
        let named = |name: &str| {
            let range = ranges
                .iter()
                .find(|range| range.0.eq_ignore_ascii_case(name));
            range.map(|&(_, is_accepted)| is_accepted)
        };
        let anything = named("*/*").unwrap_or(ranges.is_empty());
        let json = named(JSON).or(named("application/*")).unwrap_or(anything);
        match named(EVENT_STREAM).or(named("text/*")) {
            Some(true) => Some(Self::Stream),
            None if anything => Some(if json { Self::Either } else { Self::Stream }),
            _ => json.then_some(Self::Json),
        }
    }
}

/// One entry of `Accept`, and whether it is wanted: a weight of zero refuses it.
fn media_range(entry: &str) -> Option<(&str, bool)> {
    let mut parts = entry.split(';').map(str::trim);
    let name = parts.next().filter(|name| !name.is_empty())?;
    let weight = parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok());
    Some((name, weight != Some(0.0)))
}

pub(super) fn is_stream(response: &Response) -> bool {
    let media_type = response.headers().get(header::CONTENT_TYPE);
    media_type.is_some_and(|value| value == EVENT_STREAM)
}

/// Answers in `format`, and holds `connected` for as long as the client waits for the result.
pub(super) async fn convert(response: Response, format: Format, connected: DropGuard) -> Response {
    if !is_stream(&response) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let mut events = body.into_data_stream();
    let first = match format {
        Format::Stream => None,
        Format::Json => final_event(&mut events).await,
        Format::Either => next_event(&mut events).await,
    };
    if format != Format::Stream && first.as_ref().is_none_or(|event| event.is_final) {
        let Some(event) = first else {
            // The request was cancelled, or its session ended.
            return StatusCode::NO_CONTENT.into_response();
        };
        head.headers
            .insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        return Response::from_parts(head, event.json.into());
    }
    let events = stream::iter(first.map(|event| Ok(event.frame))).chain(events);
    let guarded = events.inspect(move |_| {
        let _held = &connected;
    });
    Response::from_parts(head, Body::from_stream(guarded))
}

/// The result or error that ends a stream, as JSON.
pub(super) async fn final_message(response: Response) -> Option<Bytes> {
    let event = final_event(&mut response.into_body().into_data_stream()).await?;
    Some(event.json)
}

pub(super) fn json(status: StatusCode, body: Vec<u8>) -> Response {
    (status, [(header::CONTENT_TYPE, JSON)], body).into_response()
}

pub(super) fn error(status: StatusCode, error: ErrorData) -> Response {
    json(status, encode(&JsonRpcMessage::error(error, None)))
}

pub(super) fn encode(message: &ServerJsonRpcMessage) -> Vec<u8> {
    serde_json::to_vec(message).unwrap_or_default()
}

/// An event that carries a message.
struct Event {
    frame: Bytes,
    json: Bytes,
    /// It is the reply, and not a request or notification ahead of it.
    is_final: bool,
}

#[derive(Deserialize)]
struct Envelope {
    method: Option<IgnoredAny>,
}

async fn final_event(events: &mut BodyDataStream) -> Option<Event> {
    loop {
        let event = next_event(events).await?;
        if event.is_final {
            return Some(event);
        }
    }
}

/// rmcp writes each event as one frame, with its JSON on one line.
async fn next_event(events: &mut BodyDataStream) -> Option<Event> {
    loop {
        let frame = events.next().await?.ok()?;
        let mut lines = frame.split(|&byte| byte == b'\n');
        if let Some(data) = lines.find_map(|line| line.strip_prefix(b"data:"))
            && let Ok(Envelope { method }) = serde_json::from_slice(data)
        {
            return Some(Event {
                json: frame.slice_ref(data.trim_ascii()),
                is_final: method.is_none(),
                frame,
            });
        }
    }
}
