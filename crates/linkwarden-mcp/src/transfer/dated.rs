//! Making links with their dates, which only Linkwarden's importers can set.
//!
//! A link that the bookmarks importer stores exactly goes straight into its collection. Any other
//! is imported without a URL into a temporary collection, and then gets all its fields in one
//! update. The worker ignores a link without a URL, so it strands no files there, and an
//! interruption leaves no link half written.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use mcp_kit::{Effect, ToolError};

use super::files::{self, FileFormat, KeptFile};
pub(crate) use super::limits::fitted;
use super::limits::url_defect;
use super::temporary;
use crate::api::{
    Api, ApiError, Bookmark, Collection, CollectionId, Link, LinkFields, LinkFilter, LinkId,
    Placeholder, REQUESTS_AT_ONCE, UserId, is_importable_tag,
};
use crate::library::tree::Tree;

/// A link to make.
#[derive(Debug, Clone)]
pub struct DatedLink {
    /// Its fields. Text over Linkwarden's limits is cut.
    pub fields: LinkFields,
    /// When it was first saved.
    pub saved: Timestamp,
}

/// A link that exists now.
#[derive(Debug, Clone)]
pub struct Made {
    /// As Linkwarden gave it, before any upload.
    pub link: Link,
    /// A sentence for each part of it that is missing.
    pub problems: Vec<String>,
}

/// Why a link was not seen to be made.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct NotMade {
    /// The cause, as sentences.
    pub message: String,
    /// Whether it may exist all the same, now or later.
    pub may_exist: bool,
    /// Whether further links would fail too.
    pub is_outage: bool,
}

impl NotMade {
    fn because(message: &str) -> Self {
        Self {
            message: message.to_owned(),
            may_exist: false,
            is_outage: false,
        }
    }

    /// After a failed request.
    pub fn after(error: &ApiError, may_exist: bool) -> Self {
        Self {
            message: error.to_string(),
            may_exist,
            is_outage: error.is_outage(),
        }
    }

    /// For a link that is missing after an import that ended so.
    fn despite(import: &Result<(), ApiError>) -> Self {
        match import {
            Ok(()) => Self::because("Linkwarden's importer left it out. Its log has the cause."),
            // The importer refuses a whole file only for its size or for the account's quota.
            Err(error) => Self {
                is_outage: true,
                ..Self::after(error, error.may_land_later())
            },
        }
    }
}

impl From<NotMade> for ToolError {
    fn from(failure: NotMade) -> Self {
        let effect = if failure.may_exist {
            Effect::Unknown
        } else {
            Effect::Unchanged
        };
        Self::new(failure.message).with_effect(effect)
    }
}

/// Makes up to a few hundred links, and gives each as it was read back, in the same order.
///
/// `files` has those of each link, which lie in `folder`. They are uploaded the moment that their
/// link exists, so that the worker finds them and captures no others.
pub async fn create_with_files(
    api: &Api,
    tree: &Tree,
    links: &[DatedLink],
    folder: &Path,
    files: &[&[KeptFile]],
) -> Vec<Result<Made, NotMade>> {
    let me = match api.user_id().await {
        Ok(me) => me,
        Err(error) => return vec![Err(NotMade::after(&error, false)); links.len()],
    };
    let (mut jobs, mut outcomes) = (Vec::new(), Vec::new());
    for (index, link) in links.iter().enumerate() {
        let files = files.get(index).copied().unwrap_or_default();
        match Job::new(index, link, files, tree, me) {
            Ok(job) => jobs.push(job),
            Err(reason) => outcomes.push((index, Err(NotMade::because(reason)))),
        }
    }

    let has_files = jobs.iter().any(|job| !job.files.is_empty());
    let mut paths = HashMap::new();
    let (mut direct, mut bookmarks, mut indirect) = (Vec::new(), Vec::new(), Vec::new());
    for job in &jobs {
        let id = job.fields.collection;
        let path = paths.entry(id).or_insert_with(|| sure_path(tree, id, me));
        // One way for all keeps the links of a backup in their order.
        let path = path.clone().filter(|_| !has_files);
        match path.and_then(|path| Bookmark::new(path, &job.fields, job.saved)) {
            Some(bookmark) => {
                direct.push(job);
                bookmarks.push(bookmark);
            }
            None => indirect.push(job),
        }
    }
    let maker = Maker { api, me, folder };
    let mut note = |jobs: &[&Job<'_>], all: Result<Vec<_>, NotMade>| {
        let all = all.unwrap_or_else(|failure| vec![Err(failure); jobs.len()]);
        outcomes.extend(jobs.iter().map(|job| job.index).zip(all));
    };
    if !direct.is_empty() {
        note(&direct, maker.import_directly(&direct, &bookmarks).await);
    }
    if !indirect.is_empty() {
        note(&indirect, maker.import_guarded(&indirect).await);
    }
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

/// The names that lead the bookmarks importer to a collection, unless they could lead to another.
/// It looks for the first among all of the account's collections, however deep.
fn sure_path(tree: &Tree, id: CollectionId, me: UserId) -> Option<Vec<&str>> {
    let mut way: Vec<_> = tree.lineage(id).collect();
    way.reverse();
    let is_sure = |step: &&Collection| {
        let is_rival = |other: &&Collection| {
            (other.owner_id, &other.name) == (me, &step.name)
                && (step.parent_id.is_none() || other.parent_id == step.parent_id)
        };
        step.owner_id == me && tree.all().iter().filter(is_rival).count() == 1
    };
    (way.first()?.parent_id.is_none() && way.iter().all(is_sure))
        .then(|| way.iter().map(|step| step.name.as_str()).collect())
}

/// The id above which all links that are made from now on lie.
pub async fn newest_link(api: &Api) -> Result<LinkId, ApiError> {
    let page = api.links(LinkFilter::default()).next().await?;
    Ok(page.first().map_or(LinkId(0), |link| link.id))
}

/// The links from the newest down to the first that is not new. Gives them oldest first.
pub async fn new_links(api: &Api, is_new: impl Fn(&Link) -> bool) -> Result<Vec<Link>, ApiError> {
    let (mut pager, mut links) = (api.links(LinkFilter::default()), Vec::new());
    while pager.has_more() && links.last().is_none_or(&is_new) {
        links.extend(pager.next().await?);
    }
    links.retain(is_new);
    links.reverse();
    Ok(links)
}

struct Job<'a> {
    index: usize,
    fields: LinkFields,
    saved: Timestamp,
    files: &'a [KeptFile],
    /// Of the link's collection, and so of its tags.
    owner: UserId,
    may_edit: bool,
}

