//! Why a request failed, whether it may still have taken effect, and how to mend it.

use std::{error::Error, fmt, io, iter, time::Duration};

use reqwest::StatusCode;

use crate::Profile;

/// The ways in which a request fails before the product's own answer can be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// No connection could be made.
    Unreachable(String),
    /// The TLS handshake or its set-up failed.
    Tls(String),
    /// The deadline passed.
    TimedOut(Duration),
    /// The connection broke after the request was sent.
    Interrupted(String),
    /// A redirect to this place, which was not followed.
    Redirected(String),
    /// Status 429, with the wait that it asked for.
    RateLimited(Option<Duration>),
    /// A proxy reports that the instance is down or slow.
    Gateway(StatusCode),
    /// The body is larger than this many bytes.
    TooLarge(usize),
    /// A web page came in place of data.
    WebPage(StatusCode),
    /// Something other than the product refuses the request with this status.
    LoginWanted(StatusCode),
    /// The body is not what the route sends.
    Malformed(String),
    /// A WebSocket upgrade was answered with this status.
    UpgradeRefused(StatusCode),
}

impl Failure {
    pub(super) fn of(error: &reqwest::Error) -> Self {
        let cause = root_cause(error);
        if causes(error).any(<dyn Error>::is::<rustls::Error>) && !error.is_body() {
            Self::Tls(cause)
        } else if error.is_connect() || error.is_builder() {
            Self::Unreachable(cause)
        } else {
            Self::Interrupted(cause)
        }
    }

    pub(super) fn may_have_landed(&self) -> bool {
        !matches!(
            self,
            Self::Unreachable(_)
                | Self::Tls(_)
                | Self::Redirected(_)
                | Self::RateLimited(_)
                | Self::UpgradeRefused(_)
        )
    }
}

/// A failed request. Its text names the cause and the remedy; what it means for the user's
/// data is for the caller to add.
#[derive(Debug, Clone)]
pub struct HttpError {
    pub(super) failure: Failure,
    pub(super) profile: &'static Profile,
}

impl HttpError {
    /// What went wrong.
    pub fn failure(&self) -> &Failure {
        &self.failure
    }

    /// False only when the instance provably did not act on the request.
    pub fn may_have_landed(&self) -> bool {
        self.failure.may_have_landed()
    }
}

impl Error for HttpError {}

impl fmt::Display for HttpError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Profile {
            product, prefix, ..
        } = self.profile;
        let proxy_remedy = format_args!(
            "If a proxy wants a login, put the headers that it accepts in {prefix}_HEADERS; \
             otherwise correct {prefix}_URL."
        );
        match &self.failure {
            Failure::Unreachable(cause) => {
                write!(
                    f,
                    "Cannot reach {product} ({cause}). Check {prefix}_URL and that the instance is running."
                )
            }
            Failure::Tls(cause) => write!(
                f,
                "TLS with {product} failed ({cause}). For a private certificate authority set {prefix}_CA_FILE, \
                 for a self-signed certificate {prefix}_INSECURE_TLS=true, and if the server wants a client \
                 certificate {prefix}_CLIENT_CERT_FILE. If it has no TLS, {prefix}_URL must start with http://."
            ),
            Failure::TimedOut(deadline) => {
                write!(
                    f,
                    "{product} did not finish answering within {} s. It may be overloaded.",
                    deadline.as_secs()
                )
            }
            Failure::Interrupted(cause) => {
                write!(f, "The connection to {product} broke ({cause}).")
            }
            Failure::Redirected(place) => write!(
                f,
                "{product}, or a proxy in front of it, redirects to {place:?}. Redirects are \
                 never followed. {proxy_remedy}"
            ),
            Failure::RateLimited(Some(wait)) => {
                write!(
                    f,
                    "{product} is limiting requests (HTTP 429). Wait {} s.",
                    wait.as_secs()
                )
            }
            Failure::RateLimited(None) => write!(
                f,
                "{product} is limiting requests (HTTP 429). Wait a little."
            ),
            Failure::Gateway(status) => {
                write!(
                    f,
                    "The proxy in front of {product} answered {status}. The instance may be down or restarting."
                )
            }
            Failure::TooLarge(ceiling) => {
                write!(
                    f,
                    "{product}'s reply is larger than the limit of {} MB.",
                    ceiling.div_ceil(1 << 20)
                )
            }
            Failure::WebPage(StatusCode::NOT_FOUND) => write!(
                f,
                "A web page (404 Not Found) came in place of {product}'s data. {}",
                self.profile.url_advice()
            ),
            Failure::WebPage(status) => write!(
                f,
                "A web page ({status}) came in place of {product}'s data, probably a proxy's login page. {proxy_remedy}"
            ),
            Failure::LoginWanted(status) => write!(
                f,
                "The request was refused ({status}) before it reached {product}. {proxy_remedy}"
            ),
            Failure::Malformed(cause) => {
                write!(
                    f,
                    "{product}'s reply cannot be read ({cause}). Check that {prefix}_URL points at {product}."
                )
            }
            Failure::UpgradeRefused(status) => write!(
                f,
                "The WebSocket upgrade was answered with {status}. A proxy in front of {product} must forward the \
                 Upgrade and Connection headers. {proxy_remedy}"
            ),
        }
    }
}

/// The innermost cause. The outer ones only repeat the URL.
pub fn root_cause(error: &reqwest::Error) -> String {
    causes(error)
        .skip(1)
        .last()
        .map_or_else(|| "no reason given".to_owned(), ToString::to_string)
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| {
        match error.downcast_ref::<io::Error>() {
            // An I/O error's `source` skips the error that it wraps.
            Some(error) => error.get_ref().map(|inner| inner as &dyn Error),
            None => error.source(),
        }
    })
}
