//! Sending changes to collections.

use futures_util::future::try_join_all;

use crate::api::{Api, ApiError, Collection, CollectionFields, CollectionId, LinkFilter, Record};
use crate::history::change::{Change, CollectionPair, Pair};
use crate::library::tree::Tree;
use crate::write::link::delete::has_changed;
use crate::write::link::highlights::{highlight_removals, with_highlights};
use crate::write::merge::{has_landed, merge};
use crate::write::plan::Role;
use crate::write::run::{Done, Outcome, Ready, Run, settle};
use crate::write::status::{Problem, Status};

pub(in crate::write) async fn send(
    run: &Run<'_>,
    ready: &mut Ready,
    pair: &CollectionPair,
) -> Outcome {
    match pair.states() {
        (None, Some(fields)) => create(run, ready, fields).await,
        (Some(from), Some(to)) => {
            let tree = fresh_tree(run).await?;
            let now = tree
                .get(pair.id)
                .ok_or_else(|| Problem::not_found(Record::Collection(pair.id)))?;
            let before = CollectionFields::of(now);
            let merged = merge(from, to, &before);
            if let Some(fields) = merged.conflict() {
                return Err(Problem::conflict(&fields));
            }
            let change = Change::Collection(Pair::edited(pair.id, before, merged.state.clone()));
            run.record_as(ready, &change)?;
            update(run, now, &merged.state).await.map(|_| change.into())
        }
        (_, None) => delete(run, ready, pair.id).await,
    }
}

async fn fresh_tree(run: &Run<'_>) -> Result<Tree, ApiError> {
    match run.is_fresh() {
        true => Ok(run.plan.tree_as_read.clone()),
        false => run.api.collections().await.map(Tree::new),
    }
}

async fn read(api: &Api, id: CollectionId) -> Result<Option<Collection>, ApiError> {
    Ok(api
        .collections()
        .await?
        .into_iter()
        .find(|collection| collection.id == id))
}

async fn create(run: &Run<'_>, ready: &Ready, fields: &CollectionFields) -> Outcome {
    run.record(ready)?;
    let read_back = async {
        let mut new = run.api.collections().await?;
        new.retain(|collection| run.plan.tree_as_read.get(collection.id).is_none());
        Ok(new
            .into_iter()
            .find(|new| (new.parent_id, &new.name) == (fields.parent, &fields.name)))
    };
    let made = settle(run.api.create_collection(fields).await, read_back).await?;
    // Creation takes neither members nor the public switch, which one that comes back may have had.
    let has_audience = fields.is_public || !fields.members.is_empty();
    if !has_audience || made.owner_id != run.plan.me {
        return Ok(Change::made_collection(&made).into());
    }
    Ok(match update(run, &made, fields).await {
        Ok(shared) => Change::made_collection(&shared).into(),
        Err(problem) => Done {
            shortfall: Some(problem.becoming(
                Status::Refused,
                "It is back, but may have to be shared or published again.",
            )),
            ..Change::made_collection(&made).into()
        },
    })
}

async fn update(
    run: &Run<'_>,
    collection: &Collection,
    fields: &CollectionFields,
) -> Result<Collection, Problem> {
    let before = CollectionFields::of(collection);
    let keeps_members = |now: &Collection| {
        before
            .members
            .iter()
            .all(|one| now.members.contains(one) || !fields.members.contains(one))
    };
    let shows = |now: &Collection| {
        has_landed(&before, fields, &CollectionFields::of(now)) && keeps_members(now)
    };
    let error = match run.api.update_collection(collection, fields).await {
        Ok(now) if shows(&now) => return Ok(now),
        Err(error) if !error.may_have_landed() => return Err(error.into()),
        written => written.err(),
    };
    let seen = read(run.api, collection.id).await;
    let problem = error.map_or_else(Problem::not_shown, |error| {
        Problem::of_write(&error, seen.is_ok())
    });
    let now = match seen {
        Ok(Some(now)) if shows(&now) => return Ok(now),
        Ok(Some(now)) if !keeps_members(&now) => now,
        _ => return Err(problem),
    };
    // An update removes the members first, and one that then fails leaves it at that.
    let repaired = CollectionFields {
        members: before.members.clone(),
        ..CollectionFields::of(&now)
    };
    if run
        .api
        .for_repair()
        .update_collection(&now, &repaired)
        .await
        .is_ok()
    {
        return Err(problem);
    }
    let members = serde_json::to_string(&before.members).unwrap_or_default();
    let remedy = format!(
        "The collection has lost its members. Share it again in Linkwarden with: {members}"
    );
    Err(problem.becoming(Status::Partial, &remedy))
}

