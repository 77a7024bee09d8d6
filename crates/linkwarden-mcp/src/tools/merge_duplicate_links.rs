//! `merge_duplicate_links`.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{Highlight, Link, LinkId};
use crate::library::duplicates::UrlKey;
use crate::library::fold::caseless;
use crate::write::input::{self, LONG};
use crate::write::{
    BatchReport, Change, Claim, Item, Plan, Problem, Reader, Right, Status, WriteTool, found,
    holds_upload,
};

const MOST_LINKS: usize = 200;

pub(crate) struct MergeDuplicateLinks;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// At most 200 links in all
    #[schemars(length(min = 1, max = 100))]
    groups: Vec<Group>,
}

#[derive(Deserialize, JsonSchema)]
struct Group {
    /// Copies of one URL
    #[schemars(length(max = 200))]
    link_ids: Vec<LinkId>,
}

impl Input {
    fn ids(&self) -> Vec<LinkId> {
        self.groups
            .iter()
            .flat_map(|group| group.link_ids.iter().copied())
            .collect()
    }
}

impl WriteTool for MergeDuplicateLinks {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "merge_duplicate_links",
        "Merge duplicate links",
        "Reduce each group of duplicates to one link: the copy with highlights, else the best \
         archived, else the oldest. It gets the others' tags, pin and descriptions, and they are \
         deleted. Skips a group that is not duplicates, has highlights on several copies, or would \
         lose an uploaded file. Asks first.",
    )
    .destructive()
    .idempotent()
    .extra();

    fn claims(input: &Input) -> Vec<Claim> {
        Claim::links(input.ids().into_iter().take(MOST_LINKS))
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let ids = input.ids();
        if ids.len() > MOST_LINKS {
            return Err(ToolError::argument(format!(
                "`groups` has {} links, and {MOST_LINKS} is the limit. Split the call.",
                ids.len()
            )));
        }
        let (mut plan, links, highlights) =
            tokio::try_join!(reader.plan(), reader.links(&ids), reader.highlights(&ids))?;
        plan.know_tags(links.values().flat_map(|link| link.tags.clone()));
        let mut taken = HashSet::new();
        for group in &input.groups {
            let ids = input::distinct(&group.link_ids);
            let planned = match ids.iter().find(|id| taken.contains(*id)) {
                Some(id) => Err(Problem::invalid(format!(
                    "Link {id} is in an earlier group too. Put all its copies in one."
                ))),
                None => ids
                    .iter()
                    .map(|id| found(&links, *id))
                    .collect::<Result<_, _>>()
                    .and_then(|copies| merge(&mut plan, copies, &highlights)),
            };
            plan.report(planned.unwrap_or_else(|problem| {
                Item {
                    id: ids.first().map(|id| id.0),
                    ..Item::new(Status::Merged)
                }
                .failing(problem)
            }));
            taken.extend(ids);
        }
        Ok(plan)
    }
}

fn skipped(message: impl Into<String>) -> Problem {
    Problem {
        status: Status::Skipped,
        message: message.into(),
    }
}

/// The copy to keep, and the others.
fn choose<'a>(
    mut copies: Vec<&'a Link>,
    highlights: &HashMap<LinkId, Vec<Highlight>>,
) -> Result<(&'a Link, Vec<&'a Link>), Problem> {
    let is_marked = |link: &Link| {
        highlights
            .get(&link.id)
            .is_some_and(|highlights| !highlights.is_empty())
    };
    let stored = |link: &Link| {
        link.archives()
            .iter()
            .filter(|state| state.is_stored())
            .count()
    };
    copies.sort_by_key(|link| {
        (
            Reverse((is_marked(link), stored(link))),
            link.saved(),
            link.id,
        )
    });
    let Some((keeper, others)) = copies
        .split_first()
        .filter(|(_, others)| !others.is_empty())
    else {
        return Err(Problem::invalid("A group needs at least two links."));
    };
    let key = |link: &Link| link.url.as_deref().and_then(UrlKey::new);
    for other in others {
        if key(other).is_none() || key(other) != key(keeper) {
            return Err(skipped(format!(
                "Links {} and {} are not duplicates: their URLs differ.",
                keeper.id, other.id
            )));
        }
        if is_marked(other) {
            return Err(skipped(format!(
                "Links {} and {} both have highlights, which cannot be moved.",
                keeper.id, other.id
            )));
        }
        if holds_upload(other) {
            return Err(skipped(format!(
                "Link {} holds an uploaded file, which would be lost.",
                other.id
            )));
        }
    }
    Ok((keeper, others.to_vec()))
}

fn merge(
    plan: &mut Plan,
    copies: Vec<&Link>,
    highlights: &HashMap<LinkId, Vec<Highlight>>,
) -> Result<Item, Problem> {
    let (keeper, others) = choose(copies, highlights)?;
    let mut fields = plan.planned_fields(keeper);
    let mut shares_notes = false;
    for other in &others {
        plan.check_right(other.collection_id, Right::Delete)?;
        for tag in &other.tags {
            if fields
                .tags
                .iter()
                .all(|name| caseless(name) != caseless(&tag.name))
            {
                fields.tags.insert(tag.name.clone());
            }
        }
        fields.pinned |= other.pinned;
        if fields.name.is_empty() {
            fields.name = other.name.clone();
        }
        if !fields.description.contains(other.description.trim()) {
            fields.description = format!("{}\n\n{}", fields.description, other.description.trim())
                .trim()
                .to_owned();
            shares_notes |= other.collection_id != keeper.collection_id;
        }
    }
    input::text("description", &fields.description, LONG)
        .map_err(|_| skipped("The descriptions together are longer than Linkwarden allows."))?;
    let home = plan.collection(keeper.collection_id)?;
    let shares_notes = shares_notes && (home.is_public || !home.members.is_empty());
    let enriched = plan.set_fields(keeper, fields)?;
    plan.keep_copy(keeper, shares_notes);
    let delete = |link: &&Link| {
        plan.push_after(
            Change::DeleteLink {
                link: (*link).clone(),
                highlights: Some(Vec::new()),
            },
            vec![enriched],
        )
    };
    let steps: Vec<_> = [enriched]
        .into_iter()
        .chain(others.iter().map(delete))
        .collect();
    let deleted: Vec<_> = others.iter().map(|link| link.id.0).collect();
    Ok(Item::of(keeper.id.0, Status::Merged)
        .noting(format!("Kept, in place of {deleted:?}."))
        .by(steps))
}
