//! A pad as a resource that a client can subscribe to.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use mcp_kit::{Changes, Resource, Tool, ToolError};
use tokio::time::sleep;

use crate::{
    client::Lease,
    pad::{id::PadId, version::Version},
    server::Rustpad,
    tools::GetDocument,
};

/// Keystrokes within this time make one notification.
const GATHER: Duration = Duration::from_millis(250);
/// The pause after a failure doubles, since each attempt may download the whole log.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(crate) const PAD: Resource<Rustpad> = Resource {
    name: "pad",
    description: "The present text of a pad.",
    uri_prefix: "rustpad://pad/",
    tool: GetDocument::SPEC.name(),
    argument: "id",
    watch: Some(watch),
};

struct Watch {
    service: Arc<Rustpad>,
    id: PadId,
    notified: Version,
    /// Keeps the socket open between two changes.
    _lease: Option<Lease>,
}

/// Starts from the empty text, because the pad may change while its socket is still opening:
/// one notification too many costs a read, and one too few leaves the client with old text.
fn watch(service: &Arc<Rustpad>, id: &str) -> Result<Changes, ToolError> {
    let id = service.pad_id(id)?;
    let start = Watch {
        service: Arc::clone(service),
        id,
        notified: Version::of(""),
        _lease: None,
    };
    Ok(stream::unfold(start, |watch| async {
        Some(((), watch.next_change().await))
    })
    .boxed())
}

impl Watch {
    async fn next_change(self) -> Self {
        let mut pause = FIRST_PAUSE;
        loop {
            match self
                .service
                .client
                .changed_from(&self.id, self.notified)
                .await
            {
                Ok(lease) => {
                    sleep(GATHER).await;
                    return Self {
                        notified: lease.head().await.version,
                        _lease: Some(lease),
                        ..self
                    };
                }
                Err(_) => {
                    sleep(pause).await;
                    pause = LONGEST_PAUSE.min(2 * pause);
                }
            }
        }
    }
}
