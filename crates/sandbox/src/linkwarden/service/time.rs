//! Times as Linkwarden writes them.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

/// A time as Linkwarden writes it, formatted once.
pub(super) type Stamp = Arc<str>;

pub(super) fn stamp(time: Timestamp) -> Stamp {
    format!("{time:.3}").into()
}

pub(super) fn now() -> Stamp {
    stamp(Timestamp::now())
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Times {
    pub(super) created_at: Stamp,
    pub(super) updated_at: Stamp,
}

impl Default for Times {
    fn default() -> Self {
        let now = now();
        Self {
            created_at: now.clone(),
            updated_at: now,
        }
    }
}
