//! Saving links, and bringing deleted ones back.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use itertools::Itertools;
use jiff::Timestamp;
use mcp_kit::ToolError;

use crate::api::{ApiError, ArchiveState, Link, LinkFields, LinkFilter, LinkId, REQUESTS_AT_ONCE};
use crate::history::change::{Change, LinkPair, LinkState, Pair};
use crate::library::duplicates::UrlKey;
use crate::transfer::dated::{self, DatedLink};
use crate::transfer::temporary;
use crate::write::collection::place::Destination;
use crate::write::input::{self, LONG};
use crate::write::plan::{Item, Plan, StepId};
use crate::write::run::{Done, Outcome, Ready, Run, settle};
use crate::write::session::Session;
use crate::write::status::{Problem, Status};

const DATED_PER_REQUEST: usize = 100;
/// A call can pause only between imports, so one with files must take no more than seconds.
const WITH_FILES_PER_REQUEST: usize = 20;
const BYTES_PER_REQUEST: u64 = 40 << 20;
const NEVER_ARCHIVED: &str =
    "Linkwarden will not archive it: it does not fetch private or unknown hosts.";
const LEFT_BEHIND: &str = "A collection or tag \"Import in progress (linkwarden-mcp)\" may be left \
    behind, and can be deleted.";

/// A link as a caller describes it, checked.
#[derive(Debug, Clone)]
pub(crate) struct NewLink {
    url: String,
    key: UrlKey,
    name: String,
    description: String,
    destination: Destination,
    tags: Vec<String>,
    /// When it was first saved, if not now.
    pub saved: Option<Timestamp>,
}

impl NewLink {
    /// Checks each argument.
    pub fn new(
        url: &str,
        name: Option<&str>,
        description: Option<&str>,
        destination: Option<Destination>,
        tags: &[String],
    ) -> Result<Self, Problem> {
        let url = input::url(url)?;
        Ok(Self {
            key: UrlKey::new(&url).ok_or_else(|| Problem::invalid("`url` is blank."))?,
            url,
            name: input::text("name", name.unwrap_or_default(), LONG)?,
            description: input::text("description", description.unwrap_or_default(), LONG)?,
            destination: destination.unwrap_or(Destination::Unfiled),
            tags: input::tags("tags", tags)?,
            saved: None,
        })
    }
}

/// The key of a URL as a caller types it.
pub(crate) fn key_of(url: &str) -> Option<UrlKey> {
    UrlKey::new(&input::url(url).ok()?)
}

impl Session<'_> {
    /// Plans to save those of `links` whose URLs are not saved yet, with an item for each.
    pub async fn plan_saving(
        &self,
        links: Vec<Result<NewLink, Problem>>,
    ) -> Result<Plan, ToolError> {
        let valid = || links.iter().flatten();
        let keys: Vec<_> = valid().map(|link| link.key.clone()).collect();
        let tag_names: Vec<_> = valid().flat_map(|link| link.tags.clone()).collect();
        let library = &self.service.library;
        let duplicates = library.saved_duplicates(&keys, self.call);
        let rest = async { Ok(tokio::try_join!(self.plan(), self.tags_named(&tag_names))?) };
        // The search for many duplicates takes all of a call's requests by itself.
        let (saved, (mut plan, tags)) = match keys.len() {
            1 => tokio::try_join!(duplicates, rest)?,
            _ => (duplicates.await?, rest.await?),
        };
        plan.know_tags(tags);
        // The copy may be half a minute old, and a link that is gone must not stop a save.
        let ids: Vec<_> = saved.values().map(|link| link.id).collect();
        plan.links = self.api.links_by_id(&ids).await?;

        let mut planned = HashMap::new();
        for link in links {
            let item = Item::new(Status::Created);
            let item = link
                .map(|link| {
                    let twin = saved
                        .get(&link.key)
                        .and_then(|twin| plan.links.get(&twin.id));
                    let has_url = |twin: &&Link| {
                        twin.url.as_deref().and_then(UrlKey::new).as_ref() == Some(&link.key)
                    };
                    match (twin.filter(has_url), planned.entry(link.key.clone())) {
                        (Some(twin), _) => Item::of(twin.id.0, Status::Exists)
                            .noting("This URL is saved already. That link was left as it is."),
                        (None, Entry::Occupied(first)) => Item::new(Status::Repeated)
                            .noting("An earlier item has this URL, and only that one was used.")
                            .by([*first.get()]),
                        (None, Entry::Vacant(first)) => (item.clone())
                            .attempting(plan.create_link(link).map(|step| *first.insert(step))),
                    }
                })
                .unwrap_or_else(|problem| item.failing(problem));
            plan.items.push(item);
        }
        Ok(plan)
    }

    /// Plans to save `link` whether its URL is saved or not.
    pub async fn plan_saving_again(&self, link: NewLink) -> Result<Plan, ToolError> {
        let (mut plan, tags, newest) =
            tokio::try_join!(self.plan(), self.tags_named(&link.tags), self.newest_link())?;
        plan.know_tags(tags);
        plan.newest_link = newest;
        let step = plan.create_link(link)?;
        plan.items.push(Item::new(Status::Created).by([step]));
        Ok(plan)
    }
}

