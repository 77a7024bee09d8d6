//! Opening a pad's WebSocket, and following all that comes over it.

use std::{sync::Arc, time::Duration};

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use mcp_kit::{
    Upstream, offload, shorten,
    upstream::{Method, Upgraded},
};
use tokio::{
    sync::{Mutex, mpsc, watch},
    time::{Instant, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

use super::{
    decode::{self, Unreadable},
    error::{LOG_CEILING, SocketError},
    wire::{Incoming, UserCursor, UserInfo},
};
use crate::pad::{id::PadId, log::Author, state::Pad};

const READ_BUFFER: usize = 64 << 10;
const CLOSE_GRACE: Duration = Duration::from_secs(1);
const MAX_LANGUAGE: usize = 80;

pub(super) type Socket = WebSocketStream<Upgraded>;

/// What a socket has brought so far, for those who wait on it.
#[derive(Clone, Debug)]
pub(super) struct Status {
    pub(super) me: Option<Author>,
    pub(super) revision: usize,
    /// The index in the log of this connection's latest operation.
    pub(super) own_edit: Option<usize>,
    /// When the latest operation arrived, or else the socket opened.
    pub(super) edited_at: Instant,
    /// The number of the latest ping that was answered.
    pub(super) pong: u64,
    /// Whether Rustpad has echoed this connection's cursor.
    pub(super) marked: bool,
    pub(super) languages: u64,
    pub(super) log_bytes: usize,
    pub(super) ended: Option<SocketError>,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            me: None,
            revision: 0,
            own_edit: None,
            edited_at: Instant::now(),
            pong: 0,
            marked: false,
            languages: 0,
            log_bytes: 0,
            ended: None,
        }
    }
}

pub(super) async fn connect(upstream: &Upstream, id: &PadId) -> Result<Socket, SocketError> {
    let request = upstream
        .request(Method::GET, &format!("/api/socket/{id}"))
        .header("connection", "Upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", generate_key());
    // The whole log comes as one frame.
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER)
        .max_frame_size(Some(LOG_CEILING))
        .max_message_size(Some(LOG_CEILING));
    Ok(
        WebSocketStream::from_raw_socket(request.upgrade().await?, Role::Client, Some(config))
            .await,
    )
}

/// Serves a socket until it fails or `outbox` is closed. It reads all the time, since Rustpad
/// drops a connection that falls behind.
pub(super) async fn serve(
    socket: Socket,
    outbox: mpsc::UnboundedReceiver<Vec<Message>>,
    pad: &Arc<Mutex<Pad>>,
    status: &watch::Sender<Status>,
) -> SocketError {
    let (sink, frames) = socket.split();
    tokio::select! {
        _ = send_all(sink, outbox) => SocketError::Dropped,
        error = follow(frames, pad, status) => error,
    }
}

async fn send_all<S: Sink<Message> + Unpin>(
    mut sink: S,
    mut outbox: mpsc::UnboundedReceiver<Vec<Message>>,
) -> Result<(), S::Error> {
    while let Some(batch) = outbox.recv().await {
        for message in batch {
            sink.feed(message).await?;
        }
        sink.flush().await?;
    }
    timeout(CLOSE_GRACE, sink.close()).await.unwrap_or(Ok(()))
}

async fn follow(
    mut frames: impl Stream<Item = tungstenite::Result<Message>> + Unpin,
    pad: &Arc<Mutex<Pad>>,
    status: &watch::Sender<Status>,
) -> SocketError {
    loop {
        match frames.next().await {
            Some(Ok(Message::Text(json))) => {
                let mut pad = Arc::clone(pad).lock_owned().await;
                let before = status.borrow().clone();
                match offload(json.len(), move || take_in(&json, &mut pad, before)).await {
                    Ok(after) => status.send_modify(|status| {
                        *status = Status {
                            ended: status.ended.take(),
                            ..after
                        }
                    }),
                    Err(error) => return error,
                }
            }
            Some(Ok(Message::Pong(payload))) => {
                if let Some(number) = str::from_utf8(&payload)
                    .ok()
                    .and_then(|text| text.parse().ok())
                {
                    status.send_modify(|status| status.pong = status.pong.max(number));
                }
            }
            Some(Err(tungstenite::Error::Capacity(_))) => return SocketError::LogTooLarge,
            Some(Ok(Message::Close(_)) | Err(_)) | None => return SocketError::Dropped,
            Some(Ok(_)) => {}
        }
    }
}

/// Applies one message to the pad and the status.
pub(super) fn take_in(
    json: &str,
    pad: &mut Pad,
    mut status: Status,
) -> Result<Status, SocketError> {
    let too_many = |_| SocketError::Malformed("more people than any pad has");
    let message = decode::message(json, &mut pad.log).map_err(|why| {
        SocketError::Malformed(match why {
            Unreadable::NotJson => "not valid JSON",
            Unreadable::OtherShape => "a message of another shape",
            Unreadable::InvalidOperation => "an edit that does not fit the text",
        })
    })?;
    match message {
        Incoming::Identity(me) => status.me = status.me.or(Some(me)),
        Incoming::History { start } if start != status.revision => {
            return Err(SocketError::Malformed("a gap in the log"));
        }
        Incoming::History { .. } if status.log_bytes + json.len() > LOG_CEILING => {
            return Err(SocketError::LogTooLarge);
        }
        Incoming::History { start } => {
            pad.people.follow(&pad.log, start, Instant::now());
            let own = pad
                .log
                .authors(start)
                .rfind(|&(_, author)| Some(author) == status.me);
            status.own_edit = own.map(|(index, _)| index).or(status.own_edit);
            status.revision = pad.log.revision();
            status.edited_at = Instant::now();
            status.log_bytes += json.len();
        }
        Incoming::Language(language) => {
            pad.language = Some(shorten(&language, MAX_LANGUAGE));
            status.languages += 1;
        }
        Incoming::UserInfo(UserInfo {
            id,
            info: Some(info),
        }) => pad.people.name(id, &info.name).map_err(too_many)?,
        Incoming::UserInfo(UserInfo { id, info: None }) => pad.people.leave(id),
        Incoming::UserCursor(UserCursor { id, data }) => {
            pad.people.place(id, data.into()).map_err(too_many)?;
            status.marked |= Some(id) == status.me;
        }
        Incoming::Unknown => {}
    }
    Ok(status)
}
