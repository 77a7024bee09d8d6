//! Making what a plan lists.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use itertools::Itertools;
use jiff::Timestamp;
use mcp_kit::{Approval, Call, Question};

use super::log::{Log, Outcome, Step};
use super::plan::{Existing, Plan};
use super::source::Source;
use crate::api::{
    Api, ApiError, Collection, CollectionFields, CollectionId, FeedId, HighlightId, LinkId,
    REQUESTS_AT_ONCE, TagId, TagSettings,
};
use crate::history::change::{
    Change, FeedState, HighlightState, LinkState, PLACEHOLDER, Pair, TagState,
};
use crate::library::tree::Tree;
use crate::transfer::contents::{Highlight, Link};
use crate::transfer::dated::{self, DatedLink, Made, NotMade};
use crate::transfer::retry::twice;
use crate::transfer::{feeds, files};
use crate::write::recording::Recording;

/// Few enough for a proxy's usual limits of 1 MB and 60 s.
const BATCH: usize = 250;
/// For links that each take a download or uploads, so that the progress bar moves.
const SLOW_BATCH: usize = 20;

struct Loader<'a> {
    api: &'a Api,
    source: &'a Source,
    call: &'a Call,
    /// The library's collection for each of the source's.
    homes: HashMap<CollectionId, CollectionId>,
    log: Log<'a>,
}

/// Goes on after a failure that concerns one thing, and stops at one that concerns all.
pub async fn load(
    api: &Api,
    source: &Source,
    existing: &Existing,
    plan: &Plan<'_>,
    call: &Call,
    recording: &Recording<'_>,
    _: Approval,
) -> Outcome {
    let mut loader = Loader {
        api,
        source,
        call,
        homes: plan.homes.clone(),
        log: Log {
            recording,
            outcome: Outcome::default(),
        },
    };
    loader.log.outcome.stopped = loader.run(existing, plan).await.err();
    loader.log.outcome
}

