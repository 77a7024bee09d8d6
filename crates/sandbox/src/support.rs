//! Small things that the helpers of both services need.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

/// How long a helper waits for a service before it gives up with an error.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// The base URL of a real service, if `variable` names one.
pub(crate) fn real_url(variable: &str) -> Option<String> {
    let url = std::env::var(variable).ok().filter(|url| !url.is_empty())?;
    Some(url.trim_end_matches('/').to_owned())
}

/// A name that no earlier run has used, so that runs can share a real service.
pub(crate) fn fresh_name() -> String {
    let now = jiff::Timestamp::now().as_second();
    format!("t{now:x}{:012x}", fastrand::u64(..1 << 48))
}

/// The start of every client that tests point at loopback: plain HTTP, without a proxy.
pub fn loopback_client() -> reqwest::ClientBuilder {
    // Fails only if a provider is installed already.
    #[expect(
        deprecated,
        reason = "the client insists on a provider, but never speaks TLS"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy().tls_certs_only([])
}

/// The helpers' client, which follows nothing and keeps no idle connections, which a restart would break.
pub(crate) fn http_client() -> Result<reqwest::Client> {
    Ok(loopback_client()
        .no_gzip()
        .redirect(reqwest::redirect::Policy::none())
        .pool_max_idle_per_host(0)
        .timeout(PATIENCE)
        .build()?)
}

/// A record with more fields, which replace those of the same name.
pub(crate) fn extended(row: impl Serialize, more: Value) -> Value {
    let mut row = json!(row);
    if let (Some(fields), Value::Object(more)) = (row.as_object_mut(), more) {
        fields.extend(more);
    }
    row
}
