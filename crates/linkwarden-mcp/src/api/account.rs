//! The account and the instance.

use std::time::{Duration, Instant};

use mcp_kit::upstream::Method;
use serde::Deserialize;

use super::client::Api;
use super::error::ApiError;
use super::ids::UserId;
use super::records::{Account, WorkerStats};
use super::version::Version;

/// An upgrade of the instance is noticed within this time.
const VERSION_LIFETIME: Duration = Duration::from_secs(10 * 60);

impl Api {
    /// The account behind the token.
    pub async fn account(&self) -> Result<Account, ApiError> {
        let account = self.fetch(self.request(Method::GET, "/users/me")).await;
        if let Err(ApiError::Refused { .. } | ApiError::Internal(_)) = account {
            self.require(Version::OLDEST_SUPPORTED, "This server")
                .await?;
        }
        account
    }

    /// The account as it was first read, for what never changes. Until then each caller asks for
    /// itself, so that none waits on another's hung request.
    pub async fn identity(&self) -> Result<&Account, ApiError> {
        if let Some(account) = self.remembered.account.get() {
            return Ok(account);
        }
        let account = self.account().await?;
        Ok(self.remembered.account.get_or_init(|| account))
    }

    /// The account's id.
    pub async fn user_id(&self) -> Result<UserId, ApiError> {
        Ok(self.identity().await?.id)
    }

    /// The instance's version, if it gives one that can be read.
    pub async fn version(&self) -> Result<Option<Version>, ApiError> {
        #[derive(Deserialize)]
        struct Config {
            #[serde(rename = "INSTANCE_VERSION")]
            version: Option<String>,
        }
        let remembered = *self.remembered.version.lock();
        if let Some((_, version)) = remembered.filter(|(read, _)| read.elapsed() < VERSION_LIFETIME)
        {
            return Ok(Some(version));
        }
        let config: Config = self.fetch(self.request(Method::GET, "/config")).await?;
        let version = config.version.as_deref().and_then(Version::parse);
        // Its absence is not remembered: one bad reply would make an old instance count as new.
        *self.remembered.version.lock() = version.map(|version| (Instant::now(), version));
        Ok(version)
    }

    /// Whether the instance is `needed` or later. A build without a version counts as new.
    pub async fn is_at_least(&self, needed: Version) -> Result<bool, ApiError> {
        Ok(self
            .version()
            .await?
            .is_none_or(|version| version >= needed))
    }

    /// Fails, naming `feature`, on an instance older than `needed`.
    pub async fn require(&self, needed: Version, feature: &'static str) -> Result<(), ApiError> {
        if self.is_at_least(needed).await? {
            return Ok(());
        }
        // The error asks for an upgrade, after which the very next call should work.
        *self.remembered.version.lock() = None;
        Err(ApiError::NeedsVersion { feature, needed })
    }

    /// The worker's queues, or `None` if the account is not the administrator.
    pub async fn worker_stats(&self) -> Result<Option<WorkerStats>, ApiError> {
        match self.fetch(self.request(Method::GET, "/worker")).await {
            Ok(stats) => Ok(Some(stats)),
            Err(error) if error.is_refusal(&[403]) => Ok(None),
            Err(error) if error.is_missing_route() => {
                self.require(
                    Version::TAG_AND_WORKER_READS,
                    "Reading the worker's statistics",
                )
                .await?;
                Err(error)
            }
            Err(error) => Err(error),
        }
    }
}