/// Deletes a collection, unless it holds anything that its step does not.
async fn delete(run: &Run<'_>, ready: &mut Ready, id: CollectionId) -> Outcome {
    let (api, step) = (run.api, &ready.step);
    let is_conditional = step.role == Role::IfUnused;
    let descendants: Vec<_> = (step.implied.iter())
        .filter_map(|change| match change {
            Change::Collection(pair) => Some(pair.id),
            _ => None,
        })
        .collect();
    let ids: Vec<_> = (step.implied.iter())
        .filter_map(|change| match change {
            Change::Link(pair) => Some(pair.id),
            _ => None,
        })
        .collect();
    if is_conditional || !ids.is_empty() || !run.is_fresh() {
        let filled = descendants.iter().filter(|id| {
            run.plan
                .collection(**id)
                .is_ok_and(|read| read.link_count > 0)
        });
        let lists = filled
            .chain([&id])
            .map(|id| api.links(LinkFilter::in_collection(*id)).all());
        let contents =
            async { tokio::try_join!(api.collections(), api.feeds(), try_join_all(lists)) };
        let (highlights, (collections, feeds, links)) =
            with_highlights(run, &ids, contents).await?;
        let (tree, links) = (Tree::new(collections), links.concat());
        let subtree = tree.subtree(id);
        if subtree.is_empty() {
            return Ok(Done::default());
        }
        let is_known = |feed| {
            step.implied
                .iter()
                .any(|change| matches!(change, Change::Feed(pair) if pair.id == feed))
        };
        let holds_more = subtree
            .iter()
            .skip(1)
            .any(|below| !descendants.contains(&below.id))
            || tree.subtree_counts(id).links > links.len() as u64
            || links
                .iter()
                .any(|link| is_conditional || has_changed(run.plan, link))
            || feeds.iter().any(|feed| {
                subtree.iter().any(|below| below.id == feed.collection_id) && !is_known(feed.id)
            });
        match (holds_more, is_conditional) {
            (true, true) => return Err(Problem::new(Status::Kept, "It is not empty.")),
            (true, false) => return Err(Problem::conflict("contents")),
            (false, _) => {}
        }
        let removals = ids
            .iter()
            .flat_map(|id| highlight_removals(*id, &highlights));
        ready.step.implied.extend(removals);
    }
    run.record(ready)?;
    let step = &ready.step;
    let deleted = api.delete_collection(id, &descendants).await;
    let broke_off = matches!(deleted, Err(ApiError::Internal(_))) && !step.implied.is_empty();
    match settle(deleted, is_gone(api, id)).await {
        Ok(()) => Ok(step.change.clone().into()),
        // Linkwarden deletes from the leaves up, and not in one transaction.
        Err(problem) if broke_off => {
            Err(problem.becoming(Status::Unknown, "Some of what was in it may be gone."))
        }
        Err(problem) => Err(problem),
    }
}

pub(in crate::write) async fn leave(run: &Run<'_>, ready: &Ready, id: CollectionId) -> Outcome {
    run.record(ready)?;
    settle(run.api.leave_collection(id).await, is_gone(run.api, id)).await?;
    Ok(ready.step.change.clone().into())
}

async fn is_gone(api: &Api, id: CollectionId) -> Result<Option<()>, ApiError> {
    Ok(read(api, id).await?.is_none().then_some(()))
}
