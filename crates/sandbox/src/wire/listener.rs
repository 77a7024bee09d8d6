//! Accepting connections on a free loopback port, in the background.

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use anyhow::Result;
use tokio::net::TcpStream;
use tokio_util::sync::{CancellationToken, DropGuard};

/// A thread of its own, so that a stand-in answers even while the test that started it blocks.
pub(super) struct Background {
    _stop: DropGuard,
}

impl Background {
    pub(super) fn run(work: impl Future + Send + 'static) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let stop = CancellationToken::new();
        let guard = stop.clone().drop_guard();
        std::thread::Builder::new()
            .name("sandbox".to_owned())
            .spawn(move || {
                runtime.block_on(stop.run_until_cancelled(work));
            })?;
        Ok(Self { _stop: guard })
    }
}

/// A free loopback port and its base URL.
pub(super) fn listen() -> Result<(TcpListener, String)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    listener.set_nonblocking(true)?;
    let url = format!("http://{}", listener.local_addr()?);
    Ok((listener, url))
}

pub(super) async fn accept_each<F>(
    listener: TcpListener,
    handle: impl Fn(TcpStream) -> F,
) -> io::Result<()>
where
    F: Future<Output = io::Result<()>> + Send + 'static,
{
    let listener = tokio::net::TcpListener::from_std(listener)?;
    loop {
        // A connection that fails this early concerns only its own client.
        if let Ok((stream, _)) = listener.accept().await
            && stream.set_nodelay(true).is_ok()
        {
            tokio::spawn(handle(stream));
        }
    }
}
