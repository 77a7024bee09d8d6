//! Sending changes to tags.

use std::collections::HashMap;

use crate::api::{ApiError, Tag, TagId, TagSettings, Version};
use crate::history::change::{Change, Pair, TagPair, TagState};
use crate::write::plan::Role;
use crate::write::run::{Done, Outcome, Ready, Run, judge, settle};
use crate::write::status::{Problem, Status};

pub(in crate::write) fn renames(pair: &TagPair) -> bool {
    matches!(pair.states(), (Some(before), Some(after)) if before.name != after.name)
}

/// The account's tags with the names that `pairs` have before or after, by name.
async fn read(run: &Run<'_>, pairs: &[&TagPair]) -> Result<HashMap<String, Tag>, ApiError> {
    let names: Vec<_> = pairs
        .iter()
        .flat_map(|pair| pair.each())
        .map(|state| state.name.clone())
        .collect();
    let tags = run.session.tags_named(&names).await?.into_iter();
    Ok(by_name(tags.filter(|tag| tag.owner_id == run.plan.me)))
}

fn by_name(tags: impl IntoIterator<Item = Tag>) -> HashMap<String, Tag> {
    tags.into_iter()
        .map(|tag| (tag.name.clone(), tag))
        .collect()
}

fn pairs<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<&'a TagPair> {
    let pair = |change: &'a Change| match change {
        Change::Tag(pair) => Some(pair),
        _ => None,
    };
    changes.into_iter().filter_map(pair).collect()
}

fn done(pair: &TagPair, tag: &Tag) -> Done {
    Change::Tag(Pair {
        id: tag.id,
        ..pair.clone()
    })
    .into()
}

/// Makes tags or sets their archive settings, in one request.
pub(in crate::write) async fn put(run: &Run<'_>, steps: &[Ready]) -> Vec<Outcome> {
    let pairs = pairs(steps.iter().map(|ready| &ready.step.change));
    // A tag that has appeared since it was looked up must not have its settings cleared.
    let settings_of = |pair: &TagPair, after: &TagState| {
        Some(after.settings).filter(|new| pair.before.is_some() || *new != TagSettings::default())
    };
    let wanted: Vec<_> = (pairs.iter())
        .filter_map(|pair| {
            pair.after
                .as_ref()
                .map(|after| (after.name.as_str(), settings_of(pair, after)))
        })
        .collect();
    let checked = check_settings(run, &pairs).await;
    if let Err(problem) = checked.and_then(|()| run.record_all(steps)) {
        return vec![Err(problem); steps.len()];
    }
    let (tags, error) = match run.api.put_tags(&wanted).await {
        Ok(tags) => (Some(by_name(tags)), None),
        Err(error) if error.may_have_landed() => (read(run, &pairs).await.ok(), Some(error)),
        Err(error) => (None, Some(error)),
    };
    let outcome = |(pair, (name, settings)): (&&TagPair, &(&str, Option<TagSettings>))| {
        let shows = |tag: &&Tag| settings.is_none_or(|settings| settings == tag.settings);
        let seen = tags.as_ref().map(|tags| {
            tags.get(name.trim())
                .filter(shows)
                .map(|tag| done(pair, tag))
        });
        judge(error.as_ref(), seen)
    };
    pairs.iter().zip(&wanted).map(outcome).collect()
}

/// The request replaces all six settings, so they must still be what the plan read.
async fn check_settings(run: &Run<'_>, pairs: &[&TagPair]) -> Result<(), Problem> {
    let existing: Vec<_> = pairs
        .iter()
        .copied()
        .filter(|pair| pair.before.is_some() && !run.is_fresh())
        .collect();
    let now = read(run, &existing).await?;
    let is_same = |before: &TagState| {
        now.get(&before.name)
            .is_some_and(|tag| tag.settings == before.settings)
    };
    match existing.iter().flat_map(|pair| &pair.before).all(is_same) {
        true => Ok(()),
        false => Err(Problem::new(
            Status::NotAttempted,
            "A tag was changed meanwhile. Run this again.",
        )),
    }
}

