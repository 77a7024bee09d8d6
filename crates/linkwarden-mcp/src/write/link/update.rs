//! Sending edits of links. Linkwarden has no conditional update and overwrites every field, so an
//! edit is carried over to the link as it is read directly before.

use super::edit::check_storable;
use crate::api::{ApiError, Link, LinkFields, Record, UserId, Version};
use crate::history::change::{Change, LinkPair, LinkState, Pair};
use crate::write::files;
use crate::write::merge::{has_landed, merge};
use crate::write::run::{Done, Outcome, Ready, Run, settle};
use crate::write::status::{Problem, Status};

const MAY_GET_OLD_PAGE: &str = "If Linkwarden was archiving the old URL just now, it stores that \
    page under the new one. Read the link with get_link_content in a few minutes, and if it is the \
    old page, call represerve_link.";
const MAY_LOSE_FILES: &str = "A link that moves while Linkwarden archives it can lose its files. If \
    get_link_content finds none in a few minutes, call represerve_link.";

pub(in crate::write) async fn send(run: &Run<'_>, ready: &Ready, pair: &LinkPair) -> Outcome {
    let id = pair.id;
    let link = run.fresh_links(&[id]).await?.remove(&id);
    let (Some(link), (Some(from), Some(to))) = (link, pair.states()) else {
        return Err(Problem::not_found(Record::Link(id)));
    };
    let before = LinkState::of(&link);
    let merged = merge(&from.fields, &to.fields, &before.fields);
    if let Some(fields) = merged.conflict() {
        return Err(Problem::conflict(&fields));
    }
    if merged.state == before.fields {
        return Ok(Done {
            link: Some(Box::new(link)),
            ..Done::default()
        });
    }
    let after = merged.state;
    check_storable(&link, &after)?;
    let has_new_url = after.url != link.url;
    if has_new_url
        && run
            .plan
            .link(id)
            .is_ok_and(|read| !files::are_same(read, &link))
    {
        return Err(Problem::conflict("saved files"));
    }
    let owner = link
        .collection
        .as_ref()
        .map(|collection| collection.owner_id);
    let owner = owner
        .or(run.plan.owner_of(link.collection_id))
        .unwrap_or(run.plan.me);

    let change = Change::Link(Pair::edited(
        id,
        before.clone(),
        before.with(after.as_stored()),
    ));
    run.record_as(ready, &change)?;
    let written = write_fields(run, &link, owner, &after).await?;
    Ok(Done {
        change: Some(change),
        shortfall: if has_new_url {
            requeue(run, &written).await
        } else {
            None
        },
        warning: archiving_warning(&link, &after),
        link: Some(Box::new(written)),
    })
}

/// The worker stores what it has begun under the URL and collection that it started with.
pub(super) fn archiving_warning(link: &Link, after: &LinkFields) -> Option<&'static str> {
    match link.url.is_some() && link.last_preserved.is_none() {
        true if after.url != link.url => Some(MAY_GET_OLD_PAGE),
        true if after.collection != link.collection_id => Some(MAY_LOSE_FILES),
        _ => None,
    }
}

/// Old releases delete the archives of a link whose URL changes, and never make new ones.
async fn requeue(run: &Run<'_>, link: &Link) -> Option<Problem> {
    let queuing = async {
        match link.last_preserved.is_none() || run.api.is_at_least(Version::BULK_BY_ID).await? {
            true => Ok(()),
            false => run.api.rearchive_link(link.id).await,
        }
    };
    let remedy = "The URL is changed, but the new page may not be queued. Call represerve_link.";
    Some(Problem::from(queuing.await.err()?).becoming(Status::Refused, remedy))
}

/// A member's pin and other fields take a request each, because Linkwarden drops the fields when
/// they come together.
async fn write_fields(
    run: &Run<'_>,
    link: &Link,
    owner: UserId,
    fields: &LinkFields,
) -> Result<Link, Problem> {
    let but_pin = LinkFields {
        pinned: link.pinned,
        ..fields.clone()
    };
    if owner == run.plan.me || but_pin == *fields || but_pin == LinkFields::of(link) {
        return put(run, link, owner, fields).await;
    }
    let edited = put(run, link, owner, &but_pin).await?;
    let pinned = put(run, &edited, owner, fields).await;
    pinned.map_err(|problem| problem.becoming(Status::Partial, "All but the pin was changed."))
}

async fn put(
    run: &Run<'_>,
    link: &Link,
    owner: UserId,
    fields: &LinkFields,
) -> Result<Link, Problem> {
    let (api, me, pinned) = (run.api, run.plan.me, fields.pinned);
    // The reply tells a member nothing of the pin.
    let written = match pinned == link.pinned {
        true => (api.update_link(link.id, owner, fields).await).map(|link| Link { pinned, ..link }),
        false if owner == me => api.pin_link(link.id, owner, fields, me).await,
        false => (api.pin_as_member(link.id, owner, fields, me).await).map(|()| Link {
            pinned,
            ..link.clone()
        }),
    };
    let before = LinkFields::of(link);
    let shows = |now: &Link| shows(&before, fields, now);
    // Linkwarden deletes the files first, and then updates the row.
    let may_lack_files =
        fields.url != link.url && written.as_ref().is_err_and(ApiError::may_have_landed);
    let read_back = async { Ok(api.find_link(link.id).await?.filter(shows)) };
    match settle(written, read_back).await {
        Ok(now) if shows(&now) => Ok(now),
        Ok(_) => Err(Problem::not_shown()),
        Err(problem) if may_lack_files && link.has_files() => {
            Err(problem.becoming(Status::Unknown, "The link's archives may be gone."))
        }
        failed => failed,
    }
}

pub(super) fn shows(before: &LinkFields, after: &LinkFields, now: &Link) -> bool {
    has_landed(
        &before.as_stored(),
        &after.as_stored(),
        &LinkFields::of(now).as_stored(),
    )
}
