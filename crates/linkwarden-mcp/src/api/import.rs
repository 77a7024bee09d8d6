//! Linkwarden's importers and its upload route: the only ways to set a link's date and its files.
//!
//! The importers answer "Success." whatever they did, so a caller must read back.

use std::borrow::Cow;
use std::fmt::Write;

use html_escape::{encode_double_quoted_attribute, encode_text};
use itertools::Itertools;
use jiff::Timestamp;
use mcp_kit::upstream::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::client::{Api, unwrap_envelope};
use super::error::ApiError;
use super::ids::{LinkId, UserId};
use super::link_writes::{LinkFields, trimmed};
use super::records::ArchiveFormat;

/// The importers cut longer names and descriptions, in UTF-16 units.
const IMPORTED_TEXT: usize = 254;
const IMPORTED_TAG: usize = 49;
const IMPORTED_URL: usize = 2047;
/// The bookmarks importer stores these as entities, but see [`verbatim`].
const ESCAPED: [char; 4] = ['&', '<', '>', '\u{a0}'];
const DEFAULT_UPLOAD_MB: f64 = 10.0;

/// A link that the bookmarks importer stores exactly as it is.
#[derive(Debug)]
pub struct Bookmark<'a> {
    folders: Vec<&'a str>,
    fields: &'a LinkFields,
    saved: Timestamp,
}

impl<'a> Bookmark<'a> {
    /// `None` if the importer would change or drop anything. `folders` are the names that lead to
    /// the link's collection, and must lead to no other.
    pub fn new(folders: Vec<&'a str>, fields: &'a LinkFields, saved: Timestamp) -> Option<Self> {
        let survives = |text: &str| {
            fits(text, IMPORTED_TEXT)
                && !text.contains(|c: char| c.is_control() && c != '\n')
                && !(text.contains(ESCAPED) && text.contains("--"))
        };
        let is_exact = (folders.iter()).all(|name| !name.is_empty() && survives(name))
            && survives(&fields.name)
            && !fields.name.contains(ESCAPED)
            && survives(&fields.description)
            && (fields.url.as_ref()).is_some_and(|url| fits(url, IMPORTED_URL))
            && (fields.tags.iter()).all(|tag| is_importable_tag(tag) && !tag.contains(','))
            && !fields.pinned
            && fields.icon.iter().all(Option::is_none)
            && saved >= Timestamp::UNIX_EPOCH;
        is_exact.then_some(Self {
            folders,
            fields,
            saved,
        })
    }

    /// In a folder, a description is read only from inside the anchor.
    fn write_to(&self, html: &mut String) {
        let LinkFields {
            name,
            description,
            url,
            tags,
            ..
        } = self.fields;
        let (tags, description) = (tags.iter().join(","), verbatim(description));
        let milliseconds = self.saved.as_millisecond();
        // Half a millisecond more, because the importer's floating point rounds down.
        let _ = write!(
            html,
            r#"<A HREF="{}" TAGS="{}" ADD_DATE="{}.{:03}5">{name}<DD>{description}</DD></A>"#,
            encode_double_quoted_attribute(url.as_deref().unwrap_or_default()),
            encode_double_quoted_attribute(&tags),
            milliseconds / 1000,
            milliseconds % 1000,
        );
    }
}

/// A folder's name or a description, without `--`, as HTML that the importer stores exactly.
///
/// It takes the element's first node without decoding it, and a comment needs no entities. The
/// text after the comment is for a release that reads HTML as a browser does.
fn verbatim(text: &str) -> Cow<'_, str> {
    match text.contains(ESCAPED) {
        true => format!("<!-- {text} -->{}", encode_text(text)).into(),
        false => text.into(),
    }
}

/// A link that has its date, and no URL yet.
#[derive(Debug)]
pub struct Placeholder<'a> {
    /// Its date.
    pub saved: Timestamp,
    /// Tags that pass [`is_importable_tag`].
    pub tags: Vec<&'a str>,
}

/// Whether the importers store a tag's name as it is.
pub fn is_importable_tag(name: &str) -> bool {
    !name.is_empty() && fits(name, IMPORTED_TAG)
}

