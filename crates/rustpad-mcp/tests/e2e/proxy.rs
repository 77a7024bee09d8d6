//! A loopback proxy that misbehaves on request, so that a bad network can be put in front of the
//! real Rustpad as well as the sandbox.

use std::{io, sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::{Notify, oneshot},
    task::JoinSet,
    time::sleep,
};

type Reader = BufReader<OwnedReadHalf>;

/// What happens to the next edit.
pub enum OnEdit {
    /// Both sides lose the socket, and Rustpad never sees the edit.
    Lose,
    /// The client loses the socket at once, and Rustpad gets the edit when this resolves.
    DropAndDeliver(BoxFuture<'static, ()>),
    /// Says that the edit has come, and passes it on once the channel sent along is dropped.
    Hold(oneshot::Sender<oneshot::Sender<()>>),
}

impl OnEdit {
    /// Drops the socket, and delivers the edit this much later.
    pub fn late(millis: u64) -> Self {
        Self::DropAndDeliver(async move { sleep(Duration::from_millis(millis)).await }.boxed())
    }
}

#[derive(Default)]
pub struct Switches {
    pub sub_path: &'static str,
    pub strip_upgrades: bool,
    /// Between the handshake and all that Rustpad sends after it.
    pub opening_delay: Duration,
    /// Drops the socket on any longer edit.
    pub max_edit_bytes: Option<usize>,
    pub next_edit: Option<OnEdit>,
}

#[derive(Default)]
struct Shared {
    switches: Mutex<Switches>,
    cut: Notify,
    freeze: Notify,
}

pub struct Proxy {
    pub url: String,
    shared: Arc<Shared>,
    _accepting: JoinSet<()>,
}

impl Proxy {
    pub async fn start(target: &str, switches: Switches) -> Self {
        let target = url::Url::parse(target).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!(
            "http://{}{}",
            listener.local_addr().unwrap(),
            switches.sub_path
        );
        let shared = Arc::new(Shared {
            switches: Mutex::new(switches),
            ..Shared::default()
        });
        let (mut accepting, state) = (JoinSet::new(), Arc::clone(&shared));
        accepting.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                connections.spawn(relay(client, target.clone(), Arc::clone(&state)));
            }
        });
        Self {
            url,
            shared,
            _accepting: accepting,
        }
    }

    pub fn on_next_edit(&self, action: OnEdit) {
        self.shared.switches.lock().next_edit = Some(action);
    }

    /// Resolves once the next edit has been stopped. Dropping the result lets it go on.
    pub fn hold_next_edit(&self) -> oneshot::Receiver<oneshot::Sender<()>> {
        let (reached, held) = oneshot::channel();
        self.on_next_edit(OnEdit::Hold(reached));
        held
    }

    /// Makes the open sockets go silent without ending, as when a router forgets them.
    pub fn freeze_sockets(&self) {
        self.shared.freeze.notify_waiters();
    }

    pub fn cut_sockets(&self) {
        self.shared.cut.notify_waiters();
    }
}

/// Serves one request, since the reply is made to close the connection unless it upgrades it.
async fn relay(client: TcpStream, target: url::Url, shared: Arc<Shared>) -> io::Result<()> {
    let server = TcpStream::connect(target.authority()).await?;
    let split = |stream: TcpStream| {
        stream.set_nodelay(true).unwrap();
        let (reader, writer) = stream.into_split();
        (BufReader::new(reader), writer)
    };
    let ((mut from_client, mut to_client), (mut from_server, mut to_server)) =
        (split(client), split(server));
    let (sub_path, strip, delay) = {
        let switches = shared.switches.lock();
        (
            switches.sub_path,
            switches.strip_upgrades,
            switches.opening_delay,
        )
    };

    let head = read_head(&mut from_client).await?;
    let Some(rest) = head.strip_prefix(&format!("GET {sub_path}/")) else {
        return to_client
            .write_all(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n")
            .await;
    };
    let upgrades = rest.contains("connection: Upgrade\r\n") && !strip;
    let rest = match upgrades {
        true => rest.to_owned(),
        false => rest.replace("connection: Upgrade\r\n", "").replacen(
            "\r\n",
            "\r\nconnection: close\r\n",
            1,
        ),
    };
    to_server
        .write_all(format!("GET {}/{rest}", target.path().trim_end_matches('/')).as_bytes())
        .await?;
    to_client
        .write_all(read_head(&mut from_server).await?.as_bytes())
        .await?;
    if !upgrades {
        return copy(&mut from_server, &mut to_client).await.map(drop);
    }

    let downstream = async {
        if !delay.is_zero() {
            sleep(delay).await;
        }
        copy(&mut from_server, &mut to_client).await
    };
    let late = tokio::select! {
        late = pass_frames(&mut from_client, &mut to_server, &shared) => late?,
        _ = downstream => None,
        () = shared.cut.notified() => None,
        () = shared.freeze.notified() => std::future::pending().await,
    };
    if let Some((frame, delay)) = late {
        drop((from_client, to_client));
        delay.await;
        to_server.write_all(&frame).await?;
        to_server.shutdown().await?;
        copy(&mut from_server, &mut tokio::io::sink()).await?;
    }
    Ok(())
}

/// Runs until the socket is to be dropped, and returns the edit to deliver after that, if any.
async fn pass_frames(
    client: &mut Reader,
    server: &mut OwnedWriteHalf,
    shared: &Shared,
) -> io::Result<Option<(Vec<u8>, BoxFuture<'static, ()>)>> {
    loop {
        let (frame, is_edit) = read_frame(client).await?;
        let action = match &mut *shared.switches.lock() {
            _ if !is_edit => None,
            Switches {
                max_edit_bytes: Some(max),
                ..
            } if frame.len() > *max => Some(OnEdit::Lose),
            switches => switches.next_edit.take(),
        };
        match action {
            Some(OnEdit::Lose) => return Ok(None),
            Some(OnEdit::DropAndDeliver(delay)) => return Ok(Some((frame, delay))),
            Some(OnEdit::Hold(reached)) => {
                let (release, released) = oneshot::channel();
                drop(reached.send(release));
                let _ = released.await;
            }
            None => {}
        }
        server.write_all(&frame).await?;
    }
}

async fn read_head(reader: &mut Reader) -> io::Result<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).await? > 0 {}
    Ok(head)
}

/// A client's frame as it came, and whether it holds an edit.
async fn read_frame(client: &mut Reader) -> io::Result<(Vec<u8>, bool)> {
    let mut frame = vec![client.read_u8().await?, client.read_u8().await?];
    let mut extend = async |frame: &mut Vec<u8>, bytes: usize| {
        let start = frame.len();
        frame.resize(start + bytes, 0);
        client
            .read_exact(&mut frame[start..])
            .await
            .map(|_| frame[start..].to_vec())
    };
    let length = match frame[1] & 0x7F {
        126 => extend(&mut frame, 2).await?,
        127 => extend(&mut frame, 8).await?,
        short => vec![short],
    };
    let mask = extend(&mut frame, 4).await?;
    let payload = extend(
        &mut frame,
        length
            .into_iter()
            .fold(0, |sum, byte| sum << 8 | usize::from(byte)),
    )
    .await?;
    let start: Vec<u8> = payload
        .iter()
        .zip(mask.iter().cycle())
        .take(7)
        .map(|(byte, mask)| byte ^ mask)
        .collect();
    Ok((frame, start == br#"{"Edit""#))
}