impl Loader<'_> {
    async fn run(&mut self, existing: &Existing, plan: &Plan<'_>) -> Step {
        let tree = self.make_collections(existing, plan).await?;
        self.make_tags(plan).await?;
        self.make_links(&tree, plan).await?;
        for addition in &plan.additions {
            self.check_cancelled()?;
            let label = self.source.label(addition.link);
            let restored =
                files::restore(self.api, addition.id, &self.source.folder, &addition.files).await;
            if let Some(problems) = self.log.or_note(&label, restored)? {
                self.log.outcome.completed += usize::from(problems.len() < addition.files.len());
                self.log.note_problems(&label, problems);
            }
            self.make_highlights(&label, addition.id, &addition.highlights)
                .await?;
        }
        // After the links, which tell the items that are saved already.
        for feed in &plan.feeds {
            self.check_cancelled()?;
            let label = format!("Feed {}", Question::name(&feed.name));
            if let Some(home) = self.home(&label, feed.collection) {
                let state = FeedState {
                    name: feed.name.clone(),
                    url: feed.url.clone(),
                    collection: home,
                    last_build_date: feed.last_item,
                };
                let planned = [Change::Feed(Pair::created(FeedId(PLACEHOLDER), state))];
                let request = feeds::resubscribe(self.api, &feed.name, &feed.url, home);
                let made = self.log.make(&label, &planned, request, |made| {
                    vec![Change::made_feed(made)]
                });
                self.log.outcome.feeds += usize::from(made.await?.is_some());
            }
        }
        Ok(())
    }

    async fn make_collections(&mut self, existing: &Existing, plan: &Plan<'_>) -> Step<Tree> {
        let mut all = existing.tree.all().to_vec();
        for (done, collection) in plan.collections.iter().enumerate() {
            self.check_cancelled()?;
            (self.call).progress(done, Some(plan.collections.len()), "Making collections");
            let label = format!("Collection {}", Question::name(&collection.name));
            let parent = match collection.parent.map(|id| self.home(&label, id)) {
                Some(None) => continue,
                parent => parent.flatten(),
            };
            let fields: CollectionFields = collection.fields(parent);
            let planned = Pair::created(CollectionId(PLACEHOLDER), fields.clone());
            let request = create_collection(self.api, &fields);
            let record = |(made, _): &(Collection, _)| vec![Change::made_collection(made)];
            let planned = [Change::Collection(planned)];
            let Some((made, shared)) = self.log.make(&label, &planned, request, record).await?
            else {
                continue;
            };
            self.log.outcome.collections += 1;
            self.homes.insert(collection.id, made.id);
            all.push(made);
            self.log
                .or_note(&format!("{label} may not be shared"), shared)?;
        }
        Ok(Tree::new(all))
    }

    async fn make_tags(&mut self, plan: &Plan<'_>) -> Step {
        let tags = plan.tags.iter().map(|(name, settings)| {
            (
                *name,
                Some(*settings).filter(|given| *given != TagSettings::default()),
            )
        });
        for batch in tags.collect_vec().chunks(BATCH) {
            self.check_cancelled()?;
            (self.call).progress(self.log.outcome.tags, Some(plan.tags.len()), "Making tags");
            let states = (batch.iter())
                .map(|(name, settings)| TagState::new(name, settings.unwrap_or_default()));
            let planned = states
                .zip(PLACEHOLDER..)
                .map(|(state, id)| Change::Tag(Pair::created(TagId(id), state)))
                .collect_vec();
            let request = self.api.put_tags(batch);
            let made = self.log.make("Tags", &planned, request, |made| {
                made.iter().map(Change::made_tag).collect()
            });
            self.log.outcome.tags += made.await?.map_or(0, |made| made.len());
        }
        Ok(())
    }

    async fn make_links(&mut self, tree: &Tree, plan: &Plan<'_>) -> Step {
        let mut links = plan.links.clone();
        // Linkwarden sorts by id, so the oldest goes first. A backup is in that order already.
        let has_files = links.iter().any(|link| !link.files.is_empty());
        if self.source.account.is_none() {
            links.sort_by_key(|link| (link.collection, link.saved.unwrap_or(Timestamp::MAX)));
        }
        let (untitled, others): (Vec<_>, Vec<_>) = (links.into_iter()).partition(|link| {
            link.name.is_empty() && link.saved.is_none() && link.url.is_some() && !link.pinned
        });
        let batches = others.chunks(if has_files { SLOW_BATCH } else { BATCH });
        let batches = batches.map(|batch| (batch, false));
        let batches: Vec<_> = batches
            .chain(untitled.chunks(SLOW_BATCH).map(|batch| (batch, true)))
            .collect();
        let mut done = 0;
        for (batch, needs_titles) in batches {
            self.check_cancelled()?;
            self.call
                .progress(done, Some(plan.links.len()), "Importing");
            done += batch.len();
            self.make_batch(tree, batch, needs_titles).await?;
        }
        Ok(())
    }

    async fn make_batch(&mut self, tree: &Tree, batch: &[&Link], needs_titles: bool) -> Step {
        let (mut links, mut wanted, mut files) = (Vec::new(), Vec::new(), Vec::new());
        let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        for link in batch {
            if let Some(home) = self.home(&self.source.label(link), link.collection) {
                links.push(link);
                files.push(link.files.as_slice());
                wanted.push(DatedLink {
                    fields: link.fields(home),
                    saved: link.saved.unwrap_or(now),
                });
            }
        }
        let planned = wanted.iter().zip(PLACEHOLDER..).map(|(link, id)| {
            let saved = (!needs_titles).then_some(link.saved);
            let state = LinkState {
                fields: link.fields.clone(),
                saved,
            };
            Change::Link(Pair::created(LinkId(id), state))
        });
        let planned = planned.collect_vec();
        let step = self.log.sending(&planned)?;
        let outcomes: Vec<_> = if needs_titles {
            let saves: Vec<_> = wanted.iter().map(|link| save(self.api, link)).collect();
            stream::iter(saves)
                .buffered(REQUESTS_AT_ONCE)
                .collect()
                .await
        } else {
            dated::create_with_files(self.api, tree, &wanted, &self.source.folder, &files).await
        };

        let (mut known, mut doubtful) = (Vec::new(), Vec::new());
        for (change, outcome) in planned.into_iter().zip(&outcomes) {
            match outcome {
                Ok(made) => known.push(Change::made_link(&made.link)),
                Err(failure) => doubtful.extend(failure.may_exist.then_some(change)),
            }
        }
        if !doubtful.is_empty() {
            self.log.sending(&doubtful)?;
        }
        self.log.done(step, &known)?;

        let (mut outage, mut made) = (None, Vec::new());
        for (link, outcome) in links.into_iter().zip(outcomes) {
            let label = self.source.label(link);
            match outcome {
                Ok(Made {
                    link: saved,
                    problems,
                }) => {
                    self.log.note_problems(&label, problems);
                    made.push((label, saved, &link.highlights));
                }
                Err(failure) if failure.is_outage => {
                    self.log.outcome.is_uncertain |= failure.may_exist;
                    outage = Some(failure.message);
                }
                Err(failure) => self.log.note(&label, failure)?,
            }
        }
        self.log.outcome.links += made.len();
        outage.map_or(Ok(()), Err)?;
        for (label, saved, highlights) in made {
            self.make_highlights(&label, saved.id, highlights).await?;
        }
        Ok(())
    }

    async fn make_highlights(
        &mut self,
        label: &str,
        link: LinkId,
        highlights: &[Highlight],
    ) -> Step {
        for highlight in highlights {
            let fields = highlight.fields();
            let state = HighlightState {
                link,
                fields: fields.clone(),
            };
            let planned = [Change::Highlight(Pair::created(
                HighlightId(PLACEHOLDER),
                state,
            ))];
            let (label, request) = (
                format!("{label}, a highlight"),
                self.api.put_highlight(link, &fields),
            );
            let made = self.log.make(&label, &planned, request, |made| {
                vec![Change::Highlight(Pair::created(
                    made.id,
                    HighlightState::of(link, made),
                ))]
            });
            let made = made.await?;
            self.log.outcome.highlights += usize::from(made.is_some());
        }
        Ok(())
    }

    fn home(&mut self, label: &str, id: CollectionId) -> Option<CollectionId> {
        let home = self.homes.get(&id).copied();
        if home.is_none() {
            self.log.note_problems(
                label,
                vec!["The collection that holds it was not made.".to_owned()],
            );
        }
        home
    }

    fn check_cancelled(&self) -> Step {
        self.call
            .ensure_active()
            .map_err(|error| error.message().to_owned())
    }
}

/// Gives the collection, and how sharing it went, which takes a second request.
async fn create_collection(
    api: &Api,
    fields: &CollectionFields,
) -> Result<(Collection, Result<(), ApiError>), ApiError> {
    let made = api.create_collection(fields).await?;
    if !fields.is_public && fields.members.is_empty() {
        return Ok((made, Ok(())));
    }
    let shared = CollectionFields {
        is_public: fields.is_public,
        members: fields.members.clone(),
        ..CollectionFields::of(&made)
    };
    Ok(
        match twice(|| api.update_collection(&made, &shared)).await {
            Ok(shared) => (shared, Ok(())),
            Err(error) => (made, Err(error)),
        },
    )
}

/// Saves a link as the web app does, so that Linkwarden fetches its title.
async fn save(api: &Api, link: &DatedLink) -> Result<Made, NotMade> {
    let saved = api.create_link(&link.fields).await;
    Ok(Made {
        link: saved.map_err(|error| NotMade::after(&error, error.may_have_landed()))?,
        problems: Vec::new(),
    })
}