fn fits(text: &str, units: usize) -> bool {
    trimmed(text) == text && text.encode_utf16().count() <= units
}

impl Api {
    /// Adds links, in order, to collections of the account's own.
    pub async fn import_bookmarks(&self, bookmarks: &[Bookmark<'_>]) -> Result<(), ApiError> {
        let mut html = String::from("<DL>");
        for run in bookmarks.chunk_by(|a, b| a.folders == b.folders) {
            let folders = run.first().map_or(&[][..], |first| &first.folders);
            for name in folders {
                html.extend(["<DT><H3>", &verbatim(name), "</H3><DL>"]);
            }
            run.iter().for_each(|bookmark| bookmark.write_to(&mut html));
            html += &"</DL></DT>".repeat(folders.len());
        }
        self.import(1, html + "</DL>").await
    }

    /// Makes a top-level collection, and in it the links, in order.
    pub async fn import_placeholders(
        &self,
        name: &str,
        description: &str,
        links: &[Placeholder<'_>],
    ) -> Result<(), ApiError> {
        let links = links.iter().map(|link| {
            let tags: Value = link
                .tags
                .iter()
                .map(|name| json!({ "name": name }))
                .collect();
            json!({ "name": "", "importDate": format!("{:.3}", link.saved), "tags": tags })
        });
        let links: Value = links.collect();
        let collection = json!({ "name": name, "description": description, "links": links });
        let backup = json!({ "collections": [collection], "pinnedLinks": [] });
        self.import(0, backup.to_string()).await
    }

    async fn import(&self, format: u8, data: String) -> Result<(), ApiError> {
        let body = json!({ "format": format, "data": data }).to_string();
        // Before 2.14.0 a body that is declared as JSON gives status 500.
        let request = self.request(Method::POST, "/migration");
        self.perform(request.body("text/plain", body)).await
    }

    /// Stores a file as one of a link's archives, in place of any that it has of that format.
    pub async fn upload(
        &self,
        id: LinkId,
        format: ArchiveFormat,
        file: &[u8],
    ) -> Result<(), ApiError> {
        let media_type = match format {
            ArchiveFormat::Png => "image/png",
            ArchiveFormat::Jpeg => "image/jpeg",
            ArchiveFormat::Pdf => "application/pdf",
            ArchiveFormat::Readable => "application/json",
            ArchiveFormat::Monolith => "text/html",
        };
        // No file holds its own hash.
        let boundary = hex::encode(Sha256::digest(file));
        let head = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"file\"\r\n\
             Content-Type: {media_type}\r\n\r\n"
        );
        let tail = format!("\r\n--{boundary}--\r\n");
        let request = self
            .request(Method::POST, &format!("/archives/{id}"))
            .query("format", format as u8)
            .body(
                format!("multipart/form-data; boundary={boundary}"),
                [head.as_bytes(), file, tail.as_bytes()].concat(),
            );
        self.perform(request).await
    }

    /// The largest file that [`Api::upload`] takes, in bytes.
    pub async fn upload_limit(&self) -> Result<u64, ApiError> {
        #[derive(Deserialize)]
        struct Config {
            #[serde(rename = "MAX_FILE_BUFFER")]
            megabytes: Option<f64>,
        }
        let config: Config = self.fetch(self.request(Method::GET, "/config")).await?;
        Ok((config.megabytes.unwrap_or(DEFAULT_UPLOAD_MB) * f64::from(1 << 20)) as u64)
    }

    /// An account's login name, if the account exists and shows one.
    pub async fn username(&self, id: UserId) -> Result<Option<String>, ApiError> {
        #[derive(Deserialize)]
        struct Profile {
            username: Option<String>,
        }
        let request = self.request(Method::GET, &format!("/public/users/{id}"));
        let reply = self.send(request).await?;
        match reply.status {
            StatusCode::NOT_FOUND => Ok(None),
            status if status.is_success() => Ok(unwrap_envelope::<Profile>(&reply)?.username),
            _ => Err(self.error_of(&reply)),
        }
    }
}
