//! What lies between a client and a stand-in: the request log, a proxy's gate, delay and faults.

mod delay;
mod fault;
mod hold;
mod listener;
pub(crate) mod reply;
mod server;

use std::collections::VecDeque;
use std::time::Duration;

use axum::http::HeaderMap;
use bytes::Bytes;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use delay::Relay;
pub use fault::Fault;
pub use hold::Hold;
pub(crate) use hold::Holder;
pub(crate) use server::{Origin, Request, Server, Service};

/// The log forgets older requests, so that a soak does not fill memory.
const LOG_LENGTH: usize = 10_000;

/// A request that reached a stand-in's URL.
#[derive(Clone, Debug)]
pub struct Seen {
    /// In upper case.
    pub method: String,
    /// The path and query, as sent.
    pub target: String,
    /// As sent.
    pub headers: HeaderMap,
    /// As sent.
    pub body: Bytes,
}

impl Seen {
    /// The method and target, such as `GET /api/v1/tags?sort=2`.
    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.target)
    }

    /// Whether the method is one that can change something.
    pub fn is_write(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD")
    }
}

/// Which of the coming requests something happens to.
#[derive(Clone, Debug)]
pub struct When {
    to_skip: usize,
    prefix: String,
    only_writes: bool,
    onwards: bool,
}

impl When {
    /// The next request.
    pub fn next() -> Self {
        Self::nth(1)
    }

    /// The `n`th request from now, counted from 1.
    pub fn nth(n: usize) -> Self {
        Self {
            to_skip: n.saturating_sub(1),
            prefix: String::new(),
            only_writes: false,
            onwards: false,
        }
    }

    /// Counts only requests whose [`Seen::line`] starts with `prefix`.
    pub fn of(self, prefix: &str) -> Self {
        Self {
            prefix: prefix.to_owned(),
            ..self
        }
    }

    /// Counts only requests that can change something.
    pub fn of_writes(self) -> Self {
        Self {
            only_writes: true,
            ..self
        }
    }

    /// Goes on for every later request too, until [`Wire::heal`].
    pub fn onwards(self) -> Self {
        Self {
            onwards: true,
            ..self
        }
    }

    fn is_due(&mut self, seen: &Seen) -> bool {
        if !seen.line().starts_with(&self.prefix) || (self.only_writes && !seen.is_write()) {
            return false;
        }
        let due = self.to_skip == 0;
        self.to_skip = self.to_skip.saturating_sub(1);
        due
    }
}

#[derive(Clone)]
enum Action {
    Fail(Fault),
    Hold(Holder),
}

#[derive(Default)]
struct State {
    log: VecDeque<Seen>,
    count: usize,
    rules: Vec<(When, Action)>,
    required_headers: Vec<(String, String)>,
    round_trip: Duration,
    hang_up: CancellationToken,
}

/// The way to a stand-in's URL. The sandbox's own helpers go around it, so they are never counted or disturbed.
#[derive(Default)]
pub struct Wire(Mutex<State>);

impl Wire {
    /// Makes requests go wrong. Where several rules are due at once, the oldest wins.
    pub fn inject(&self, when: When, fault: Fault) {
        self.0.lock().rules.push((when, Action::Fail(fault)));
    }

    /// Stops a request just before it takes effect, so that a test can act at exactly that point.
    pub fn hold(&self, when: When) -> Hold {
        let (hold, holder) = Hold::new();
        self.0.lock().rules.push((when, Action::Hold(holder)));
        hold
    }

    /// Withdraws every fault and hold that is still to come.
    pub fn heal(&self) {
        self.0.lock().rules.clear();
    }

    /// Acts as a proxy that redirects to its login page unless all these headers are sent.
    pub fn require_headers(&self, headers: &[(&str, &str)]) {
        let owned = headers
            .iter()
            .map(|&(name, value)| (name.to_owned(), value.to_owned()));
        self.0.lock().required_headers = owned.collect();
    }

    /// Delays all traffic, WebSockets too, on connections opened from now on. Connecting costs one round trip.
    pub fn set_round_trip(&self, round_trip: Duration) {
        self.0.lock().round_trip = round_trip;
    }

    /// Ends every open connection, as a restart does.
    pub fn drop_connections(&self) {
        std::mem::take(&mut self.0.lock().hang_up).cancel();
    }

    /// How many requests have arrived since the start.
    pub fn request_count(&self) -> usize {
        self.0.lock().count
    }

    /// The requests since this was last called, oldest first; at most the last 10,000.
    pub fn take_requests(&self) -> Vec<Seen> {
        std::mem::take(&mut self.0.lock().log).into()
    }

    /// Logs a request and says what is to happen to it.
    fn admit(&self, seen: Seen) -> Option<Action> {
        let mut state = self.0.lock();
        let mut due = None;
        state.rules.retain_mut(|(when, action)| {
            if !when.is_due(&seen) {
                return true;
            }
            due.get_or_insert_with(|| action.clone());
            when.onwards
        });
        let sent = |(name, value): &(String, String)| {
            seen.headers.get(name).is_some_and(|sent| sent == value)
        };
        if !state.required_headers.iter().all(sent) {
            due = Some(Action::Fail(Fault::Redirect));
        }
        if state.log.len() == LOG_LENGTH {
            state.log.pop_front();
        }
        state.log.push_back(seen);
        state.count += 1;
        due
    }
}
