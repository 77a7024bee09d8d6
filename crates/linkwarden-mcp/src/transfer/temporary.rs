//! The collection in which links wait for their fields. See `dated`.

use super::retry::twice;
use crate::api::{Api, ApiError, Collection, Link, LinkFilter, UserId};

/// Its name.
pub const NAME: &str = "Import in progress (linkwarden-mcp)";

/// Those of the account `me`. There is more than one after a process was killed.
pub fn among(collections: &[Collection], me: UserId) -> impl Iterator<Item = &Collection> {
    (collections.iter()).filter(move |found| (found.owner_id, &*found.name) == (me, NAME))
}

/// Deletes each that holds nothing but blank links. The caller holds the writer's lock.
pub async fn delete_all(api: &Api) -> Result<(), ApiError> {
    let is_blank = |link: &Link| link.url.is_none() && link.name.is_empty() && !link.has_files();
    twice(|| async move {
        let (me, collections) = tokio::try_join!(api.user_id(), api.collections())?;
        let ids: Vec<_> = among(&collections, me).map(|found| found.id).collect();
        for id in ids {
            let links = api.links(LinkFilter::in_collection(id)).all().await?;
            if links.iter().all(is_blank) && collections.iter().all(|c| c.parent_id != Some(id)) {
                api.delete_collection(id, &[]).await?;
            }
        }
        Ok(())
    })
    .await
}
