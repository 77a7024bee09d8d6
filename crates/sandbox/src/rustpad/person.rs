//! A simulated person with a pad open in their browser.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, watch};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};

use super::protocol::{Carets, FromClient, Patch, Profile, to_json};
use super::tab::{Tab, View};
use crate::support::PATIENCE;

/// Someone in a pad, on the stand-in or the real service. Positions count code points.
///
/// They follow the pad in the background, and leave when dropped. They do not reconnect: once the
/// server has dropped them, every method that sends or waits fails.
pub struct Person {
    tab: watch::Sender<Tab>,
    outbox: mpsc::UnboundedSender<Message>,
    pings: AtomicU64,
    _connection: AbortOnDropHandle<()>,
}

impl Person {
    pub(super) async fn join(url: &Url, name: Option<&str>) -> Result<Self> {
        let stream = TcpStream::connect(&url[Position::BeforeHost..Position::AfterPort]).await?;
        stream.set_nodelay(true)?;
        let unlimited = WebSocketConfig::default()
            .max_frame_size(None)
            .max_message_size(None);
        let (socket, _) = client_async_with_config(url.as_str(), stream, Some(unlimited)).await?;
        let tab = watch::Sender::new(Tab::default());
        let (outbox, queued) = mpsc::unbounded_channel();
        let followed = tab.clone();
        let connection = AbortOnDropHandle::new(tokio::spawn(async move {
            let reason = follow(socket, &followed, queued)
                .await
                .err()
                .map(|error| error.to_string());
            followed.send_modify(|tab| {
                tab.ended = Some(reason.unwrap_or_else(|| "the socket closed".to_owned()))
            });
        }));
        let person = Self {
            tab,
            outbox,
            pings: AtomicU64::new(0),
            _connection: connection,
        };
        if let Some(name) = name {
            person
                .publish(&FromClient::ClientInfo(Profile {
                    name: name.to_owned(),
                    hue: 200,
                }))
                .await?;
        }
        person.sync().await?;
        Ok(person)
    }

    /// The text on their screen now. Call [`Self::sync`] first to be sure that it is the server's.
    pub fn text(&self) -> String {
        self.tab.borrow().text()
    }

    /// Everything on their screen now.
    pub fn view(&self) -> View {
        self.tab.borrow().view()
    }

    /// Makes the patch that `choose` picks for the text on their screen, without waiting for the server.
    pub fn edit(&self, choose: impl FnOnce(&str) -> Patch) -> Result<()> {
        self.try_edit(|text| Ok(choose(text)))
    }

    /// Types `text` at `position`, and waits for the server to accept it.
    pub async fn insert(&self, position: usize, text: &str) -> Result<()> {
        self.commit(|_| Ok((position, 0, text.to_owned()))).await
    }

    /// Types `text` at the end, and waits for the server to accept it.
    pub async fn append(&self, text: &str) -> Result<()> {
        self.commit(|old| Ok((old.chars().count(), 0, text.to_owned())))
            .await
    }

    /// Deletes a range, and waits for the server to accept it.
    pub async fn delete(&self, range: Range<usize>) -> Result<()> {
        self.commit(|_| Ok((range.start, range.len(), String::new())))
            .await
    }

    /// Types over the first occurrence of `old`, and waits for the server to accept it.
    pub async fn replace(&self, old: &str, new: &str) -> Result<()> {
        self.commit(|text| {
            locate(text, old).map(|range| (range.start, range.len(), new.to_owned()))
        })
        .await
    }

    /// Selects a range, with the cursor at its end. An empty range only places the cursor.
    pub async fn select(&self, range: Range<usize>) -> Result<()> {
        let (start, end) = (u32::try_from(range.start)?, u32::try_from(range.end)?);
        let selections = if range.is_empty() {
            Vec::new()
        } else {
            vec![(start, end)]
        };
        self.publish(&FromClient::CursorData(Carets {
            cursors: vec![end],
            selections,
        }))
        .await
    }

    /// Selects several ranges at once, each with a cursor at its end.
    pub async fn select_each(&self, ranges: &[(u32, u32)]) -> Result<()> {
        self.publish(&FromClient::CursorData(Carets {
            cursors: ranges.iter().map(|&(_, end)| end).collect(),
            selections: ranges.to_vec(),
        }))
        .await
    }