pub(in crate::write) async fn rename_or_merge(
    run: &Run<'_>,
    ready: &Ready,
    pair: &TagPair,
) -> Outcome {
    let after = pair.after.as_ref().ok_or_else(Problem::no_change)?;
    let all = pairs(ready.step.changes());
    if !run.is_fresh() {
        let now = read(run, &all).await?;
        let is_same = |pair: &&TagPair| {
            let Some(before) = &pair.before else {
                return true;
            };
            let known = run
                .plan
                .own_tag(&before.name)
                .map_or(0, |tag| tag.link_count);
            let tag = now.get(&before.name).filter(|tag| tag.id == pair.id);
            tag.is_some_and(|tag| {
                tag.settings == before.settings && (pair.after.is_some() || tag.link_count <= known)
            })
        };
        if !all.iter().all(is_same) {
            return Err(Problem::conflict("name, settings or links"));
        }
    }
    run.record(ready)?;
    if ready.step.implied.is_empty() {
        let renamed = async {
            Ok(read(run, &all)
                .await?
                .remove(&after.name)
                .filter(|tag| tag.id == pair.id))
        };
        return Ok(done(
            pair,
            &settle(run.api.rename_tag(pair.id, &after.name).await, renamed).await?,
        ));
    }
    let ids: Vec<_> = all
        .iter()
        .filter(|pair| pair.before.is_some())
        .map(|pair| pair.id)
        .collect();
    // A new tag of that name proves nothing by itself: another merge may have made it.
    let merged = async {
        let mut tags = read(run, &all).await?;
        let is_merged = tags.values().all(|tag| !ids.contains(&tag.id));
        Ok(tags.remove(&after.name).filter(|_| is_merged))
    };
    let tag = settle(run.api.merge_tags(&ids, &after.name).await, merged).await?;
    // Linkwarden passes over a source that has just gone, and still reports success.
    let shortfall = match links_lacking(run, &tag, after).await {
        Ok(0) => None,
        Ok(lacking) => Some(Problem::new(
            Status::Conflict,
            format!(
                "The tags changed meanwhile, and {lacking} of their links lack the merged tag."
            ),
        )),
        Err(error) => Some(Problem::from(error).becoming(
            Status::Unknown,
            "The merge was accepted, but could not be read back.",
        )),
    };
    Ok(Done {
        shortfall,
        ..done(pair, &tag)
    })
}

async fn links_lacking(run: &Run<'_>, tag: &Tag, wanted: &TagState) -> Result<usize, ApiError> {
    let had = run
        .plan
        .own_tag(&wanted.name)
        .map_or(0, |target| target.link_count as usize);
    let has_it = |id| {
        run.plan
            .link(id)
            .is_ok_and(|link| link.tags.iter().any(|tag| tag.name == wanted.name))
    };
    let gained: Vec<_> = wanted
        .links
        .iter()
        .copied()
        .filter(|id| !has_it(*id))
        .collect();
    if gained.is_empty() || run.api.tag(tag.id).await?.link_count as usize >= had + gained.len() {
        return Ok(0);
    }
    let links = run.api.links_by_id(&gained).await?.into_values();
    Ok(links
        .filter(|link| link.tags.iter().all(|other| other.id != tag.id))
        .count())
}

/// Deletes those of the tags that are on no more links than the plan knows of.
pub(in crate::write) async fn delete(run: &Run<'_>, steps: &[Ready]) -> Vec<Outcome> {
    let pairs = pairs(steps.iter().map(|ready| &ready.step.change));
    let is_conditional = |ready: &Ready| ready.step.role == Role::IfUnused;
    let now = match run.is_fresh() && !steps.iter().any(is_conditional) {
        true => None,
        false => match read(run, &pairs).await {
            Ok(now) => Some(now),
            Err(error) => return vec![Err(error.into()); steps.len()],
        },
    };
    let check = |(ready, pair): (&Ready, &&TagPair)| {
        let name = pair.each().next().map_or("", |state| &state.name);
        let known = run.plan.own_tag(name).map_or(0, |tag| tag.link_count);
        match now
            .as_ref()
            .map(|now| now.get(name).filter(|tag| tag.id == pair.id))
        {
            Some(None) => Err(Problem::conflict("name or id")),
            Some(Some(tag)) if is_conditional(ready) && tag.link_count > 0 => {
                Err(Problem::new(Status::Kept, "It is in use."))
            }
            Some(Some(tag)) if tag.link_count > known => Err(Problem::conflict("links")),
            _ => Ok(pair.id),
        }
    };
    let mut checked: Vec<_> = steps.iter().zip(&pairs).map(check).collect();
    run.record_passed(steps, &mut checked);
    let ids: Vec<_> = checked.iter().flatten().copied().collect();
    let (deleted, error) = delete_all(run, &ids).await;
    let remaining = match deleted == ids.len() {
        true => Some(HashMap::new()),
        false => read(run, &pairs).await.ok(),
    };
    let outcome = |(ready, id): (&Ready, Result<TagId, Problem>)| {
        let id = id?;
        let is_gone = |tags: &HashMap<_, Tag>| tags.values().all(|tag| tag.id != id);
        let seen = remaining
            .as_ref()
            .map(|tags| is_gone(tags).then(|| ready.step.change.clone().into()));
        judge(
            error
                .as_ref()
                .filter(|error| deleted == 0 || error.may_have_landed() || seen.is_some()),
            seen,
        )
    };
    steps.iter().zip(checked).map(outcome).collect()
}

/// How many are known to be deleted, and the error that stopped the rest.
async fn delete_all(run: &Run<'_>, ids: &[TagId]) -> (usize, Option<ApiError>) {
    let mut deleted = 0;
    let deleting = async {
        if ids.len() > 1 && run.api.is_at_least(Version::TAG_BATCHES).await? {
            deleted = run.api.delete_tags(ids).await?;
            return Ok(());
        }
        for id in ids {
            run.api.delete_tag(*id).await?;
            deleted += 1;
        }
        Ok(())
    };
    let error = deleting.await.err();
    (deleted, error)
}