impl<'a> Job<'a> {
    fn new(
        index: usize,
        link: &DatedLink,
        files: &'a [KeptFile],
        tree: &Tree,
        me: UserId,
    ) -> Result<Self, &'static str> {
        let fields = fitted(&link.fields);
        if let Some(defect) = fields.url.as_deref().and_then(url_defect) {
            return Err(defect);
        }
        let home = tree.get(fields.collection);
        let home = home.ok_or("Its collection was not found.")?;
        let rights = home.members.iter().find(|member| member.user_id == me);
        if home.owner_id != me && !rights.is_some_and(|rights| rights.can_create) {
            return Err("This account may not add links to its collection.");
        }
        Ok(Self {
            index,
            fields,
            saved: Timestamp::from_millisecond(link.saved.as_millisecond()).unwrap_or(link.saved),
            files,
            owner: home.owner_id,
            may_edit: home.owner_id == me || rights.is_some_and(|rights| rights.can_update),
        })
    }

    fn needs_guard(&self) -> bool {
        self.fields.url.is_some()
            && (self.files.iter()).any(|file| file.format != FileFormat::Readable)
    }
}

struct Maker<'a> {
    api: &'a Api,
    me: UserId,
    folder: &'a Path,
}

type Outcomes = Result<Vec<Result<Made, NotMade>>, NotMade>;

