//! Keeps the provider's keys, and fetches them anew one request at a time.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::provider::{Provider, ProviderError, Published};
use crate::clock::scaled;

/// How long a key that the provider has withdrawn may still be accepted.
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);
/// The same while the provider cannot be asked. Until then, its users stay signed in.
const USABLE_FOR: Duration = Duration::from_secs(24 * 60 * 60);
/// Anyone can send a token with an unknown key, and must not flood the provider by it.
const MIN_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct KeyCache {
    provider: tokio::sync::Mutex<Provider>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_success: Option<(Instant, Arc<Published>)>,
    last_attempt: Option<Instant>,
    /// Of the last attempt.
    error: Option<ProviderError>,
}

pub(super) struct Cached {
    pub(super) published: Option<Arc<Published>>,
    pub(super) is_fresh: bool,
    pub(super) error: Option<ProviderError>,
}

impl KeyCache {
    pub(super) fn new(provider: Provider) -> Self {
        Self {
            provider: provider.into(),
            state: Mutex::default(),
        }
    }

    pub(super) fn get(&self) -> Cached {
        let state = self.state.lock();
        let within = |age| {
            let success = state.last_success.as_ref();
            success.filter(|(fetched, _)| fetched.elapsed() < scaled(age))
        };
        Cached {
            published: within(USABLE_FOR).map(|(_, published)| Arc::clone(published)),
            is_fresh: within(FRESH_FOR).is_some(),
            error: state.error.clone(),
        }
    }

    /// Returns once an attempt has ended. Callers that overlap share one.
    pub(super) async fn refresh(self: Arc<Self>) {
        let attempt_before = self.state.lock().last_attempt;
        let mut provider = self.provider.lock().await;
        if self.state.lock().last_attempt != attempt_before {
            return;
        }
        if let Some(attempt) = attempt_before {
            tokio::time::sleep_until(attempt + scaled(MIN_INTERVAL)).await;
        }
        let outcome = provider.fetch().await;
        let (now, mut state) = (Instant::now(), self.state.lock());
        state.last_attempt = Some(now);
        match outcome {
            Ok(published) => {
                state.last_success = Some((now, Arc::new(published)));
                state.error = None;
            }
            Err(error) => {
                if state.error.is_none() {
                    tracing::warn!("The sign-in provider's keys cannot be read: {error}.");
                }
                state.error = Some(error);
            }
        }
    }
}
