//! Subscribing again to a feed whose items are in the library already.

use std::collections::HashSet;

use super::dated::newest_link;
use super::retry::twice;
use crate::api::{Api, ApiError, CollectionId, Feed, Link, LinkFilter, LinkId};

/// Subscribes. Linkwarden then saves every item of the feed, so this deletes those that the
/// collection held already. Any other stays, since it cannot be told from a link that a person saves.
pub async fn resubscribe(
    api: &Api,
    name: &str,
    url: &str,
    collection: CollectionId,
) -> Result<Feed, ApiError> {
    let newest = newest_link(api).await?;
    let created = api.create_feed(name, url, collection).await;
    if let Some(error) = created.as_ref().err().filter(|e| !e.may_have_landed()) {
        return Err(error.clone());
    }
    // A feed that cannot be read just now gives an error, and is stored all the same.
    let mut feeds = api.feeds().await?.into_iter();
    let feed = match feeds.find(|feed| (&*feed.name, feed.collection_id) == (name, collection)) {
        Some(feed) => feed,
        None => return created,
    };

    twice(|| delete_repeated(api, collection, newest)).await?;
    Ok(feed)
}

async fn delete_repeated(
    api: &Api,
    collection: CollectionId,
    newest: LinkId,
) -> Result<(), ApiError> {
    let links = api.links(LinkFilter::in_collection(collection)).all();
    let (new, old): (Vec<_>, Vec<_>) =
        (links.await?.into_iter()).partition(|link| link.id > newest);
    let known: HashSet<_> = old.iter().map(|link| &link.url).collect();
    // An item has neither, so a link with tags or a note is a person's.
    let is_bare =
        |link: &&Link| link.url.is_some() && link.tags.is_empty() && link.description.is_empty();
    let repeated: Vec<_> = (new.iter().filter(is_bare))
        .filter(|link| known.contains(&link.url))
        .map(|link| link.id)
        .collect();
    if !repeated.is_empty() {
        api.delete_links(&repeated).await?;
    }
    Ok(())
}
