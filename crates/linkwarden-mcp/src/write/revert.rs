//! Plans the way back from changes: a three-way merge of each one's before, after and now.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use mcp_kit::shorten;

use super::collection::place::Destination;
use super::merge::merge;
use super::plan::{Item, Plan, Right};
use super::session::Session;
use super::stake::title;
use super::status::{Problem, Status};
use super::{collection, feed, highlight, tag};
use crate::api::{ApiError, Feed, HighlightFields, LinkId, Record};
use crate::history::change::{Change, FilesPair, LinkPair, PLACEHOLDER, Pair};
use crate::library::language::sentences;
use crate::transfer::temporary;

const TITLE_CHARS: usize = 80;

/// Plans to take back `changes`, which come newest first, with an item for each record.
pub(super) async fn plan(
    session: &Session<'_>,
    mut changes: Vec<Change>,
) -> Result<Plan, ApiError> {
    let (plan, feeds) = read(session, &changes).await?;
    // What is put back needs its collection, and what is removed must be empty.
    changes.sort_by_cached_key(|change| match change {
        Change::Collection(pair) if change.creates() => {
            (3, Reverse(plan.tree.lineage(pair.id).count()))
        }
        Change::Collection(_) => (0, Reverse(0)),
        Change::Files(_) => (2, Reverse(0)),
        _ => (1, Reverse(0)),
    });
    let made_links = changes
        .iter()
        .filter(|change| matches!(change, Change::Link(_)) && change.creates());
    let mut revert = Revert {
        made_links: made_links.filter_map(Change::id).map(LinkId).collect(),
        made_highlights: changes.iter().filter_map(made_highlight).collect(),
        plan,
        feeds,
        readdressed: HashSet::new(),
        link_items: HashMap::new(),
    };
    for mut change in changes {
        revert.plan.successors.update(&mut change);
        revert.add(&change);
    }
    Ok(revert.plan)
}

fn made_highlight(change: &Change) -> Option<(LinkId, (i64, i64))> {
    match change {
        Change::Highlight(Pair {
            before: None,
            after: Some(made),
            ..
        }) => Some((made.link, made.fields.range)),
        _ => None,
    }
}

/// Reads the present state of all that `changes` are about.
async fn read(session: &Session<'_>, changes: &[Change]) -> Result<(Plan, Vec<Feed>), ApiError> {
    let (mut links, mut names, mut marked, mut doomed) = (
        BTreeSet::new(),
        BTreeSet::new(),
        BTreeSet::new(),
        Vec::new(),
    );
    for change in changes {
        match change {
            Change::Link(pair) => {
                links.insert(pair.id);
                names.extend(
                    pair.before
                        .iter()
                        .flat_map(|state| state.fields.tags.clone()),
                );
                doomed.extend(change.creates().then_some(pair.id));
            }
            Change::Tag(pair) => {
                links.extend(pair.each().flat_map(|state| &state.links));
                names.extend(pair.each().map(|state| state.name.clone()));
            }
            Change::Highlight(pair) => marked.extend(pair.each().map(|state| state.link)),
            Change::Files(pair) => drop(links.insert(pair.id)),
            _ => {}
        }
    }
    let links: Vec<_> = links
        .union(&marked)
        .copied()
        .filter(|id| id.0 < PLACEHOLDER)
        .collect();
    let names = Vec::from_iter(names);
    let has_feeds = changes
        .iter()
        .any(|change| matches!(change, Change::Feed(_)));
    let feeds = async {
        if has_feeds {
            session.api.feeds().await
        } else {
            Ok(Vec::new())
        }
    };
    let restores_links = changes
        .iter()
        .any(|change| matches!(change, Change::Link(_)) && change.deletes());
    let newest = async {
        if restores_links {
            session.newest_link().await
        } else {
            Ok(None)
        }
    };
    let (mut plan, tags, feeds, newest) = tokio::try_join!(
        session.plan_for(&links),
        session.tags_named(&names),
        feeds,
        newest
    )?;
    plan.know_tags(tags);
    plan.newest_link = newest;

    doomed.retain(|id| plan.links.contains_key(id) && !marked.contains(id));
    let marked: Vec<_> = marked
        .into_iter()
        .filter(|id| plan.links.contains_key(id))
        .collect();
    let (marked, counted) = tokio::try_join!(
        session.highlights(&marked),
        session.highlights_to_lose(&doomed)
    )?;
    // The others were made without any, so one that turns up stops its link's deletion.
    let unmarked = doomed.into_iter().map(|id| (id, Vec::new()));
    plan.highlights = unmarked.chain(marked).chain(counted).collect();
    Ok((plan, feeds))
}

struct Revert {
    plan: Plan,
    feeds: Vec<Feed>,
    /// What the changes made. Such a link's highlights go with it.
    made_links: HashSet<LinkId>,
    made_highlights: HashSet<(LinkId, (i64, i64))>,
    /// Links that have got yet another URL since, to which the old page's files do not belong.
    readdressed: HashSet<LinkId>,
    /// The place of each link's item, which also stands for its highlights and files.
    link_items: HashMap<LinkId, usize>,
}

