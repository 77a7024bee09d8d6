//! Times as Linkwarden writes them.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, civil::datetime};
use serde::Serialize;

/// A time as Linkwarden writes it, formatted once.
pub(super) type Stamp = Arc<str>;

pub(super) fn stamp(time: Timestamp) -> Stamp {
    format!("{time:.3}").into()
}

/// Unlike a [`Timestamp`], this reaches 9999-12-31, which files use for "never".
pub(super) fn stamp_of_milliseconds(since_epoch: i64) -> Option<Stamp> {
    let time =
        datetime(1970, 1, 1, 0, 0, 0, 0).checked_add(SignedDuration::from_millis(since_epoch));
    Some(format!("{:.3}Z", time.ok()?).into())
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