    /// Selects the first occurrence of `text`.
    pub async fn select_text(&self, text: &str) -> Result<()> {
        self.sync().await?;
        self.select(locate(&self.text(), text)?).await
    }

    /// Sets the pad's language, and waits for the server to accept it.
    pub async fn set_language(&self, language: &str) -> Result<()> {
        self.send(&FromClient::SetLanguage(language.to_owned()))?;
        self.wait(|tab| tab.language() == Some(language)).await
    }

    /// Waits until their typing is accepted and they have every edit that the server had at this call.
    ///
    /// Names, cursors and the language travel separately: use [`Self::wait_until`] for those.
    pub async fn sync(&self) -> Result<()> {
        self.wait(Tab::is_acknowledged).await?;
        let ping = self.pings.fetch_add(1, Ordering::Relaxed) + 1;
        self.outbox
            .send(Message::Ping(ping.to_string().into()))
            .context("the person was disconnected")?;
        self.wait(|tab| tab.pongs >= ping).await
    }

    /// Waits until what they see satisfies `condition`, and returns it.
    pub async fn wait_until(&self, condition: impl Fn(&View) -> bool) -> Result<View> {
        let mut seen = None;
        self.wait(|tab| condition(seen.insert(tab.view()))).await?;
        seen.context("the person saw nothing")
    }

    /// Waits until their typing is accepted, then closes the tab.
    pub async fn leave(self) -> Result<()> {
        self.wait(Tab::is_acknowledged).await
    }

    /// Catches up first, so that positions mean what a test that has just written expects.
    async fn commit(&self, choose: impl FnOnce(&str) -> Result<Patch>) -> Result<()> {
        self.sync().await?;
        self.try_edit(choose)?;
        self.wait(Tab::is_acknowledged).await
    }

    fn try_edit(&self, choose: impl FnOnce(&str) -> Result<Patch>) -> Result<()> {
        let edit = update(&self.tab, |tab| tab.type_in(&choose(&tab.text())?))?;
        edit.map_or(Ok(()), |edit| self.send(&edit))
    }

    async fn publish(&self, message: &FromClient) -> Result<()> {
        let before = self.tab.borrow().echoes;
        self.send(message)?;
        self.wait(|tab| tab.echoes > before).await
    }

    fn send(&self, message: &FromClient) -> Result<()> {
        self.outbox
            .send(Message::text(to_json(message)))
            .context("the person was disconnected")
    }

    async fn wait(&self, mut condition: impl FnMut(&Tab) -> bool) -> Result<()> {
        let mut changes = self.tab.subscribe();
        let settled = changes.wait_for(|tab| tab.ended.is_some() || condition(tab));
        let tab = tokio::time::timeout(PATIENCE, settled)
            .await
            .context("the person waited in vain")??;
        match &tab.ended {
            Some(reason) => bail!("the person was disconnected: {reason}"),
            None => Ok(()),
        }
    }
}

async fn follow(
    mut socket: WebSocketStream<TcpStream>,
    tab: &watch::Sender<Tab>,
    mut outbox: mpsc::UnboundedReceiver<Message>,
) -> Result<()> {
    loop {
        tokio::select! {
            Some(message) = outbox.recv() => socket.send(message).await?,
            frame = socket.next() => match frame.transpose()? {
                None => return Ok(()),
                Some(Message::Text(json)) => {
                    let message = serde_json::from_str(&json)?;
                    if let Some(edit) = update(tab, |tab| tab.receive(message))? {
                        socket.send(Message::text(to_json(&edit))).await?;
                    }
                }
                Some(Message::Pong(number)) => {
                    let number = str::from_utf8(&number)?.parse()?;
                    tab.send_modify(|tab| tab.pongs = tab.pongs.max(number));
                }
                Some(_) => {}
            },
        }
    }
}

/// Changes the tab, wakes whoever waits on it, and hands back the edit to send.
fn update(
    tab: &watch::Sender<Tab>,
    change: impl FnOnce(&mut Tab) -> Result<Option<FromClient>>,
) -> Result<Option<FromClient>> {
    let mut outcome = Ok(None);
    tab.send_modify(|tab| outcome = change(tab));
    outcome
}

fn locate(text: &str, part: &str) -> Result<Range<usize>> {
    let (before, _) = text
        .split_once(part)
        .with_context(|| format!("the pad does not hold {part:?}"))?;
    let start = before.chars().count();
    Ok(start..start + part.chars().count())
}
