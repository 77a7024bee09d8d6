//! Making what a plan lists.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use itertools::Itertools;
use jiff::Timestamp;
use mcp_kit::{Approval, Call, Question};

use super::plan::{Existing, Plan};
use super::source::Source;
use crate::api::{Api, ApiError, CollectionFields, CollectionId, LinkId, TagSettings};
use crate::library::tree::Tree;
use crate::transfer::contents::{Highlight, Link};
use crate::transfer::dated::{self, DatedLink, Made, NotMade};
use crate::transfer::retry::twice;
use crate::transfer::{feeds, files};

/// Few enough for a proxy's usual limits of 1 MB and 60 s.
const BATCH: usize = 250;
/// For links that each take a download or uploads, so that the progress bar moves.
const SLOW_BATCH: usize = 20;
const CONCURRENT_PAGES: usize = 4;

/// What an import did.
#[derive(Debug, Default)]
pub struct Outcome {
    pub collections: usize,
    pub tags: usize,
    pub links: usize,
    pub highlights: usize,
    pub feeds: usize,
    /// The links that were there, and got files back.
    pub completed: usize,
    /// A sentence for each thing that is not, or may not be, as planned.
    pub failures: Vec<String>,
    /// Whether something may have been made that is not counted.
    pub is_uncertain: bool,
    /// Why the rest was not tried.
    pub stopped: Option<String>,
}

struct Loader<'a> {
    api: &'a Api,
    source: &'a Source,
    call: &'a Call,
    /// The library's collection for each of the source's.
    homes: HashMap<CollectionId, CollectionId>,
    outcome: Outcome,
}

/// Goes on after a failure that concerns one thing, and stops at one that concerns all.
pub async fn load(
    api: &Api,
    source: &Source,
    existing: &Existing,
    plan: &Plan<'_>,
    call: &Call,
    _: Approval,
) -> Outcome {
    let mut loader = Loader {
        api,
        source,
        call,
        homes: plan.homes.clone(),
        outcome: Outcome::default(),
    };
    loader.outcome.stopped = loader.run(existing, plan).await.err();
    loader.outcome
}

/// The error says why the import stops.
type Step<T = ()> = Result<T, String>;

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
            if let Some(problems) = self.or_note(&label, restored)? {
                self.outcome.completed += usize::from(problems.len() < addition.files.len());
                self.note_problems(&label, problems);
            }
            self.make_highlights(&label, addition.id, &addition.highlights)
                .await?;
        }
        // After the links, which tell the items that are saved already.
        for feed in &plan.feeds {
            self.check_cancelled()?;
            let label = format!("Feed {}", Question::name(&feed.name));
            if let Some(home) = self.home(&label, feed.collection) {
                let made =
                    feeds::resubscribe(self.api, &feed.name, &feed.url, home, feed.last_item).await;
                self.outcome.feeds += usize::from(self.or_note(&label, made)?.is_some());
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
            let made = self.api.create_collection(&fields).await;
            let Some(made) = self.or_note(&label, made)? else {
                continue;
            };
            self.outcome.collections += 1;
            self.homes.insert(collection.id, made.id);
            if collection.is_shared() {
                let shared = twice(|| self.api.update_collection(&made, &fields)).await;
                self.or_note(&format!("{label} may not be shared"), shared)?;
            }
            all.push(made);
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
            (self.call).progress(self.outcome.tags, Some(plan.tags.len()), "Making tags");
            let made = self.api.put_tags(batch).await;
            self.outcome.tags += self.or_note("Tags", made)?.map_or(0, |made| made.len());
        }
        Ok(())
    }

    async fn make_links(&mut self, tree: &Tree, plan: &Plan<'_>) -> Step {
        let mut links = plan.links.clone();
        // Linkwarden sorts by id, so the oldest goes first. A backup is in that order already.
        let has_files = links.iter().any(|link| !link.files.is_empty());
        if !has_files {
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
        let now = Timestamp::now();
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
        let outcomes = if needs_titles {
            let saves: Vec<_> = wanted.iter().map(|link| save(self.api, link)).collect();
            stream::iter(saves)
                .buffered(CONCURRENT_PAGES)
                .collect()
                .await
        } else {
            dated::create_with_files(self.api, tree, &wanted, &self.source.folder, &files).await
        };

        let (mut outage, mut made) = (None, Vec::new());
        for (link, outcome) in links.into_iter().zip(outcomes) {
            let label = self.source.label(link);
            match outcome {
                Ok(Made {
                    link: saved,
                    problems,
                }) => {
                    self.note_problems(&label, problems);
                    made.push((label, saved, &link.highlights));
                }
                Err(failure) if failure.is_outage => {
                    self.outcome.is_uncertain |= failure.may_exist;
                    outage = Some(failure.message);
                }
                Err(failure) => self.note(&label, failure)?,
            }
        }
        self.outcome.links += made.len();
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
            let made = self.api.put_highlight(link, &highlight.fields()).await;
            let made = self.or_note(&format!("{label}, a highlight"), made)?;
            self.outcome.highlights += usize::from(made.is_some());
        }
        Ok(())
    }

    fn home(&mut self, label: &str, id: CollectionId) -> Option<CollectionId> {
        let home = self.homes.get(&id).copied();
        if home.is_none() {
            self.note_problems(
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

    fn note_problems(&mut self, label: &str, problems: Vec<String>) {
        let lines = problems.iter().map(|problem| format!("{label}: {problem}"));
        self.outcome.failures.extend(lines);
    }

    fn note(&mut self, label: &str, failure: NotMade) -> Step {
        self.outcome.is_uncertain |= failure.may_exist;
        if failure.is_outage {
            return Err(failure.message);
        }
        self.note_problems(label, vec![failure.message]);
        Ok(())
    }

    fn or_note<T>(&mut self, label: &str, result: Result<T, ApiError>) -> Step<Option<T>> {
        match result {
            Ok(made) => Ok(Some(made)),
            Err(error) => {
                (self.note(label, NotMade::after(&error, error.may_have_landed()))).map(|()| None)
            }
        }
    }
}

/// Saves a link as the web app does, so that Linkwarden fetches its title.
async fn save(api: &Api, link: &DatedLink) -> Result<Made, NotMade> {
    let saved = api.create_link(&link.fields).await;
    Ok(Made {
        link: saved.map_err(|error| NotMade::after(&error, error.may_have_landed()))?,
        problems: Vec::new(),
    })
}
