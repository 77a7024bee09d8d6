//! Reading a link's saved files.

use std::io::Read;

use mcp_kit::upstream::{Method, Request, Response, StatusCode, Streamed};

use super::client::Api;
use super::error::{ApiError, Record};
use super::ids::LinkId;
use super::records::ArchiveFormat;

impl Api {
    /// A file of at most `ceiling` bytes, or `None` if there is no such file.
    pub async fn archive(
        &self,
        id: LinkId,
        format: ArchiveFormat,
        ceiling: usize,
    ) -> Result<Option<Response>, ApiError> {
        let reply = self.send(self.archive_request(id, format, ceiling)).await?;
        match reply.status.is_success() && (format == ArchiveFormat::Monolith || !reply.is_html()) {
            true => Ok(Some(reply)),
            false => self.no_archive(id, &reply).await,
        }
    }

    /// The same, handed to `read` as it arrives, so that memory holds none of it.
    pub async fn archive_into<T: Send + 'static>(
        &self,
        id: LinkId,
        format: ArchiveFormat,
        ceiling: usize,
        read: impl FnOnce(&mut dyn Read) -> T + Clone + Send + Sync + 'static,
    ) -> Result<Option<T>, ApiError> {
        let download =
            |request: Request| request.download_with(format == ArchiveFormat::Monolith, read);
        match self
            .send_by(self.archive_request(id, format, ceiling), download)
            .await?
        {
            Streamed::Read(outcome) => Ok(Some(outcome)),
            Streamed::Refused(reply) => self.no_archive(id, &reply).await,
        }
    }

    fn archive_request(&self, id: LinkId, format: ArchiveFormat, ceiling: usize) -> Request {
        let request = self.request(Method::GET, &format!("/archives/{id}"));
        request.query("format", format as u8).ceiling(ceiling)
    }

    /// What a reply means that is not the file.
    async fn no_archive<T>(&self, id: LinkId, reply: &Response) -> Result<Option<T>, ApiError> {
        match reply.status {
            // With S3 storage a missing file is 400.
            StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST if !reply.is_html() => Ok(None),
            StatusCode::UNAUTHORIZED => {
                // This route words a bad token like an unknown link.
                self.account().await?;
                Err(ApiError::NotFound(Record::Link(id)))
            }
            _ => Err(self.error_of(reply)),
        }
    }
}
