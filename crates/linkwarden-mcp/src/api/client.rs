//! Sending a request, unwrapping its envelope and telling Linkwarden's errors apart.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::future::select;
use mcp_kit::Upstream;
use mcp_kit::upstream::{HttpError, Method, Request, Response, StatusCode};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::sync::{Notify, Semaphore};

use super::error::{ApiError, Record};
use super::records::Account;
use super::silence::Silence;
use super::version::Version;

/// How long a request has after a nudge before it is taken for stuck.
const NUDGE_GRACE: Duration = Duration::from_secs(3);

/// The routes of one instance, as one account. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Api {
    upstream: Upstream,
    pub(super) remembered: Arc<Remembered>,
    slots: Option<Arc<Semaphore>>,
    deadline: Option<Duration>,
    silence: Option<Arc<Silence>>,
    nudge: Option<Arc<Notify>>,
}

/// Answers that are not worth a request each time.
#[derive(Debug, Default)]
pub(super) struct Remembered {
    pub account: OnceLock<Account>,
    pub version: Mutex<Option<(Instant, Version)>>,
    pub on_s3: OnceLock<bool>,
}

/// Linkwarden has two envelopes, and some routes changed theirs between versions.
#[derive(Deserialize)]
struct Envelope<T> {
    // `deserialize_with` keeps the field required even where `T` is an option.
    #[serde(
        alias = "data",
        deserialize_with = "T::deserialize",
        bound = "T: Deserialize<'de>"
    )]
    response: T,
}

impl Api {
    /// Makes no request.
    pub fn new(upstream: Upstream) -> Self {
        Self {
            upstream,
            remembered: Arc::default(),
            slots: None,
            deadline: None,
            silence: None,
            nudge: None,
        }
    }

    /// The same routes, with at most `requests` under way at once.
    pub fn limited_to(&self, requests: usize) -> Self {
        Self {
            slots: Some(Arc::new(Semaphore::new(requests))),
            ..self.clone()
        }
    }

    /// The same routes, with another deadline for each request.
    pub fn within(&self, deadline: Duration) -> Self {
        Self {
            deadline: Some(deadline),
            ..self.clone()
        }
    }

    /// The same routes, for one call that sends nothing more once Linkwarden has fallen silent.
    pub fn until_silent(&self) -> Self {
        Self {
            silence: Some(Arc::default()),
            ..self.clone()
        }
    }

    /// See [`Api::until_silent`].
    pub fn has_given_up(&self) -> bool {
        self.silence.as_deref().is_some_and(Silence::has_fallen)
    }

    /// The error for a request that its caller drops after `waited`. It counts as a timeout.
    pub fn stop_waiting(&self, waited: Duration) -> ApiError {
        if let Some(silence) = &self.silence {
            silence.note_timeout(waited);
        }
        ApiError::Overdue(waited)
    }

    /// The same routes, for reading only. A request that is under way when `nudge` wakes its
    /// waiters, and then stays unanswered, is sent a second time; the first sound answer counts.
    pub fn nudged_by(&self, nudge: Arc<Notify>) -> Self {
        Self {
            nudge: Some(nudge),
            ..self.clone()
        }
    }

    /// Starts a request to `path` under `/api/v1`.
    pub(super) fn request(&self, method: Method, path: &str) -> Request {
        let request = self.upstream.request(method, &format!("/api/v1{path}"));
        match self.deadline {
            Some(deadline) => request.deadline(deadline),
            None => request,
        }
    }

    /// The reply, whatever its status.
    pub(super) async fn send(&self, request: Request) -> Result<Response, ApiError> {
        let _slot = match &self.slots {
            Some(slots) => slots.acquire().await.ok(),
            None => None,
        };
        if self.has_given_up() {
            return Err(ApiError::GivenUp);
        }
        let reply = match &self.nudge {
            // Boxed, or every route's future would have room for two requests.
            Some(nudge) => Box::pin(send_again_if_stuck(request, nudge)).await,
            None => request.send().await,
        };
        if let Some(silence) = &self.silence {
            silence.note(&reply);
        }
        Ok(reply?)
    }

    /// The reply, if its status is a success.
    pub(super) async fn accepted(&self, request: Request) -> Result<Response, ApiError> {
        let reply = self.send(request).await?;
        if reply.status.is_success() {
            Ok(reply)
        } else {
            Err(self.error_of(&reply))
        }
    }

    /// What a successful reply's envelope holds.
    pub(super) async fn fetch<T: DeserializeOwned>(&self, request: Request) -> Result<T, ApiError> {
        unwrap_envelope(&self.accepted(request).await?)
    }

    /// Checks for the envelope too, because a proxy's login page can have status 200.
    pub(super) async fn perform(&self, request: Request) -> Result<(), ApiError> {
        self.fetch(request).await.map(|_: IgnoredAny| ())
    }

    /// The error that an unsuccessful reply stands for.
    pub(super) fn error_of(&self, reply: &Response) -> ApiError {
        let status = reply.status;
        let message = match unwrap_envelope::<String>(reply) {
            _ if reply.is_html() => return reply.unexpected("a web page").into(),
            _ if status.is_server_error() => return ApiError::Internal(status),
            Ok(message) => self.upstream.excerpt(message.as_bytes()),
            // Such a 401 is a proxy's, and must not be taken for a link that does not exist.
            Err(_) if status == StatusCode::UNAUTHORIZED => {
                return reply.unexpected("no message from Linkwarden").into();
            }
            Err(_) => self.upstream.excerpt(&reply.body),
        };
        // 401 also means an unknown link or a missing right, so only the words tell.
        let about_the_token = ["must be logged in", "session has expired", "User not found"];
        if about_the_token.iter().any(|words| message.contains(words)) {
            ApiError::BadToken
        } else {
            ApiError::Refused { status, message }
        }
    }
}

async fn send_again_if_stuck(request: Request, nudge: &Notify) -> Result<Response, HttpError> {
    let mut first = pin!(request.clone().send());
    tokio::select! {
        reply = &mut first => return reply,
        () = nudge.notified() => {}
    }
    let second = async {
        tokio::time::sleep(NUDGE_GRACE).await;
        request.send().await
    };
    let is_sound = |reply: &Result<Response, _>| {
        reply
            .as_ref()
            .is_ok_and(|reply| !reply.status.is_server_error())
    };
    match select(first, pin!(second)).await.factor_first() {
        (reply, _) if is_sound(&reply) => reply,
        (_, other) => other.await,
    }
}

pub(super) fn unwrap_envelope<T: DeserializeOwned>(reply: &Response) -> Result<T, ApiError> {
    Ok(reply.json::<Envelope<T>>()?.response)
}

/// Reads the refusal that holds `words` as "not found". Each route has a status of its own for
/// that, which it shares with other refusals.
pub(super) fn not_found_if(
    words: &'static str,
    record: Record,
) -> impl FnOnce(ApiError) -> ApiError {
    move |error| match &error {
        ApiError::Refused { message, .. } if message.contains(words) => ApiError::NotFound(record),
        _ => error,
    }
}
