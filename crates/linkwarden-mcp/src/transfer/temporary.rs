//! The collection in which links wait for their fields, and the tag with which they wait for their
//! files. See `dated`.

use super::retry::twice;
use crate::api::{Api, ApiError, Collection, Link, LinkFilter, TagOrder, TagSettings, UserId};

/// The name of both.
pub const NAME: &str = "Import in progress (linkwarden-mcp)";

/// Those of the account `me`. There is more than one after a process was killed.
pub fn among(collections: &[Collection], me: UserId) -> impl Iterator<Item = &Collection> {
    (collections.iter()).filter(move |found| (found.owner_id, &*found.name) == (me, NAME))
}

/// Deletes what a killed process has left of either. The caller holds the writer's lock.
pub async fn clear(api: &Api) -> Result<(), ApiError> {
    delete_collections(api).await?;
    delete_tag(api).await
}

/// Deletes each that holds nothing but blank links.
pub(super) async fn delete_collections(api: &Api) -> Result<(), ApiError> {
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

/// Makes the tag. Once a tag of a link has archive settings, the account's no longer count.
pub(super) async fn make_tag(api: &Api) -> Result<(), ApiError> {
    let settings = TagSettings {
        archive_as_readable: Some(api.identity().await?.archive_as_readable),
        ..TagSettings::default()
    };
    let tags = &[(NAME, Some(settings))];
    twice(|| api.put_tags(tags)).await.map(drop)
}

/// Deletes the tag, if it is there.
pub(super) async fn delete_tag(api: &Api) -> Result<(), ApiError> {
    twice(|| async move {
        let tags = api.tags(NAME, TagOrder::Newest).all();
        let (me, tags) = tokio::try_join!(api.user_id(), tags)?;
        match tags
            .iter()
            .find(|tag| (tag.owner_id, &*tag.name) == (me, NAME))
        {
            Some(tag) => api.delete_tag(tag.id).await,
            None => Ok(()),
        }
    })
    .await
}
