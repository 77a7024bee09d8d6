//! Sending edits of links. Linkwarden has no conditional update and overwrites every field, so an
//! edit is carried over to the link as it is read directly before.

use super::edit::check_storable;
use crate::api::{ApiError, BulkEdit, Link, LinkFields, LinkId, Record, UserId, Version};
use crate::history::change::{Change, LinkPair, LinkState, Pair};
use crate::write::files;
use crate::write::merge::{has_landed, merge};
use crate::write::plan::StepId;
use crate::write::run::{Done, Outcome, Ready, Run, judge, settle};
use crate::write::session::CONCURRENCY;
use crate::write::status::{Problem, Status};

/// Linkwarden reads all links of a bulk edit first and then writes each back whole, so an edit
/// made elsewhere is at risk for as long as the request takes.
pub(in crate::write) const LINKS_PER_REQUEST: usize = 8;
const BEING_ARCHIVED: &str = "Linkwarden may have been archiving a link while it changed. If \
    get_link_content later gives the old page or no file, call represerve_link.";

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
fn archiving_warning(link: &Link, after: &LinkFields) -> Option<&'static str> {
    let is_queued = link.url.is_some() && link.last_preserved.is_none();
    (is_queued && (after.url != link.url || after.collection != link.collection_id))
        .then_some(BEING_ARCHIVED)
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

fn shows(before: &LinkFields, after: &LinkFields, now: &Link) -> bool {
    has_landed(
        &before.as_stored(),
        &after.as_stored(),
        &LinkFields::of(now).as_stored(),
    )
}

/// The edit as a bulk request, if it only adds tags or moves. Linkwarden applies those to the links
/// as it finds them, so they need no read directly before.
pub(in crate::write) fn as_bulk(pair: &LinkPair) -> Option<BulkEdit> {
    let (before, after) = (&pair.before.as_ref()?.fields, &pair.after.as_ref()?.fields);
    let rest = LinkFields {
        tags: before.tags.clone(),
        collection: before.collection,
        ..after.clone()
    };
    (rest == *before && before != after && before.tags.is_subset(&after.tags)).then(|| BulkEdit {
        tags: after.tags.difference(&before.tags).cloned().collect(),
        collection: Some(after.collection).filter(|to| *to != before.collection),
    })
}

/// How many links one job sends, and then reads back together.
pub(in crate::write) fn job_size(links: usize) -> usize {
    let requests = links.div_ceil(LINKS_PER_REQUEST * CONCURRENCY).clamp(1, 6);
    requests * LINKS_PER_REQUEST
}

/// Those of a job's steps whose links are no longer what the plan read, or cannot be told to be.
/// They go one by one, so that nobody's move is overridden and an undo has the true state before.
pub(in crate::write) async fn edited_meanwhile(run: &Run<'_>, steps: &[StepId]) -> Vec<StepId> {
    if !run.is_long_running() {
        return Vec::new();
    }
    let link_of = |step: &StepId| Some(LinkId(run.plan.steps.get(*step)?.change.id()?));
    let ids: Vec<_> = steps.iter().filter_map(link_of).collect();
    let links = run.api.links_by_id(&ids).await.unwrap_or_default();
    let is_same =
        |id| links.get(&id).map(LinkFields::of) == run.plan.links.get(&id).map(LinkFields::of);
    steps
        .iter()
        .copied()
        .filter(|step| !link_of(step).is_some_and(is_same))
        .collect()
}

/// What came of a bulk request.
pub(in crate::write) enum Sent {
    No(Problem),
    /// Neither success nor a refusal says which links changed.
    Yes(Option<ApiError>),
}

impl Sent {
    pub fn is_outage(&self) -> bool {
        match self {
            Self::No(problem) => problem.is_outage,
            Self::Yes(error) => error.as_ref().is_some_and(ApiError::is_outage),
        }
    }
}

pub(in crate::write) async fn send_bulk(run: &Run<'_>, edit: &BulkEdit, steps: &[Ready]) -> Sent {
    if let Err(problem) = run.record_all(steps) {
        return Sent::No(problem);
    }
    let ids: Vec<_> = steps
        .iter()
        .filter_map(Ready::link)
        .map(|pair| pair.id)
        .collect();
    match run.api.update_links(&ids, edit).await {
        Err(error) if !error.may_have_landed() && !error.is_refusal(&[400]) => {
            Sent::No(error.into())
        }
        answer => Sent::Yes(answer.err()),
    }
}

/// Reads back the links of bulk requests.
pub(in crate::write) async fn check_bulk<'a>(
    run: &Run<'_>,
    requests: &'a [(Vec<Ready>, Sent)],
) -> Vec<(&'a Ready, Outcome)> {
    let sent = requests
        .iter()
        .filter(|(_, sent)| matches!(sent, Sent::Yes(_)));
    let ids: Vec<_> = sent
        .flat_map(|(steps, _)| steps)
        .filter_map(Ready::link)
        .map(|pair| pair.id)
        .collect();
    let links = run.api.links_by_id(&ids).await.ok();
    let check = |ready: &Ready, sent: &Sent| {
        let error = match sent {
            Sent::No(problem) => return Err(problem.clone()),
            Sent::Yes(error) => error.as_ref(),
        };
        let (
            Some(links),
            Some(Pair {
                id,
                before: Some(before),
                after: Some(after),
            }),
        ) = (&links, ready.link())
        else {
            return judge(error.filter(|error| error.may_have_landed()), None);
        };
        let now = links
            .get(id)
            .ok_or_else(|| Problem::not_found(Record::Link(*id)))?;
        let done = shows(&before.fields, &after.fields, now).then(|| Done {
            link: Some(Box::new(now.clone())),
            warning: run
                .plan
                .link(*id)
                .ok()
                .and_then(|link| archiving_warning(link, &after.fields)),
            ..ready.step.change.clone().into()
        });
        judge(error, Some(done))
    };
    let steps = requests
        .iter()
        .flat_map(|(steps, sent)| steps.iter().map(move |ready| (ready, sent)));
    steps
        .map(|(ready, sent)| (ready, check(ready, sent)))
        .collect()
}
