//! The ways in which one HTTP exchange can go wrong.

use std::convert::Infallible;
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderMap, header};
use axum::response::Response;
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use futures_util::{Stream, StreamExt, stream};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::reply::{self, HTML, Reply, typed, whole, with_header};

const LOGIN_PAGE: &str = "<!doctype html><html><head><title>Sign in</title></head>\
    <body><form method=\"post\"><input name=\"password\" type=\"password\"></form></body></html>";
const GATEWAY_PAGE: &str =
    "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1></body></html>";
static SPACES: [u8; 1 << 16] = [b' '; 1 << 16];

/// What happens to a request. [`Fault::takes_effect`] says whether the service still carries it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The connection stays open and silent.
    NoAnswer,
    /// The request is carried out, and the connection then stays silent.
    NoAnswerAfter,
    /// The true status, then one byte every half second, without end.
    Trickle,
    /// The connection is reset before the request is carried out.
    ResetBefore,
    /// The connection is reset after the request is carried out.
    ResetAfter,
    /// 429 with `Retry-After`.
    TooManyRequests {
        /// In seconds.
        retry_after: u32,
    },
    /// A proxy's 502 page; the service never saw the request.
    BadGateway,
    /// A proxy's 502 page, although the service carried the request out.
    BadGatewayAfter,
    /// A proxy's login page, with status 200.
    LoginPage,
    /// 302 to `/login` on the same port, where the log shows whether it was followed.
    Redirect,
    /// Half of the announced body, then the connection ends.
    CutOff,
    /// The true status and a body without end, at full speed.
    Oversized,
    /// The true status and a few megabytes of gzip that unpack to over a gigabyte.
    Compressed,
    /// The true JSON, with a field that no version has in every object.
    UnknownFields,
    /// The true JSON, with null for every field but ids and nested records and lists.
    NullFields,
    /// A 500 whose body repeats the request's headers.
    EchoHeaders,
    /// This reply in place of the service's, as JSON if the body is valid JSON and as plain text otherwise.
    Reply {
        /// The HTTP status.
        status: u16,
        /// The whole body.
        body: &'static str,
    },
    /// The true reply, this much later. The request is carried out at once.
    Slow(Duration),
}

/// The error that makes the server reset a connection.
#[derive(Debug, thiserror::Error)]
#[error("the connection is to be reset")]
pub(super) struct Reset;

impl Fault {
    /// One of each kind that needs no choice of reply or delay.
    pub const ALL: [Self; 16] = [
        Self::NoAnswer,
        Self::NoAnswerAfter,
        Self::Trickle,
        Self::ResetBefore,
        Self::ResetAfter,
        Self::TooManyRequests { retry_after: 1 },
        Self::BadGateway,
        Self::BadGatewayAfter,
        Self::LoginPage,
        Self::Redirect,
        Self::CutOff,
        Self::Oversized,
        Self::Compressed,
        Self::UnknownFields,
        Self::NullFields,
        Self::EchoHeaders,
    ];

    /// Whether the service carries out a request that meets this fault.
    pub fn takes_effect(self) -> bool {
        !matches!(
            self,
            Self::NoAnswer
                | Self::ResetBefore
                | Self::TooManyRequests { .. }
                | Self::BadGateway
                | Self::LoginPage
                | Self::Redirect
                | Self::EchoHeaders
                | Self::Reply { .. }
        )
    }

    /// Whether a client gets out of this fault only by its own deadline.
    pub fn stalls(self) -> bool {
        matches!(self, Self::NoAnswer | Self::NoAnswerAfter | Self::Trickle)
    }

