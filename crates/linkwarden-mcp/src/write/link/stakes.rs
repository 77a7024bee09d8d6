//! What is at stake in a change to a link.

use super::edit::overlong;
use crate::api::{HighlightFields, Link, LinkFields};
use crate::history::change::{LinkPair, PLACEHOLDER};
use crate::transfer::limits::url_defect;
use crate::write::files;
use crate::write::plan::{Plan, Right};
use crate::write::stake::{Counts, Kind, Stake, title};

/// With `counts_highlights`, a deletion says how many go, and a new one is asked about again.
pub(in crate::write) fn of(plan: &Plan, pair: &LinkPair, counts_highlights: bool) -> Vec<Stake> {
    let link = plan.links.get(&pair.id);
    match (link, pair.states()) {
        (Some(link), (Some(before), Some(after))) => {
            of_edit(plan, link, &before.fields, &after.fields)
        }
        (Some(link), (Some(before), None)) => {
            let highlights = plan.highlights.get(&link.id).filter(|_| counts_highlights);
            let stake = Stake::on_link(Kind::DeleteLink, link)
                .counting(Counts {
                    highlights: highlights.map(Vec::len),
                    ..Counts::default()
                })
                .covering([before])
                .covering(highlights.into_iter().flatten().map(HighlightFields::of));
            [stake]
                .into_iter()
                .chain(beside_deletion(plan, link))
                .collect()
        }
        (_, (_, after)) => {
            let kind = if pair.id.0 < PLACEHOLDER {
                Kind::RestoreLink
            } else {
                Kind::CreateLink
            };
            let fields = after.map(|after| &after.fields);
            let stake = |new: &LinkFields| {
                Stake::new(kind, None, title(&new.name, new.url.as_deref())).covering([&new.url])
            };
            fields.map(stake).into_iter().collect()
        }
    }
}

/// What else is to be said of a link that is deleted, by itself or with its collection.
pub(in crate::write) fn beside_deletion(plan: &Plan, link: &Link) -> Vec<Stake> {
    let is_shared =
        (plan.tree.get(link.collection_id)).is_some_and(|home| !home.members.is_empty());
    let losses = [
        (true, "Links come back under new ids."),
        (
            is_shared,
            "Other members' highlights and pins do not come back.",
        ),
        (
            overlong(&LinkFields::of(link)).is_some(),
            "A title, description or tag that is over Linkwarden's limit comes back cut.",
        ),
        (
            link.url.as_deref().and_then(url_defect).is_some(),
            "A link whose URL is invalid or over 2,048 characters cannot come back at all.",
        ),
        (
            plan.check_right(link.collection_id, Right::Create).is_err(),
            "This account may not add links to that collection, so they come back in Unorganized.",
        ),
    ];
    let losses = losses.into_iter().filter(|(applies, _)| *applies);
    (losses.map(|(_, loss)| Stake::loss(loss)))
        .chain(is_shared.then(|| Stake::on_link(Kind::OthersHighlights, link)))
        .chain(files::upload_stake(link))
        .collect()
}

fn of_edit(plan: &Plan, link: &Link, before: &LinkFields, after: &LinkFields) -> Vec<Stake> {
    let stake = |kind| Stake::on_link(kind, link);
    let mut stakes = Vec::new();
    if after.url != before.url {
        stakes.push(
            stake(Kind::ChangeUrl)
                .with(&after.url)
                .covering([&before.url]),
        );
        stakes.extend(files::upload_stake(link));
    }
    if after.collection != before.collection {
        let path = plan.tree.path(after.collection);
        let mut moved = stake(Kind::Move)
            .with([&path])
            .covering([(before.collection, &path)]);
        moved.destination = Some(after.collection).filter(|id| id.0 < PLACEHOLDER);
        stakes.push(moved);
        if let (Some(from), Some(to)) = (
            plan.tree.get(before.collection),
            plan.tree.get(after.collection),
        ) {
            let keeps_access =
                |user| to.owner_id == user || to.members.iter().any(|one| one.user_id == user);
            let unshares = from
                .members
                .iter()
                .any(|member| !keeps_access(member.user_id));
            stakes.extend(unshares.then(|| stake(Kind::Unshare)));
            stakes.extend(to.is_public.then(|| stake(Kind::PublishLink)));
            if to.owner_id != plan.me {
                let loss = "A link in another account's collection cannot be moved back.";
                stakes.extend([stake(Kind::GiveAway), Stake::loss(loss)]);
            }
        }
    }
    if after.name != before.name {
        stakes.push(
            stake(Kind::Retitle)
                .with([&after.name])
                .covering([&before.name]),
        );
    }
    if after.description != before.description {
        let kind = if after.description.is_empty() {
            Kind::EraseDescription
        } else {
            Kind::Redescribe
        };
        stakes.push(stake(kind).covering([&before.description]));
    }
    let (added, removed) = (
        after.tags.difference(&before.tags),
        before.tags.difference(&after.tags),
    );
    if !after.tags.is_subset(&before.tags) {
        stakes.push(stake(Kind::AddTags).with(added.clone()).covering(added));
    }
    if !before.tags.is_subset(&after.tags) {
        stakes.push(
            stake(Kind::RemoveTags)
                .with(removed.clone())
                .covering(removed),
        );
    }
    let pin = if after.pinned { Kind::Pin } else { Kind::Unpin };
    stakes.extend((after.pinned != before.pinned).then(|| stake(pin)));
    if overlong(before).is_some() {
        stakes.push(Stake::loss(
            "A value that is over Linkwarden's limit cannot be put back.",
        ));
    }
    stakes
}
