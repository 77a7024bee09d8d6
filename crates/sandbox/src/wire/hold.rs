//! A pause that a test controls, for races that must come out the same way every time.

use anyhow::{Context, Result};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::support::PATIENCE;

/// Keeps a request or an edit from taking effect until this is released or dropped.
#[must_use = "dropping a hold releases it"]
pub struct Hold {
    reached: CancellationToken,
    _release: DropGuard,
}

/// The stand-in's end of a [`Hold`].
#[derive(Clone, Default)]
pub(crate) struct Holder {
    reached: CancellationToken,
    released: CancellationToken,
}

impl Hold {
    pub(crate) fn new() -> (Self, Holder) {
        let holder = Holder::default();
        let hold = Self {
            reached: holder.reached.clone(),
            _release: holder.released.clone().drop_guard(),
        };
        (hold, holder)
    }

    /// Waits until something is being held.
    pub async fn reached(&self) -> Result<()> {
        tokio::time::timeout(PATIENCE, self.reached.cancelled())
            .await
            .context("nothing arrived to be held")
    }

    /// Lets it go on.
    pub fn release(self) {}
}

impl Holder {
    pub(crate) async fn wait(&self) {
        self.reached.cancel();
        self.released.cancelled().await;
    }
}
