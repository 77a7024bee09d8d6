//! One WebSocket connection to the stand-in.

use std::sync::Arc;

use axum::extract::ws::{Message, WebSocket};
use parking_lot::Mutex;
use tokio::time::sleep;

use super::fault::SocketFault;
use super::pad::Pad;
use super::protocol::{FromClient, FromServer, to_json};
use super::state::Rustpad;
use crate::wire::Origin;

/// Serves a socket until it ends. Rustpad sends no close frame and no error message, whatever the cause.
pub(super) async fn run(
    socket: WebSocket,
    rustpad: Arc<Rustpad>,
    pad: Arc<Mutex<Pad>>,
    origin: Origin,
) {
    let (id, evicted) = {
        let mut pad = pad.lock();
        (pad.next_identity(), pad.evicted.clone())
    };
    let counted = usize::from(origin.through_wire);
    rustpad.open_sockets.send_modify(|open| *open += counted);
    let session = Session {
        socket,
        rustpad: &rustpad,
        pad: &pad,
        id,
        origin: &origin,
    };
    tokio::select! {
        biased;
        () = evicted.cancelled() => {}
        () = origin.hang_up.cancelled() => {}
        _ = session.converse() => {}
    }
    pad.lock().leave(id);
    rustpad.open_sockets.send_modify(|open| *open -= counted);
}

/// In its methods, `None` means that the connection is over.
struct Session<'a> {
    socket: WebSocket,
    rustpad: &'a Rustpad,
    pad: &'a Mutex<Pad>,
    id: u64,
    origin: &'a Origin,
}

impl Session<'_> {
    async fn converse(mut self) -> Option<()> {
        let mut notices = self.pad.lock().notices.subscribe();
        let mut edits = self.pad.lock().edits.subscribe();
        let mut sent = self.open().await?;
        loop {
            let (history, revision) = {
                let pad = self.pad.lock();
                (pad.history_from(sent), pad.revision())
            };
            sent = revision;
            if let Some(history) = history {
                self.send(history).await?;
                continue;
            }
            tokio::select! {
                _ = edits.changed() => {}
                notice = notices.recv() => self.send(to_json(&notice.ok()?)).await?,
                frame = self.socket.recv() => {
                    if let Message::Text(text) = frame?.ok()? {
                        let message = serde_json::from_str(&text).ok()?;
                        if let Some(fault) = self.fault_for(&message).await {
                            return self.fail_edit(fault, message).await;
                        }
                        self.accept(message)?;
                    }
                }
            }
        }
    }

    /// Sends the opening burst, reading nothing meanwhile, and returns the revision that it reached.
    async fn open(&mut self) -> Option<usize> {
        let fault = self.take_fault(false);
        if fault == Some(SocketFault::Silence) {
            return self.stall().await;
        }
        self.send(to_json(&FromServer::Identity(self.id))).await?;
        if let Some(fault) = fault {
            return self.fail_log(fault).await;
        }
        let (messages, revision) = {
            let pad = self.pad.lock();
            (pad.opening(), pad.revision())
        };
        let delay = self.rustpad.switches.lock().opening_delay;
        if self.origin.through_wire && !delay.is_zero() {
            sleep(delay).await;
        }
        for message in messages {
            self.send(message).await?;
        }
        Some(revision)
    }

    async fn send(&mut self, json: String) -> Option<()> {
        self.socket.send(Message::text(json)).await.ok()
    }

    fn accept(&self, message: FromClient) -> Option<()> {
        self.pad
            .lock()
            .receive(self.id, message, self.rustpad.options.max_chars)
    }

    fn take_fault(&self, on_edit: bool) -> Option<SocketFault> {
        let faults = &mut self.rustpad.switches.lock().faults;
        let index = faults
            .iter()
            .position(|fault| self.origin.through_wire && fault.strikes_an_edit() == on_edit)?;
        Some(faults.remove(index))
    }

    /// Waits out a hold on an edit, then gives the fault that is due for it.
    async fn fault_for(&mut self, message: &FromClient) -> Option<SocketFault> {
        if !self.origin.through_wire || !matches!(message, FromClient::Edit { .. }) {
            return None;
        }
        let holder = self.rustpad.switches.lock().edit_holder.take();
        if let Some(holder) = holder {
            holder.wait().await;
        }
        self.take_fault(true)
    }

    async fn fail_edit(mut self, fault: SocketFault, edit: FromClient) -> Option<()> {
        match fault {
            SocketFault::DropAfterEdit => self.accept(edit),
            SocketFault::LateEdit(delay) => {
                self.origin.close();
                sleep(delay).await;
                self.accept(edit)
            }
            SocketFault::StallBeforeEdit => self.stall().await,
            SocketFault::StallAfterEdit => {
                self.accept(edit)?;
                self.stall().await
            }
            _ => None,
        }
    }

    async fn fail_log<T>(&mut self, fault: SocketFault) -> Option<T> {
        let history = |start: usize, operations: &[&str]| {
            let entries: Vec<_> = operations
                .iter()
                .map(|steps| format!(r#"{{"id":0,"operation":{steps}}}"#))
                .collect();
            format!(
                r#"{{"History":{{"start":{start},"operations":[{}]}}}}"#,
                entries.join(",")
            )
        };
        let log = match fault {
            SocketFault::MalformedLog => history(0, &[r#"["unfinished"#]),
            SocketFault::InconsistentLog => history(0, &[r#"["abc"]"#, r#"[7,"d"]"#]),
            SocketFault::GappedLog => history(5, &[r#"["abc"]"#]),
            SocketFault::EndlessLog => {
                let insert = format!(r#"["{}"]"#, "x".repeat(100_000));
                for start in (0..).step_by(2) {
                    self.send(history(start, &[&insert, "[-100000]"])).await?;
                }
                return None;
            }
            SocketFault::EndlessMessage => {
                // An empty text frame that is not final, then continuation frames of 65,535 spaces.
                self.origin.write_raw(&[0x01, 0]).await.ok()?;
                let fragment = [[0, 126, 0xff, 0xff].as_slice(), &[b' '; 0xffff]].concat();
                while self.origin.write_raw(&fragment).await.is_ok() {}
                return None;
            }
            _ => return None,
        };
        self.send(log).await?;
        while self.socket.recv().await?.is_ok() {}
        None
    }

    /// Reads nothing, since that would answer pings, and so ends only when the connection does.
    async fn stall<T>(&mut self) -> Option<T> {
        self.origin.client_gone().await;
        None
    }
}
