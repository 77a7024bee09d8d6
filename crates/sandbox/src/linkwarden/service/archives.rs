//! Downloading, uploading and deleting archives.

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart};
use bytes::Bytes;

use super::answer::{
    Answer, Call, DENIED, NOT_ACCESSIBLE, Refusal, id_of, items, refusal, require, respond,
};
use super::collections::destination;
use super::db::{Db, Link};
use super::links::{may_delete, respond_with_link};
use super::rows::Shape;
use super::schema::Kind::{List, Number, Optional};
use super::schema::validate;
use super::storage::{Content, Format, UNAVAILABLE};
use super::time::now;
use super::users::LOG_IN;
use super::web::Web;
use crate::linkwarden::files::JPEG;
use crate::linkwarden::{Id, Page, Version};
use crate::wire::{Request, reply};

const MAX_UPLOAD: usize = 10 << 20;

/// The fields of an upload.
#[derive(Default)]
pub(super) struct Form {
    file: Option<Page>,
    url: Option<String>,
}

impl Form {
    /// `None` if the request is not a well-formed multipart one.
    pub(super) async fn read(request: &Request) -> Option<Self> {
        let mut request = request.clone().map(Body::from);
        DefaultBodyLimit::disable().apply(&mut request);
        let mut fields = Multipart::from_request(request, &()).await.ok()?;
        let mut form = Self::default();
        while let Some(field) = fields.next_field().await.ok()? {
            match (field.name(), field.content_type().map(str::to_owned)) {
                (Some("file"), Some(content_type)) => {
                    form.file = Some(Page::new(&content_type, field.bytes().await.ok()?))
                }
                (Some("url"), _) => form.url = field.text().await.ok(),
                _ => {}
            }
        }
        Some(form)
    }

    fn file(&self, format: Format) -> Result<&Page, Refusal> {
        let sorry = |advice: &str| {
            refusal(
                400,
                &format!(
                    "Sorry, we couldn't process your file. Please ensure {advice}doesn't exceed 10MB."
                ),
            )
        };
        let file = self
            .file
            .as_ref()
            .filter(|file| file.body.len() <= MAX_UPLOAD)
            .ok_or_else(|| sorry("it "))?;
        if file.content_type != format.content_type() {
            return Err(sorry(&format!(
                "it's in [{}] format and ",
                format.content_type()
            )));
        }
        Ok(file)
    }
}

fn format_of(call: &Call) -> Result<Format, Refusal> {
    call.parameter("format")
        .and_then(Format::from_number)
        .ok_or_else(|| refusal(401, "Invalid parameters."))
}

pub(super) fn download(db: &Db, call: &Call, id: Id) -> Answer {
    let format = format_of(call)?;
    let is_open = db
        .collection_of(id)
        .is_some_and(|home| home.is_public || home.is_open_to(call.me));
    require(is_open, 401, "You don't have access to this collection.")?;
    let format = if call.parameter("preview").is_some() {
        Format::Preview
    } else {
        format
    };
    Ok(match db.links.get(id).and_then(|link| link.file(format)) {
        Some(file) => reply::typed(200, format.content_type(), file),
        None if db.options.s3 => reply::typed(400, "text/plain", "File not found."),
        None => reply::typed(404, "text/plain", "File not found."),
    })
}

fn upload_format(call: &Call) -> Result<Format, Refusal> {
    let format = format_of(call)?;
    require(
        format != Format::Readable,
        400,
        "This format cannot be uploaded.",
    )?;
    require(call.me != 0, 401, LOG_IN)?;
    Ok(format)
}

pub(super) fn upload(db: &mut Db, call: &Call, id: Id, form: &Form) -> Answer {
    let format = upload_format(call)?;
    require(
        db.collection_of(id)
            .is_some_and(|home| home.allows(call.me, |rights| rights.can_create)),
        400,
        NOT_ACCESSIBLE,
    )?;
    let image = db
        .links
        .get(id)
        .and_then(|link| link.archives.image.as_deref())
        .unwrap_or_default();
    let clashes = (format == Format::Png && image.ends_with("jpeg"))
        || (format == Format::Jpeg && image.ends_with("png"));
    require(!clashes, 400, "PNG or JPEG file already exists.")?;
    require(
        format != Format::Html || db.options.version >= Version(2, 12, 0),
        400,
        "Error: Only image/jpeg, image/jpg, image/png, application/pdf files are accepted. [file]",
    )?;
    keep(db, id, format, form.file(format)?.body.clone())
}

pub(super) fn upload_as_new_link(db: &mut Db, call: &Call, form: &Form, web: &Web) -> Answer {
    let format = upload_format(call)?;
    let file = form.file(format)?;
    let page = form.url.as_ref().and_then(|url| {
        if format == Format::Html {
            Some(file.clone())
        } else {
            web.fetch(url)
        }
    });
    let link = Link {
        name: page
            .as_ref()
            .and_then(Page::title)
            .unwrap_or_default()
            .to_owned(),
        kind: "url",
        url: form.url.clone(),
        created_by_id: call.me,
        collection_id: destination(db, call.me, None, None).ok_or(Refusal::Crash)?,
        ..Link::default()
    };
    let id = db.add_link(link, []);
    keep(db, id, format, file.body.clone())
}

fn keep(db: &mut Db, id: Id, format: Format, file: Bytes) -> Answer {
    let link = db.links.get_mut(id).ok_or(Refusal::Crash)?;
    let home = db
        .collections
        .get_mut(link.collection_id)
        .ok_or(Refusal::Crash)?;
    home.has_folder = true;
    link.store(format, Content::Bytes(file));
    match format {
        Format::Pdf => link.archives.preview = Some(UNAVAILABLE.to_owned()),
        Format::Png | Format::Jpeg => {
            home.has_preview_folder = true;
            link.store(Format::Preview, Content::Bytes(Bytes::from_static(JPEG)));
        }
        _ => {}
    }
    link.client_side = true;
    link.times.updated_at = now();
    respond_with_link(db, id, Shape::BARE)
}

/// Deletes first; the worker captures the page later, if it is still there.
pub(super) fn archive_again(db: &mut Db, call: &Call, id: Id) -> Answer {
    let home = db
        .collection_of(id)
        .ok_or_else(|| refusal(404, "Link not found."))?;
    require(
        home.allows(call.me, |rights| rights.can_update),
        401,
        DENIED,
    )?;
    let link = db
        .links
        .get_mut(id)
        .filter(|link| link.url.is_some())
        .ok_or_else(|| refusal(200, "Invalid URL."))?;
    link.archives.reset();
    link.client_side = false;
    link.touch(&now());
    respond("Link is being archived.")
}

/// One permitted link is enough for a success.
pub(super) fn delete(db: &mut Db, call: &Call) -> Answer {
    let body = validate(&call.body, &[("linkIds", Optional(&List(&Number)))])?;
    let ids = items(body.get("linkIds").ok_or(Refusal::Silence)?).filter_map(id_of);
    let has_url = |id| db.links.get(id).is_some_and(|link| link.url.is_some());
    let permitted: Vec<_> = ids
        .filter(|&id| has_url(id) && may_delete(db, call.me, id))
        .collect();
    require(!permitted.is_empty(), 401, DENIED)?;
    for id in permitted {
        let link = db.links.get_mut(id).ok_or(Refusal::Crash)?;
        link.archives.reset();
        link.touch(&now());
    }
    respond("Success.")
}