impl Revert {
    fn add(&mut self, change: &Change) {
        let status = if change.creates() {
            Status::Deleted
        } else {
            Status::Restored
        };
        let mut item = Item {
            id: change.id(),
            ..Item::new(status)
        };
        let (kind, link, planned) = match change {
            Change::Link(pair) => ("link", Some(pair.id), self.link(pair, &mut item)),
            Change::Tag(pair) => (
                "tag",
                None,
                tag::plan::revert(&mut self.plan, pair, &mut item),
            ),
            Change::Collection(pair) => (
                "collection",
                None,
                collection::plan::revert(&mut self.plan, pair, &mut item),
            ),
            Change::Feed(pair) => (
                "feed",
                None,
                feed::revert(&mut self.plan, &self.feeds, pair, &mut item),
            ),
            Change::Highlight(pair) => {
                let link = pair.each().next().map(|state| state.link);
                if link.is_some_and(|link| self.made_links.contains(&link)) {
                    return;
                }
                (
                    "highlight",
                    link,
                    highlight::revert(&mut self.plan, pair, &mut item),
                )
            }
            Change::Files(pair) if change.is_reversible() => {
                ("files", Some(pair.id), self.files(pair, &mut item))
            }
            Change::Files(pair) => return self.note_lost_files(pair),
            Change::Membership(_) => return,
        };
        item.kind = Some(kind);
        item.problem = planned.err().or(item.problem);
        if item.steps.is_empty() {
            item.status = Status::Unchanged;
        }
        let earlier = link.and_then(|link| self.link_items.get(&link));
        match earlier.and_then(|at| self.plan.items.get_mut(*at)) {
            Some(earlier) => {
                if earlier.steps.is_empty() {
                    earlier.status = item.status;
                }
                earlier.steps.extend(item.steps);
                earlier.problem = earlier.problem.take().or(item.problem);
            }
            None => {
                if let Change::Link(pair) = change {
                    self.link_items.insert(pair.id, self.plan.items.len());
                }
                self.plan.items.push(item);
            }
        }
    }

    fn link(&mut self, pair: &LinkPair, item: &mut Item) -> Result<(), Problem> {
        let (plan, id) = (&mut self.plan, pair.id);
        let fields = pair.each().next().map(|state| &state.fields);
        item.name =
            fields.map(|fields| shorten(title(&fields.name, fields.url.as_deref()), TITLE_CHARS));
        match (pair.states(), plan.planned_fields(id).ok()) {
            ((None, Some(made)), Some(mut now)) => {
                // An import that was killed has left its tag.
                now.tags.remove(temporary::NAME);
                let is_ours = |one| {
                    self.made_highlights
                        .contains(&(id, HighlightFields::of(one).range))
                };
                if now.as_stored() != made.fields.as_stored()
                    || !plan.highlights.get(&id).into_iter().flatten().all(is_ours)
                {
                    return Err(Problem::edited_since("fields or highlights"));
                }
                item.steps.push(plan.delete_link(id)?);
            }
            ((Some(deleted), None), None) => {
                let mut state = deleted.clone();
                if plan
                    .check_right(state.fields.collection, Right::Create)
                    .is_err()
                {
                    state.fields.collection = plan.place(&Destination::Unfiled)?.0;
                    item.note = Some("Its collection is gone or closed to this account, so it is in Unorganized.".to_owned());
                }
                item.steps
                    .push(plan.push(Change::Link(Pair::created(id, state))));
            }
            ((Some(before), Some(after)), Some(now)) => {
                let mut merged = merge(&after.fields.as_stored(), &before.fields, &now);
                item.problem = merged
                    .conflict()
                    .map(|fields| Problem::edited_since(&fields));
                self.readdressed
                    .extend((merged.state.url != before.fields.url).then_some(id));
                let place = merged.state.collection;
                if place != now.collection
                    && let Err(problem) = plan
                        .check_may_move(id)
                        .and(plan.check_right(place, Right::Create))
                {
                    merged.state.collection = now.collection;
                    item.problem =
                        Some(problem.becoming(Status::Conflict, "So the link was not moved back."));
                }
                if merged.state != now {
                    item.steps.push(plan.set_fields(id, merged.state)?);
                }
            }
            ((Some(_), Some(_)), None) => return Err(Problem::not_found(Record::Link(id))),
            _ => {}
        }
        Ok(())
    }

    /// A link that comes back without the files that it had must not look whole.
    fn note_lost_files(&mut self, pair: &FilesPair) {
        let is_bare = pair.before.as_ref().is_some_and(Vec::is_empty);
        let comes_back = !self.plan.links.contains_key(&pair.id);
        let at = self
            .link_items
            .get(&pair.id)
            .filter(|_| is_bare && comes_back);
        if let Some(item) = at.and_then(|at| self.plan.items.get_mut(*at)) {
            let notes = [
                item.note.take(),
                Some("Its saved files were not kept.".to_owned()),
            ];
            item.note = sentences(notes.into_iter().flatten());
        }
    }

    fn files(&mut self, pair: &FilesPair, item: &mut Item) -> Result<(), Problem> {
        let plan = &mut self.plan;
        let upload = |before| Change::Files(Pair::new(pair.id, before, pair.before.clone()));
        let Ok(link) = plan.link(pair.id) else {
            // The request that brings a link back takes its files along.
            let step = plan
                .link_steps
                .get(&pair.id)
                .and_then(|step| plan.steps.get_mut(*step));
            step.ok_or_else(|| Problem::not_found(Record::Link(pair.id)))?
                .implied
                .push(upload(None));
            return Ok(());
        };
        if self.readdressed.contains(&pair.id) {
            return Err(Problem::edited_since("URL"));
        }
        let replaced = link.has_files().then(Vec::new);
        item.steps.push(plan.push(upload(replaced)));
        Ok(())
    }
}