impl Plan {
    fn create_link(&mut self, link: NewLink) -> Result<StepId, Problem> {
        let (collection, owner) = self.place(&link.destination)?;
        let fields = LinkFields {
            name: link.name,
            url: Some(link.url),
            description: link.description,
            collection,
            tags: self.spell_tags(owner, &link.tags),
            pinned: false,
            icon: Default::default(),
        };
        let state = LinkState {
            fields,
            saved: link.saved,
        };
        let id = LinkId(self.placeholder());
        Ok(self.push(Change::Link(Pair::created(id, state))))
    }
}

/// Whether it makes a link with a date, which takes an importer.
pub(in crate::write) fn is_dated(pair: &LinkPair) -> bool {
    matches!(pair.states(), (None, Some(state)) if state.saved.is_some())
}

/// How many of the plan's dated links go into one import.
pub(in crate::write) fn dated_at_once(plan: &Plan) -> usize {
    let changes = plan.steps.iter().flat_map(|step| &step.implied);
    let sizes = changes.filter_map(|change| match change {
        Change::Files(pair) => Some(pair.after.as_ref()?.iter().map(|file| file.bytes).sum()),
        _ => None,
    });
    sizes.max().map_or(DATED_PER_REQUEST, |largest: u64| {
        ((BYTES_PER_REQUEST / largest.max(1)) as usize)
            .clamp(REQUESTS_AT_ONCE, WITH_FILES_PER_REQUEST)
    })
}

/// Whether `link` can be the one that was to be made with `fields`.
pub(in crate::write) fn is_made_from(
    link: &Link,
    fields: &LinkFields,
    newest: Option<LinkId>,
) -> bool {
    let wanted = dated::fitted(fields);
    Some(link.id) > newest
        && link.url == wanted.url
        && (link.url.is_some() || link.name == wanted.name)
}

pub(in crate::write) async fn send(run: &Run<'_>, ready: &Ready, pair: &LinkPair) -> Outcome {
    let Some(LinkState {
        fields,
        saved: None,
    }) = &pair.after
    else {
        let mut outcomes = send_dated(run, std::slice::from_ref(ready)).await;
        return outcomes.pop().unwrap_or_else(|| Err(Problem::not_shown()));
    };
    run.record(ready)?;
    let link = settle(run.api.create_link(fields).await, async {
        let newest = run
            .api
            .links(LinkFilter::in_collection(fields.collection))
            .next()
            .await?;
        Ok(newest
            .into_iter()
            .find(|link| is_made_from(link, fields, run.plan.newest_link)))
    })
    .await?;
    Ok(Done {
        warning: (link.readable == ArchiveState::Unavailable).then_some(NEVER_ARCHIVED),
        ..made(link)
    })
}

/// Makes links with their dates, and with the files that their steps imply.
pub(in crate::write) async fn send_dated(run: &Run<'_>, steps: &[Ready]) -> Vec<Outcome> {
    let (mut links, mut files) = (Vec::new(), Vec::new());
    for ready in steps {
        files.push(&[][..]);
        for change in ready.step.changes() {
            match (change, files.last_mut()) {
                (
                    Change::Link(Pair {
                        after: Some(state), ..
                    }),
                    _,
                ) => links.push(DatedLink {
                    fields: state.fields.clone(),
                    saved: state.saved.unwrap_or_else(Timestamp::now),
                }),
                (
                    Change::Files(Pair {
                        after: Some(kept), ..
                    }),
                    Some(files),
                ) => *files = kept,
                _ => {}
            }
        }
    }
    let making = async {
        // The importer goes by names, so it needs the tree as it is now.
        let tree = run.session.plan().await?.tree;
        run.record_all(steps)?;
        let bin = run.bin().unwrap_or(Path::new(""));
        Ok::<_, Problem>(dated::create_with_files(run.api, &tree, &links, bin, &files).await)
    };
    let results = match making.await {
        Ok(results) => results,
        Err(problem) => return vec![Err(problem); steps.len()],
    };
    let warning = (!is_tidy(run).await.unwrap_or(false)).then_some(LEFT_BEHIND);
    let outcome = |result: Result<dated::Made, dated::NotMade>| match result {
        Ok(dated::Made { link, problems }) => Ok(Done {
            shortfall: (!problems.is_empty())
                .then(|| Problem::new(Status::Failed, problems.join(" "))),
            warning,
            ..made(link)
        }),
        Err(dated::NotMade {
            message,
            may_exist,
            is_outage,
        }) => {
            let status = if may_exist || warning.is_some() {
                Status::Unknown
            } else {
                Status::Failed
            };
            let message = [message.as_str()].into_iter().chain(warning).join(" ");
            Err(Problem {
                is_outage,
                ..Problem::new(status, message)
            })
        }
    };
    results.into_iter().map(outcome).collect()
}

/// Whether the importer's temporary collection and tag are gone.
async fn is_tidy(run: &Run<'_>) -> Result<bool, ApiError> {
    let (collections, tags) =
        tokio::try_join!(run.api.collections(), run.api.all_tags(temporary::NAME))?;
    let has_tag = tags
        .iter()
        .any(|tag| (tag.owner_id, &*tag.name) == (run.plan.me, temporary::NAME));
    Ok(!has_tag && temporary::among(&collections, run.plan.me).next().is_none())
}

fn made(link: Link) -> Done {
    Done {
        change: Some(Change::made_link(&link)),
        link: Some(Box::new(link)),
        ..Done::default()
    }
}