impl Maker<'_> {
    async fn import_directly(&self, jobs: &[&Job<'_>], bookmarks: &[Bookmark<'_>]) -> Outcomes {
        let newest = newest_link(self.api).await;
        let newest = newest.map_err(|error| NotMade::after(&error, false))?;
        let import = self.api.import_bookmarks(bookmarks).await;
        if import.as_ref().is_err_and(|error| !error.may_have_landed()) {
            return Err(NotMade::despite(&import));
        }
        let found = new_links(self.api, |link| link.id > newest).await;
        let mut arrived = HashMap::<_, VecDeque<_>>::new();
        for link in found.map_err(|error| NotMade::after(&error, true))? {
            let key = (link.url.clone(), link.import_date);
            arrived.entry(key).or_default().push_back(link);
        }
        let mut outcomes = Vec::new();
        for job in jobs {
            let twins = arrived.get_mut(&(job.fields.url.clone(), Some(job.saved)));
            outcomes.push(match twins.and_then(VecDeque::pop_front) {
                None => Err(NotMade::despite(&import)),
                Some(link) if LinkFields::of(&link) == job.fields => Ok(Made {
                    link,
                    problems: Vec::new(),
                }),
                // Its collection was renamed meanwhile, or this release imports otherwise.
                Some(link) => Ok(self.complete(job, link.id).await.unwrap_or_else(|failure| {
                    let problems = vec![format!("Its fields are not all as asked. {failure}")];
                    Made { link, problems }
                })),
            });
        }
        Ok(outcomes)
    }

    /// A worker that takes up a link between its update and its uploads would capture the page over
    /// the files. The temporary tag tells it to capture nothing.
    async fn import_guarded(&self, jobs: &[&Job<'_>]) -> Outcomes {
        if !jobs.iter().any(|job| job.needs_guard()) {
            return self.import_indirectly(jobs).await;
        }
        let mut outcomes = match temporary::make_tag(self.api).await {
            Ok(()) => self.import_indirectly(jobs).await,
            Err(error) => Err(NotMade::after(&error, false)),
        };
        let deleted = temporary::delete_tag(self.api).await;
        for made in outcomes.iter_mut().flatten().flatten() {
            let tags = &mut made.link.tags;
            match &deleted {
                Ok(()) => tags.retain(|tag| tag.name != temporary::NAME),
                Err(error) if tags.iter().any(|tag| tag.name == temporary::NAME) => {
                    (made.problems).push(format!("It may still have a temporary tag. {error}"));
                }
                Err(_) => {}
            }
        }
        outcomes
    }

    async fn import_indirectly(&self, jobs: &[&Job<'_>]) -> Outcomes {
        let placeholders: Vec<_> = (jobs.iter())
            .map(|job| Placeholder {
                saved: job.saved,
                tags: (job.fields.tags.iter().map(String::as_str))
                    .filter(|tag| job.owner == self.me && is_importable_tag(tag))
                    .collect(),
            })
            .collect();
        // Two updates that both make one tag fail, so such links go one by one.
        let makes_tags =
            (jobs.iter().zip(&placeholders)).any(|(job, p)| job.fields.tags.len() > p.tags.len());
        let mark = format!(
            "Started {}. If this stays, it can be deleted.",
            Timestamp::now()
        );
        let import = (self.api)
            .import_placeholders(temporary::NAME, &mark, &placeholders)
            .await;
        // A placeholder that comes late is not the link.
        let missing = NotMade {
            may_exist: false,
            ..NotMade::despite(&import)
        };
        let unread = |error| NotMade::after(&error, false);
        let collections = self.api.collections().await.map_err(unread)?;
        let mut homes = temporary::among(&collections, self.me);
        let home = homes.find(|found| found.description == mark);
        let home = home.ok_or_else(|| missing.clone())?.id;

        let outcomes = match self.api.links(LinkFilter::in_collection(home)).all().await {
            Ok(mut links) => {
                links.reverse();
                let completions = jobs.iter().enumerate().map(|(at, job)| {
                    let link = links.get(at).filter(|l| l.import_date == Some(job.saved));
                    let id = link.map(|link| link.id).ok_or_else(|| missing.clone());
                    async move { self.complete(job, id?).await }
                });
                // Newest first, as the worker goes, so that it mostly meets links that have their files.
                let completions: Vec<_> = completions.rev().collect();
                let at_once = if makes_tags { 1 } else { REQUESTS_AT_ONCE };
                let mut outcomes: Vec<_> =
                    stream::iter(completions).buffered(at_once).collect().await;
                outcomes.reverse();
                Ok(outcomes)
            }
            Err(error) => Err(unread(error)),
        };
        // If it stays, the next import deletes it.
        let _ = temporary::delete_collections(self.api).await;
        outcomes
    }

    /// Gives an imported link of the account's own its fields, its place and its files.
    async fn complete(&self, job: &Job<'_>, id: LinkId) -> Result<Made, NotMade> {
        let (api, me) = (self.api, self.me);
        // The request that moves a link can only attach tags of the account's own.
        let tags_follow = job.owner != me && job.may_edit && !job.fields.tags.is_empty();
        let mut fields = job.fields.clone();
        if tags_follow {
            fields.tags.clear();
        }
        if job.needs_guard() {
            fields.tags.insert(temporary::NAME.to_owned());
        }
        let link = match api.pin_link(id, me, &fields, me).await {
            Ok(link) => link,
            Err(error) if !error.may_have_landed() => return Err(NotMade::after(&error, false)),
            Err(error) => match api.find_link(id).await {
                Ok(Some(link)) if link.collection_id == fields.collection => link,
                Ok(_) => return Err(NotMade::after(&error, error.may_land_later())),
                Err(_) => return Err(NotMade::after(&error, true)),
            },
        };
        let problems = files::restore(api, id, self.folder, job.files).await;
        let mut made = Made {
            link,
            problems: problems
                .unwrap_or_else(|error| vec![format!("Its files may be missing. {error}")]),
        };
        if tags_follow {
            match api.update_link(id, job.owner, &job.fields).await {
                Ok(tagged) => made.link.tags = tagged.tags,
                Err(error) => made
                    .problems
                    .push(format!("Its tags may be missing. {error}")),
            }
        }
        Ok(made)
    }
}