    pub(super) async fn strike(
        self,
        headers: &HeaderMap,
        answer: impl Future<Output = Reply>,
    ) -> Result<Response, Reset> {
        let truth = if self.takes_effect() {
            answer.await
        } else {
            Reply::default()
        };
        Ok(match self {
            Self::NoAnswer | Self::NoAnswerAfter => std::future::pending().await,
            Self::ResetBefore | Self::ResetAfter => return Err(Reset),
            Self::Trickle => streamed(
                truth,
                stream::repeat(()).then(|()| async {
                    sleep(Duration::from_millis(500)).await;
                    Bytes::from_static(b" ")
                }),
            ),
            Self::TooManyRequests { retry_after } => {
                let refusal = typed(429, reply::TEXT, "Too Many Requests");
                whole(with_header(
                    refusal,
                    header::RETRY_AFTER,
                    &retry_after.to_string(),
                ))
            }
            Self::BadGateway | Self::BadGatewayAfter => whole(typed(502, HTML, GATEWAY_PAGE)),
            Self::LoginPage => whole(typed(200, HTML, LOGIN_PAGE)),
            Self::Redirect => whole(with_header(
                typed(302, HTML, "Found"),
                header::LOCATION,
                "/login",
            )),
            Self::CutOff => cut_off(truth),
            Self::Oversized => streamed(truth, stream::repeat(Bytes::from_static(&SPACES))),
            Self::Compressed => streamed(
                with_header(truth, header::CONTENT_ENCODING, "gzip"),
                gzip_of_spaces(),
            ),
            Self::UnknownFields => rewritten(truth, add_unknown_fields),
            Self::NullFields => rewritten(truth, null_fields),
            Self::EchoHeaders => {
                let lines = headers.iter().map(|(name, value)| {
                    format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))
                });
                let message = format!("Request failed. {}", lines.collect::<Vec<_>>().join("; "));
                whole(typed(
                    500,
                    "application/json",
                    json!({ "response": message }).to_string(),
                ))
            }
            Self::Reply { status, body } => {
                let is_json = serde_json::from_str::<Value>(body).is_ok();
                whole(typed(
                    status,
                    if is_json {
                        "application/json"
                    } else {
                        reply::TEXT
                    },
                    body,
                ))
            }
            Self::Slow(delay) => {
                sleep(delay).await;
                whole(truth)
            }
        })
    }
}

fn streamed(head: Reply, chunks: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    head.map(|_| Body::from_stream(chunks.map(Ok::<_, Infallible>)))
}

fn cut_off(truth: Reply) -> Response {
    let length = truth.body().len().max(1);
    let half = truth.body().slice(..length / 2);
    let end = stream::once(async {
        // Lets the first half leave before the error ends the connection.
        tokio::task::yield_now().await;
        Err(std::io::Error::other("cut off"))
    });
    with_header(truth, header::CONTENT_LENGTH, &length.to_string())
        .map(|_| Body::from_stream(stream::iter([Ok(half)]).chain(end)))
}

/// A flushed deflate block that follows only spaces can be repeated at will, so little is ever compressed.
fn gzip_of_spaces() -> impl Stream<Item = Bytes> {
    static BLOCKS: LazyLock<[Bytes; 2]> = LazyLock::new(|| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        [(); 2].map(|()| {
            // Writing to memory cannot fail.
            let _ = encoder.write_all(&SPACES).and_then(|()| encoder.flush());
            std::mem::take(encoder.get_mut()).into()
        })
    });
    let [first, next] = BLOCKS.clone();
    stream::iter([first]).chain(stream::repeat(Bytes::from(next.repeat(64))).take(512))
}

fn rewritten(truth: Reply, change: fn(&mut Value)) -> Response {
    whole(truth.map(|body| match serde_json::from_slice(&body) {
        Ok(mut value) => {
            change(&mut value);
            value.to_string().into()
        }
        Err(_) => body,
    }))
}

fn add_unknown_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(add_unknown_fields),
        Value::Object(fields) => {
            fields.values_mut().for_each(add_unknown_fields);
            fields.insert(
                "addedLater".to_owned(),
                json!({ "kind": "unknown", "values": [1, null] }),
            );
        }
        _ => {}
    }
}

fn null_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(null_fields),
        Value::Object(fields) => {
            for (name, field) in fields {
                if field.is_array() || field.is_object() {
                    null_fields(field);
                } else if name != "id" && !name.ends_with("Id") {
                    *field = Value::Null;
                }
            }
        }
        _ => {}
    }
}
