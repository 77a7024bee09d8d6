//! Whether a collection can be deleted without harm to others.
//!
//! With archives on S3, Linkwarden deletes a collection's files by the prefix `archives/1`, which
//! takes those of collections 10 to 19 too, whoever owns them.

use mcp_kit::upstream::{Method, StatusCode};
use serde::Deserialize;
use serde_json::json;

use super::client::Api;
use super::error::ApiError;
use super::ids::{CollectionId, LinkId};
use super::links::LinkFilter;
use super::records::{ArchiveFormat, Link};

#[derive(Deserialize)]
struct Made<Id> {
    id: Id,
}

impl Api {
    /// Whether archives are on S3, where a missing file gives 400 in place of 404. Only a link can
    /// tell, so without one this is `None`.
    pub async fn stores_on_s3(&self) -> Result<Option<bool>, ApiError> {
        if let Some(on_s3) = self.remembered.on_s3.get() {
            return Ok(Some(*on_s3));
        }
        let links = self.links(LinkFilter::default()).next().await?;
        let Some(link) = links.iter().min_by_key(|link| link.image.is_stored()) else {
            return Ok(None);
        };
        self.probe_storage(link.id, absent_format(link)).await
    }

    /// Fails if deleting these collections could take the files of another. No route tells the
    /// highest id of all accounts, so on S3 this makes a collection and deletes it again.
    pub(super) async fn check_deletion(&self, ids: &[CollectionId]) -> Result<(), ApiError> {
        let Some(&lowest) = ids.iter().min() else {
            return Ok(());
        };
        let on_s3 = match self.stores_on_s3().await? {
            None => self.probe_with_new_link(lowest).await?,
            known => known,
        };
        if on_s3 == Some(false) {
            return Ok(());
        }
        let body = json!({ "name": "Temporary (linkwarden-mcp)" });
        let request = self.request(Method::POST, "/collections").json(&body);
        let newest = self.fetch::<Made<CollectionId>>(request).await?.id;
        self.perform(self.request(Method::DELETE, &format!("/collections/{newest}")))
            .await?;
        check_prefix(lowest, CollectionId(newest.0.saturating_sub(1)))
    }

    async fn probe_with_new_link(&self, place: CollectionId) -> Result<Option<bool>, ApiError> {
        let body = json!({ "collection": { "id": place } });
        let request = self.request(Method::POST, "/links").json(&body);
        let id = self.fetch::<Made<LinkId>>(request).await?.id;
        let on_s3 = self.probe_storage(id, ArchiveFormat::Png).await;
        self.delete_links(&[id]).await?;
        on_s3
    }

    async fn probe_storage(
        &self,
        link: LinkId,
        absent: ArchiveFormat,
    ) -> Result<Option<bool>, ApiError> {
        let request = self.request(Method::GET, &format!("/archives/{link}"));
        let reply = self.send(request.query("format", absent as u8)).await?;
        if !reply.body.starts_with(b"File not found") {
            // The file is there after all, or the link has just been deleted.
            return match reply.status {
                StatusCode::OK | StatusCode::UNAUTHORIZED if !reply.is_html() => Ok(None),
                _ => Err(self.error_of(&reply)),
            };
        }
        let on_s3 = reply.status == StatusCode::BAD_REQUEST;
        Ok(Some(*self.remembered.on_s3.get_or_init(|| on_s3)))
    }
}

/// Fails if an id up to `highest` can start with the digits of `id`.
pub fn check_prefix(id: CollectionId, highest: CollectionId) -> Result<(), ApiError> {
    match highest.0 / 10 >= id.0 {
        true => Err(ApiError::SharedPrefix(id)),
        false => Ok(()),
    }
}

/// A link has an image in one format at most.
fn absent_format(link: &Link) -> ArchiveFormat {
    match link.image_format() {
        Some(ArchiveFormat::Png) => ArchiveFormat::Jpeg,
        _ => ArchiveFormat::Png,
    }
}
