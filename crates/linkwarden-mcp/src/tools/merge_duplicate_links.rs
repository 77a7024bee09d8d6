//! `merge_duplicate_links`.

use std::cmp::Reverse;
use std::collections::HashSet;

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{Link, LinkFields, LinkId};
use crate::library::duplicates::UrlKey;
use crate::library::fold::caseless;
use crate::write::files::holds_upload;
use crate::write::flow::WriteTool;
use crate::write::input::{self, LONG};
use crate::write::plan::{Item, Plan, Right};
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::stake::{Kind, Stake};
use crate::write::status::{Problem, Status};

const MOST_LINKS: usize = 200;

pub(crate) struct MergeDuplicateLinks;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// At most 200 links in all
    #[schemars(length(min = 1, max = 100))]
    groups: Vec<Group>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Group {
    /// Copies of one URL
    #[schemars(length(max = 200))]
    link_ids: Vec<LinkId>,
    /// The copy to keep, in place of the usual choice
    keep: Option<LinkId>,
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
         archived, else the oldest. It gets the others' tags, pin and descriptions, and a title and \
         collection if it lacks them. Skips a group that is not duplicates, differs in who can read \
         it, or would lose highlights or an upload. Asks first.",
    )
    .destructive()
    .idempotent()
    .extra();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let ids = input.ids();
        if ids.len() > MOST_LINKS {
            return Err(ToolError::argument(format!(
                "`groups` has {} links, and {MOST_LINKS} is the limit. Split the call.",
                ids.len()
            )));
        }
        let (mut plan, highlights, feeds) = tokio::try_join!(
            session.plan_for(&ids),
            session.highlights(&ids),
            session.api.feeds()
        )?;
        plan.highlights = highlights;
        let tags: Vec<_> = plan
            .links
            .values()
            .flat_map(|link| link.tags.clone())
            .collect();
        plan.know_tags(tags);
        let mut taken = HashSet::new();
        for group in &input.groups {
            let ids = input::distinct(&group.link_ids);
            let planned = match ids.iter().find(|id| taken.contains(*id)) {
                Some(id) => Err(Problem::invalid(format!(
                    "Link {id} is in an earlier group too. Put all its copies in one."
                ))),
                None => choose(&plan, &ids, group.keep)
                    .and_then(|(kept, others)| merge(&mut plan, &kept, &others)),
            };
            let item = Item {
                id: ids.first().map(|id| id.0),
                ..Item::new(Status::Merged)
            };
            plan.items
                .push(planned.unwrap_or_else(|problem| item.failing(problem)));
            taken.extend(ids);
        }
        session.warn_of_stranded_files(&mut plan, &feeds).await?;
        Ok(plan)
    }
}

/// The copy to keep, and the others.
fn choose(plan: &Plan, ids: &[LinkId], keep: Option<LinkId>) -> Result<(Link, Vec<Link>), Problem> {
    if keep.is_some_and(|keep| !ids.contains(&keep)) {
        return Err(Problem::invalid(
            "`keep` must be one of the group's `link_ids`.",
        ));
    }
    let mut copies = ids
        .iter()
        .map(|id| plan.link(*id).cloned())
        .collect::<Result<Vec<_>, _>>()?;
    let is_marked = |link: &Link| {
        plan.highlights
            .get(&link.id)
            .is_some_and(|all| !all.is_empty())
    };
    copies.sort_by_key(|link| {
        let stored = link
            .archives()
            .into_iter()
            .filter(|state| state.is_stored())
            .count();
        let merits = (
            Some(link.id) == keep,
            is_marked(link),
            holds_upload(link),
            stored,
        );
        (Reverse(merits), link.saved(), link.id)
    });
    let Some((kept, others)) = copies
        .split_first()
        .filter(|(_, others)| !others.is_empty())
    else {
        return Err(Problem::invalid("A group needs at least two links."));
    };
    let key = |link: &Link| link.url.as_deref().and_then(UrlKey::new);
    let audience = |link: &Link| plan.tree.audience(link.collection_id);
    for other in others {
        let (a, b) = (kept.id, other.id);
        let reason = if key(other).is_none() || key(other) != key(kept) {
            format!("Links {a} and {b} are not duplicates: their URLs differ.")
        } else if audience(other) != audience(kept) {
            format!(
                "Links {a} and {b} are not duplicates: different people own them or can read them."
            )
        } else if is_marked(other) {
            format!("Link {b} has highlights, which cannot be moved to link {a}.")
        } else if holds_upload(other) {
            format!("Link {b} may hold an uploaded file, which would be lost.")
        } else {
            plan.check_right(other.collection_id, Right::Delete)?;
            continue;
        };
        return Err(Problem::new(Status::Skipped, reason));
    }
    Ok((kept.clone(), others.to_vec()))
}

fn merge(plan: &mut Plan, kept: &Link, others: &[Link]) -> Result<Item, Problem> {
    let mut fields = LinkFields::of(kept);
    // Linkwarden names a page without a title by its URL.
    let is_title = |name: &str| {
        !name.trim().is_empty() && UrlKey::new(name) != kept.url.as_deref().and_then(UrlKey::new)
    };
    for other in others {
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
        if !is_title(&fields.name) && is_title(&other.name) {
            fields.name = other.name.clone();
        }
        if plan.is_unfiled(fields.collection) && !plan.is_unfiled(other.collection_id) {
            fields.collection = other.collection_id;
        }
        if !fields.description.contains(other.description.trim()) {
            let both = format!("{}\n\n{}", fields.description, other.description.trim());
            fields.description = both.trim().to_owned();
        }
    }
    if input::text("description", &fields.description, LONG).is_err() {
        let reason = "The descriptions together are longer than Linkwarden allows.";
        return Err(Problem::new(Status::Skipped, reason));
    }
    let enriched = plan.set_fields(kept.id, fields)?;
    plan.extra_stakes.push(Stake::on_link(Kind::KeepCopy, kept));
    let deleted: Vec<_> = others.iter().map(|link| link.id.0).collect();
    let mut item = Item::of(kept.id.0, Status::Merged)
        .noting(format!("Kept, in place of {deleted:?}."))
        .by([enriched]);
    for other in others {
        let deletion = plan.delete_link(other.id)?;
        plan.require(deletion, [enriched]);
        item.steps.push(deletion);
    }
    Ok(item)
}
