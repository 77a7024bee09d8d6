//! Sending like edits of several links in one request.

use super::update::{archiving_warning, shows};
use crate::api::{ApiError, BulkEdit, LinkFields, LinkFilter, REQUESTS_AT_ONCE, Record};
use crate::history::change::{LinkPair, Pair};
use crate::write::run::{Done, Outcome, Ready, Run, judge, link_ids};
use crate::write::status::Problem;

/// Linkwarden reads all links of a bulk edit first and then writes each back whole, so an edit
/// made elsewhere is at risk for as long as the request takes.
pub(in crate::write) const LINKS_PER_REQUEST: usize = 8;
/// The read before each request takes this many at once.
pub(in crate::write) const READS_AT_ONCE: usize = 2;

/// The edit as a bulk request, if it changes only tags and the collection.
pub(in crate::write) fn edit_of(pair: &LinkPair) -> Option<BulkEdit> {
    let (before, after) = (&pair.before.as_ref()?.fields, &pair.after.as_ref()?.fields);
    let rest = LinkFields {
        tags: before.tags.clone(),
        collection: before.collection,
        ..after.clone()
    };
    let replaces_tags = !before.tags.is_subset(&after.tags);
    let sent = (after.tags.iter()).filter(|tag| replaces_tags || !before.tags.contains(*tag));
    (rest == *before && before != after).then(|| BulkEdit {
        tags: sent.cloned().collect(),
        replaces_tags,
        collection: Some(after.collection).filter(|to| *to != before.collection),
    })
}

/// How many links one job sends, and then reads back together.
pub(in crate::write) fn job_size(links: usize) -> usize {
    let requests = links
        .div_ceil(LINKS_PER_REQUEST * REQUESTS_AT_ONCE / READS_AT_ONCE)
        .clamp(1, 6);
    requests * LINKS_PER_REQUEST
}

/// Parts the steps whose links still are what the plan read from those that have been edited, or
/// that one round of requests does not bring. The latter must go one by one, which carries the edit over.
pub(in crate::write) async fn unedited(
    run: &Run<'_>,
    steps: Vec<Ready>,
) -> (Vec<Ready>, Vec<Ready>) {
    let links = run
        .fresh_neighbours(&link_ids(&steps))
        .await
        .unwrap_or_default();
    steps.into_iter().partition(|ready| {
        ready.link().is_some_and(|pair| {
            let before = pair.before.as_ref().map(|state| &state.fields);
            links
                .iter()
                .find(|link| link.id == pair.id)
                .map(LinkFields::of)
                .as_ref()
                == before
        })
    })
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

pub(in crate::write) async fn send(run: &Run<'_>, edit: &BulkEdit, steps: &[Ready]) -> Sent {
    if let Err(problem) = run.record_all(steps) {
        return Sent::No(problem);
    }
    match run.api.update_links(&link_ids(steps), edit).await {
        Err(error) if !error.may_have_landed() && !error.is_refusal(&[400]) => {
            Sent::No(error.into())
        }
        answer => Sent::Yes(answer.err()),
    }
}

/// A list in which the links of like edits should now stand close together.
async fn list_afterwards(run: &Run<'_>, steps: &[&Ready]) -> LinkFilter {
    let edited = || {
        let pairs = steps.iter().filter_map(|ready| ready.link());
        pairs.filter_map(|pair| Some((pair.id, &pair.after.as_ref()?.fields)))
    };
    // The id of a new tag shows on any link that has got it.
    let sample = match edited().next().filter(|_| steps.len() > LINKS_PER_REQUEST) {
        Some((id, _)) => run.api.find_link(id).await.ok().flatten(),
        None => None,
    };
    let tags = sample.map(|link| link.tags).unwrap_or_default();
    LinkFilter::holding(edited().map(|(_, fields)| {
        let own = tags.iter().filter(|tag| fields.tags.contains(&tag.name));
        (fields.collection, own.map(|tag| tag.id))
    }))
}

/// Reads back the links of bulk requests.
pub(in crate::write) async fn check<'a>(
    run: &Run<'_>,
    requests: &'a [(Vec<Ready>, Sent)],
) -> Vec<(&'a Ready, Outcome)> {
    let sent = requests
        .iter()
        .filter(|(_, sent)| matches!(sent, Sent::Yes(_)));
    let sent: Vec<_> = sent.flat_map(|(steps, _)| steps).collect();
    let list = list_afterwards(run, &sent).await;
    let links = run.api.links_among(&list, &link_ids(sent)).await.ok();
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
