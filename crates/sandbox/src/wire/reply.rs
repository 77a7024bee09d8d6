//! Building HTTP replies.

use std::io::Write;

use axum::body::Body;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};

/// A reply whose body is still whole, so that a fault can tamper with it.
pub(crate) type Reply = axum::http::Response<Bytes>;

pub(crate) const HTML: &str = "text/html; charset=utf-8";
pub(crate) const TEXT: &str = "text/plain; charset=utf-8";

/// A reply without a content type.
pub(crate) fn bare(status: u16, body: impl Into<Bytes>) -> Reply {
    let mut reply = Reply::new(body.into());
    *reply.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    reply
}

pub(crate) fn typed(status: u16, content_type: &str, body: impl Into<Bytes>) -> Reply {
    with_header(bare(status, body), header::CONTENT_TYPE, content_type)
}

pub(crate) fn with_header(mut reply: Reply, name: HeaderName, value: &str) -> Reply {
    if let Ok(value) = HeaderValue::from_str(value) {
        reply.headers_mut().insert(name, value);
    }
    reply
}

pub(crate) fn gzipped(reply: Reply) -> Reply {
    let reply = reply.map(|body| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        // Writing to memory cannot fail.
        encoder
            .write_all(&body)
            .and_then(|()| encoder.finish())
            .unwrap_or_default()
            .into()
    });
    with_header(reply, header::CONTENT_ENCODING, "gzip")
}

pub(super) fn whole(reply: Reply) -> axum::response::Response {
    reply.map(Body::from)
}
