//! Whether the instance searches through Meilisearch.

use super::{Api, ApiError, Condition, LinkFilter};

impl Api {
    /// No route says so, but Meilisearch's answer to nonsense has a shape of its own. Until it has
    /// built its index, this fails with [`ApiError::Internal`].
    pub async fn has_meilisearch(&self) -> Result<bool, ApiError> {
        let nonsense = Some(Condition::Text("zqxjkvbwzqxjkvbw".to_owned()));
        let filter = LinkFilter {
            condition: nonsense,
            ..LinkFilter::default()
        };
        Ok(self.search_page(&filter, None).await?.no_meilisearch_hits)
    }
}
