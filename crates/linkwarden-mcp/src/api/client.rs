//! Sending a request, unwrapping its envelope and telling Linkwarden's errors apart.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use mcp_kit::Upstream;
use mcp_kit::upstream::{HttpError, Method, Request, Response, StatusCode};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::sync::Semaphore;

use super::budget::Budget;
use super::error::{ApiError, Record};
use super::ids::CollectionId;
use super::records::Account;
use super::version::Version;

/// How many requests a job has under way at most. Linkwarden often runs on a small machine.
pub const REQUESTS_AT_ONCE: usize = 4;

/// The routes of one instance, as one account. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Api {
    upstream: Upstream,
    pub(super) remembered: Arc<Remembered>,
    slots: Option<Arc<Semaphore>>,
    deadline: Option<Duration>,
    budget: Option<Arc<Budget>>,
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
            budget: None,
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

    /// The same routes, for one call that writes, with at most `requests` under way at once. The
    /// first that times out ends its writing.
    pub fn for_writing(&self, requests: usize) -> Self {
        Self {
            budget: Some(Arc::new(Budget::new(self.upstream.deadline()))),
            ..self.limited_to(requests)
        }
    }

    /// The same routes, for a short write that mends a failed one even if the call's time is up.
    pub fn for_repair(&self) -> Self {
        Self {
            budget: None,
            ..self.within(self.upstream.deadline() / 6)
        }
    }

    /// Whether a request of this call has timed out.
    pub fn has_timed_out(&self) -> bool {
        self.budget.as_deref().is_some_and(Budget::has_timed_out)
    }

    /// Whether all that this call has read came within `limit`, and it has written nothing since.
    pub fn has_read_within(&self, limit: Duration) -> bool {
        (self.budget.as_ref()).is_some_and(|budget| budget.has_read_within(limit))
    }

    /// Where anyone can read a public collection.
    pub fn public_url(&self, id: CollectionId) -> String {
        format!("{}/public/collections/{id}", self.upstream.base_url())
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
        self.send_by(request, Request::send).await
    }

    /// Gives `sending` the request when it has its turn, with the time that is left.
    pub(super) async fn send_by<T, Sending: Future<Output = Result<T, HttpError>>>(
        &self,
        request: Request,
        sending: impl FnOnce(Request) -> Sending,
    ) -> Result<T, ApiError> {
        let _slot = match &self.slots {
            Some(slots) => slots.acquire().await.ok(),
            None => None,
        };
        let Some(budget) = &self.budget else {
            return Ok(sending(request).await?);
        };
        let is_write = request.is_write();
        let allowed = budget.allow(is_write)?;
        let reply = sending(request.deadline(allowed))
            .await
            .map_err(ApiError::from);
        budget.note_answer(is_write);
        if reply.as_ref().is_err_and(ApiError::is_timeout) {
            budget.time_out(is_write, allowed);
        }
        reply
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
