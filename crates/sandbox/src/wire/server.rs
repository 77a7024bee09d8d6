//! Serves a stand-in on two loopback ports: one behind the [`Wire`], one direct for the sandbox's helpers.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use axum::http::header;
use axum::response::Response;
use bytes::Bytes;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, Interest};
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;

use super::fault::Reset;
use super::listener::{Background, accept_each, listen};
use super::reply::{self, Reply};
use super::{Action, Seen, Wire, delay};

/// A request whose body has been read.
pub(crate) type Request = axum::http::Request<Bytes>;

/// Where a request came from.
#[derive(Clone)]
pub(crate) struct Origin {
    /// False for the sandbox's own helpers, which no fault may touch.
    pub(crate) through_wire: bool,
    /// Cancelled when the connection must end, also after an upgrade.
    pub(crate) hang_up: CancellationToken,
    /// A second handle on the connection, which therefore stays open until every clone of this is dropped.
    socket: Arc<TcpStream>,
}

impl Origin {
    /// Discards whatever the client sends, until it closes the connection.
    pub(crate) async fn client_gone(&self) {
        while self.socket.readable().await.is_ok() {
            match self.socket.try_read(&mut [0; 4096]) {
                Ok(1..) => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                _ => break,
            }
        }
    }

    /// Sends bytes around the protocol's own framing.
    pub(crate) async fn write_raw(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let written = self
                .socket
                .async_io(Interest::WRITABLE, || {
                    SockRef::from(&*self.socket).send(bytes)
                })
                .await?;
            bytes = bytes.get(written..).unwrap_or_default();
        }
        Ok(())
    }

    /// Makes the client see the end of the connection.
    pub(crate) fn close(&self) {
        // Fails only if the connection has ended already.
        let _ = SockRef::from(&*self.socket).shutdown(std::net::Shutdown::Both);
    }
}

/// What answers requests.
pub(crate) trait Service: Send + Sync + 'static {
    /// Replies of this many bytes or more are compressed for clients that accept it.
    const GZIP_FROM: usize = usize::MAX;

    fn answer(
        self: Arc<Self>,
        request: Request,
        origin: Origin,
    ) -> impl Future<Output = Reply> + Send;
}

/// A running service; it stops when this is dropped.
pub(crate) struct Server {
    pub(crate) url: String,
    pub(crate) direct_url: String,
    pub(crate) wire: Arc<Wire>,
    _background: Background,
}

impl Server {
    pub(crate) fn start<S: Service>(service: Arc<S>) -> Result<Self> {
        // Tests run dozens of stand-ins at once, and a shell on macOS allows only 256 descriptors.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let wire = Arc::new(Wire::default());
        let (front, url) = listen()?;
        let (side, direct_url) = listen()?;
        let door = |listener, wire: Option<Arc<Wire>>| {
            let service = service.clone();
            accept_each(listener, move |stream| {
                connect(stream, service.clone(), wire.clone())
            })
        };
        let doors =
            futures_util::future::try_join(door(front, Some(wire.clone())), door(side, None));
        Ok(Self {
            url,
            direct_url,
            wire,
            _background: Background::run(doors)?,
        })
    }
}

async fn connect<S: Service>(
    stream: TcpStream,
    service: Arc<S>,
    wire: Option<Arc<Wire>>,
) -> io::Result<()> {
    let (round_trip, hang_up) = wire.as_ref().map_or_else(Default::default, |wire| {
        let state = wire.0.lock();
        (state.round_trip, state.hang_up.clone())
    });
    let socket = Arc::new(TcpStream::from_std(
        SockRef::from(&stream).try_clone()?.into(),
    )?);
    let origin = Origin {
        through_wire: wire.is_some(),
        hang_up,
        socket: socket.clone(),
    };
    let served = if round_trip.is_zero() {
        serve(stream, service, wire, origin).await
    } else {
        serve(delay::delayed(stream, round_trip), service, wire, origin).await
    };
    let was_reset = |error: hyper::Error| {
        std::error::Error::source(&error).is_some_and(|cause| cause.is::<Reset>())
    };
    if served.is_err_and(was_reset) {
        SockRef::from(&*socket).set_linger(Some(Duration::ZERO))?;
    }
    Ok(())
}

async fn serve<S: Service>(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    service: Arc<S>,
    wire: Option<Arc<Wire>>,
    origin: Origin,
) -> hyper::Result<()> {
    let (hang_up, socket) = (origin.hang_up.clone(), origin.socket.clone());
    let handler =
        service_fn(move |request| exchange(request, service.clone(), wire.clone(), origin.clone()));
    let connection = http1::Builder::new()
        .serve_connection(TokioIo::new(stream), handler)
        .with_upgrades();
    let served = hang_up.run_until_cancelled(connection).await;
    served.unwrap_or_else(|| {
        // A request that is being held has a handle of its own on the connection.
        let _ = SockRef::from(&*socket).shutdown(std::net::Shutdown::Both);
        Ok(())
    })
}

async fn exchange<S: Service>(
    request: hyper::Request<Incoming>,
    service: Arc<S>,
    wire: Option<Arc<Wire>>,
    origin: Origin,
) -> Result<Response, Reset> {
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(Body::new(body), usize::MAX)
        .await
        .map_err(|_| Reset)?;
    let headers = head.headers.clone();
    let action = wire.and_then(|wire| {
        let (method, target) = (head.method.to_string(), head.uri.to_string());
        wire.admit(Seen {
            method,
            target,
            headers: headers.clone(),
            body: body.clone(),
        })
    });
    let answer = service.answer(Request::from_parts(head, body), origin);
    let reply = match action {
        None => answer.await,
        Some(Action::Fail(fault)) => return fault.strike(&headers, answer).await,
        // A task of its own, because a server goes on with a request whose client has given up.
        Some(Action::Hold(holder)) => tokio::spawn(async move {
            holder.wait().await;
            answer.await
        })
        .await
        .map_err(|_| Reset)?,
    };
    let accepted = headers
        .get(header::ACCEPT_ENCODING)
        .and_then(|value| value.to_str().ok());
    let kind = reply
        .headers()
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok());
    let compress = reply.body().len() >= S::GZIP_FROM
        && accepted.is_some_and(|codings| codings.contains("gzip"))
        && kind.is_some_and(|kind| kind.starts_with("text/") || kind.contains("json"));
    Ok(reply::whole(if compress {
        reply::gzipped(reply)
    } else {
        reply
    }))
}
