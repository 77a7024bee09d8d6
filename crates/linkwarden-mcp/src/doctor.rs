//! This server's part of `doctor`. No check changes anything in Linkwarden.

use mcp_kit::Check;

use crate::api::{Api, ApiError, Version};
use crate::sync::Library;

/// The token, the version, Meilisearch, the store and the model.
pub(crate) async fn checks(api: &Api, library: &Library) -> Vec<Check> {
    let (account, version) = tokio::join!(api.account(), version(api));
    match account {
        Ok(account) => {
            let token = Check::pass("token", format!("Accepted for account {}.", account.id));
            let mut checks = vec![token, version, meilisearch(api).await, store(library).await];
            checks.extend(library.check_model().await);
            checks
        }
        // An instance this old has no route by which to test the token.
        Err(ApiError::NeedsVersion { .. }) => vec![version],
        Err(error) => vec![Check::fail("token", error.to_string()), version],
    }
}

async fn store(library: &Library) -> Check {
    const SUBJECT: &str = "store";
    match library.contents().await {
        Ok(contents) => Check::pass(SUBJECT, contents.to_string()),
        Err(error) => Check::fail(SUBJECT, error.message()),
    }
}

async fn version(api: &Api) -> Check {
    const SUBJECT: &str = "version";
    match api.version().await {
        Err(error) => Check::fail(SUBJECT, error.to_string()),
        Ok(None) => Check::warn(
            SUBJECT,
            "The instance names no version, so it is taken for a recent one.",
        ),
        Ok(Some(found)) if found < Version::OLDEST_SUPPORTED => Check::fail(
            SUBJECT,
            format!(
                "Linkwarden {found} is too old. Upgrade it to {} or later.",
                Version::OLDEST_SUPPORTED
            ),
        ),
        Ok(Some(found)) if found < Version::TAG_AND_WORKER_READS => Check::warn(
            SUBJECT,
            format!(
                "Linkwarden {found} works, but lacks routes that some tools need. \
                 Upgrade it to {} or later for all of them.",
                Version::TAG_AND_WORKER_READS
            ),
        ),
        Ok(Some(found)) => Check::pass(SUBJECT, format!("Linkwarden {found}.")),
    }
}

async fn meilisearch(api: &Api) -> Check {
    const SUBJECT: &str = "Meilisearch";
    match api.has_meilisearch().await {
        Ok(true) => Check::pass(SUBJECT, "On."),
        Ok(false) => Check::pass(SUBJECT, "Off. This server's search does not need it."),
        Err(ApiError::Internal(_)) => Check::warn(
            SUBJECT,
            "Linkwarden's own text search fails. \
             Check that Meilisearch is running and that Linkwarden's worker has built its index.",
        ),
        Err(error) => Check::fail(SUBJECT, error.to_string()),
    }
}
