//! The background worker, which here runs only when a test says so.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::json;

use super::answer::{Answer, Call, require, respond_with_data};
use super::db::{Db, Link};
use super::storage::{Content, Format, UNAVAILABLE};
use super::time::now;
use super::users::ADMIN;
use super::web::Web;
use crate::linkwarden::article::Article;
use crate::linkwarden::files::JPEG;
use crate::linkwarden::{Id, Page};

pub(super) fn is_waiting(link: &Link) -> bool {
    link.url.is_some() && link.archives.last_preserved.is_none()
}

/// Once any of a link's tags has archive settings, its tags decide, and a missing setting counts as off.
fn wants(db: &Db, link: &Link, setting: &str) -> bool {
    if db
        .tags_of(link)
        .any(|tag| tag.settings.values().any(|value| value.is_boolean()))
    {
        return db
            .tags_of(link)
            .any(|tag| tag.settings.get(setting).is_some_and(|value| value == true));
    }
    let owner = db
        .collections
        .get(link.collection_id)
        .and_then(|home| db.users.get(home.owner_id));
    owner.is_some_and(|owner| owner.record[setting] == true)
}

/// Archives a link if it is waiting. No single-file HTML is made, as on a server without that program.
pub(super) fn archive(db: &mut Db, web: &Web, id: Id) -> Option<()> {
    let link = db.links.get(id).filter(|link| is_waiting(link))?;
    let settings = [
        (Format::Readable, "archiveAsReadable"),
        (Format::Jpeg, "archiveAsScreenshot"),
        (Format::Pdf, "archiveAsPDF"),
    ];
    let wanted: Vec<_> = settings
        .into_iter()
        .filter(|(_, setting)| wants(db, link, setting))
        .map(|(format, _)| format)
        .collect();
    let link = db.links.get_mut(id)?;
    let home = db.collections.get_mut(link.collection_id)?;
    (home.has_folder, home.has_preview_folder) = (true, true);
    if let Some(page) = web.fetch(link.url.as_ref()?) {
        link.kind = page.link_type();
        for (format, content) in capture(link, page, &wanted) {
            if link.archives.column(format).is_none() {
                link.store(format, content);
            }
        }
    }
    link.archives.finish();
    link.touch(&now());
    Some(())
}

fn capture(link: &mut Link, page: Page, wanted: &[Format]) -> Vec<(Format, Content)> {
    let picture = || Content::Bytes(Bytes::from_static(JPEG));
    match page.content_type.as_str() {
        "application/pdf" => return vec![(Format::Pdf, Content::Bytes(page.body))],
        "image/png" => {
            return vec![
                (Format::Png, Content::Bytes(page.body)),
                (Format::Preview, picture()),
            ];
        }
        "image/jpeg" => {
            return vec![
                (Format::Jpeg, Content::Bytes(page.body)),
                (Format::Preview, picture()),
            ];
        }
        _ => {}
    }
    // An uploaded copy is read in place of the live page.
    let html = link.file(Format::Html).unwrap_or(page.body);
    let article = Arc::new(Article::extract(&String::from_utf8_lossy(&html)));
    link.archives
        .meta_description
        .clone_from(&article.description);
    let mut files = vec![
        (Format::Jpeg, picture()),
        (Format::Pdf, Content::Printed(article.clone())),
    ];
    if !article.text().trim().is_empty() {
        files.push((Format::Readable, Content::Readable(article)));
    }
    files.retain(|(format, _)| wanted.contains(format));
    files.push((Format::Preview, picture()));
    files
}

/// For the whole server.
pub(super) fn stats(db: &Db, call: &Call) -> Answer {
    require(call.me == ADMIN, 403, "Forbidden.")?;
    let count =
        |condition: &dyn Fn(&Link) -> bool| db.links.all().filter(|link| condition(link)).count();
    let tried = |link: &Link| link.archives.last_preserved.is_some();
    let link = json!({
        "pending": count(&is_waiting),
        "done": count(&|link| tried(link) && link.archives.copies().into_iter().flatten().any(|copy| copy != UNAVAILABLE)),
        "failed": count(&|link| tried(link) && link.archives.copies() == [Some(UNAVAILABLE); 4]),
    });
    let search =
        json!({ "pending": count(&|link| !link.indexed), "done": count(&|link| link.indexed) });
    respond_with_data(
        json!({ "link": link, "search": search }),
        "Worker stats fetched successfully.",
    )
}
