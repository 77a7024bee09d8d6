//! Comparing a source with the library: what is there already, and what is to be made.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;
use mcp_kit::{Call, ToolError};

use super::source::Source;
use crate::api::{self, Api, ApiError, CollectionId, LinkId, TagOrder, TagSettings, UserId};
use crate::library::duplicates::UrlKey;
use crate::library::fold::caseless;
use crate::library::tree::Tree;
use crate::transfer::backup::all_links;
use crate::transfer::contents::{Collection, Feed, Highlight, Link};
use crate::transfer::dated::new_links;
use crate::transfer::files::{FileFormat, KeptFile};
use crate::transfer::temporary;

/// The library that is imported into.
pub struct Existing {
    account: api::Account,
    pub(super) tree: Tree,
    /// The names of the account's own.
    pub tags: BTreeSet<String>,
    feeds: Vec<api::Feed>,
    links: Vec<api::Link>,
}

impl Existing {
    pub async fn read(api: &Api, call: &Call) -> Result<Self, ToolError> {
        Ok(Self::with(api, all_links(api, call).await?).await?)
    }

    /// With what has been made since it was read.
    pub async fn renewed(mut self, api: &Api) -> Result<Self, ApiError> {
        // What another import had in its temporary collection has become other links since.
        let is_waiting = |link: &api::Link| {
            let home = self.tree.get(link.collection_id);
            home.is_none_or(|home| home.name == temporary::NAME)
        };
        let settled = self.links.iter().position(is_waiting);
        self.links.truncate(settled.unwrap_or(usize::MAX));
        let newest = self.links.last().map_or(LinkId(0), |link| link.id);
        let made = new_links(api, |link| link.id > newest).await?;
        self.links.extend(made);
        Self::with(api, self.links).await
    }

    /// Whether an import that was killed has left its temporary collection or tag.
    pub fn has_leftovers(&self) -> bool {
        temporary::among(self.tree.all(), self.account.id).count() > 0
            || self.tags.contains(temporary::NAME)
    }

    async fn with(api: &Api, links: Vec<api::Link>) -> Result<Self, ApiError> {
        let tags = api.tags("", TagOrder::Oldest).all();
        let (account, mut collections, tags, feeds) =
            tokio::try_join!(api.account(), api.collections(), tags, api.feeds())?;
        collections.sort_by_key(|collection| collection.id);
        let own = tags.into_iter().filter(|tag| tag.owner_id == account.id);
        Ok(Self {
            tags: own.map(|tag| tag.name).collect(),
            account,
            tree: Tree::new(collections),
            feeds,
            links,
        })
    }
}

/// What an earlier import or a loss has left out of a link that is there.
pub struct Addition<'a> {
    pub link: &'a Link,
    pub id: LinkId,
    pub files: Vec<KeptFile>,
    pub highlights: Vec<Highlight>,
}

/// What an import will do. Collection ids are the source's, but for the values of `homes`.
#[derive(Default)]
pub struct Plan<'a> {
    /// The collections that are there already.
    pub homes: HashMap<CollectionId, CollectionId>,
    /// Those to make, parents first.
    pub collections: Vec<Collection>,
    pub tags: BTreeMap<&'a str, TagSettings>,
    pub links: Vec<&'a Link>,
    pub additions: Vec<Addition<'a>>,
    pub feeds: Vec<&'a Feed>,
    /// How many links are saved already, or stand twice in the file.
    pub skipped: usize,
    /// How many of `links` others will see.
    pub shared_links: usize,
    /// The members who are not given their rights again, because they may be other people here.
    pub unknown_members: usize,
}

impl<'a> Plan<'a> {
    pub async fn new(api: &Api, source: &'a Source, existing: &Existing) -> Result<Self, ApiError> {
        let mut plan = Self::default();
        let is_own = (source.account.as_ref()).is_some_and(|owner| owner.is(&existing.account));
        plan.match_links(api, source, existing, is_own).await?;
        let is_new = |feed: &&Feed| {
            (existing.feeds.iter()).all(|known| known.name != feed.name && known.url != feed.url)
        };
        plan.feeds = source.contents.feeds.iter().filter(is_new).collect();
        plan.match_collections(source, existing, is_own);
        plan.check_members(api, source, existing.account.id).await?;

        let shared: HashSet<_> = (plan
            .collections
            .iter()
            .filter(|c| c.is_shared())
            .map(|c| c.id))
        .collect();
        let mut own_tags = HashSet::new();
        for link in &plan.links {
            let home = plan
                .homes
                .get(&link.collection)
                .and_then(|id| existing.tree.get(*id));
            let is_shared = home.is_some_and(|home| home.is_public || !home.members.is_empty());
            plan.shared_links += usize::from(is_shared || shared.contains(&link.collection));
            if home.is_none_or(|home| home.owner_id == existing.account.id) {
                own_tags.extend(link.tags.iter().map(String::as_str));
            }
        }
        plan.tags = own_tags
            .into_iter()
            .map(|name| (name, TagSettings::default()))
            .collect();
        let listed = source.contents.tags.iter();
        plan.tags
            .extend(listed.map(|tag| (tag.name.as_str(), tag.settings)));
        plan.tags
            .retain(|name, _| !name.is_empty() && !existing.tags.contains(*name));
        Ok(plan)
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.collections.is_empty()
            && self.tags.is_empty()
            && self.links.is_empty()
            && self.additions.is_empty()
            && self.feeds.is_empty()
    }

    async fn match_links(
        &mut self,
        api: &Api,
        source: &'a Source,
        existing: &Existing,
        is_own: bool,
    ) -> Result<(), ApiError> {
        let mut unclaimed = HashMap::<_, Vec<_>>::new();
        for link in &existing.links {
            unclaimed
                .entry(Identity::of(&link.url, &link.name, link.saved()))
                .or_default()
                .push(link);
        }
        let ids: HashMap<_, _> = existing.links.iter().map(|link| (link.id, link)).collect();
        // The very same links first, so that of two with one URL the missing one is made.
        let mut others = Vec::new();
        for link in &source.contents.links {
            let identity = Identity::of(&link.url, &link.name, link.saved);
            let by_id = ids.get(&link.id).copied().filter(|_| is_own);
            let twins = unclaimed.get_mut(&identity);
            let is_same = |twin: &&api::Link| match by_id {
                Some(known) => known.id == twin.id,
                None => twin.url == link.url && twin.saved() == link.saved,
            };
            let same = twins.and_then(|twins| Some(twins.remove(twins.iter().position(is_same)?)));
            match same {
                Some(same) if same.url == link.url => self.note_additions(api, link, same).await?,
                _ if by_id.is_some() => {}
                _ => others.push((identity, link)),
            }
        }
        let mut planned = HashSet::new();
        for (identity, link) in others {
            let is_saved = match (&source.account, &link.url, link.files.first()) {
                // A backup may hold a URL twice, and then comes back with both.
                (Some(_), ..) => unclaimed.get_mut(&identity).and_then(Vec::pop).is_some(),
                (None, None, Some(file)) => has_upload(api, existing, &link.name, file).await?,
                (None, ..) => unclaimed.contains_key(&identity) || !planned.insert(identity),
            };
            if !is_saved {
                self.links.push(link);
            }
        }
        self.skipped = source.contents.links.len() - self.links.len();
        Ok(())
    }

    async fn note_additions(
        &mut self,
        api: &Api,
        link: &'a Link,
        same: &api::Link,
    ) -> Result<(), ApiError> {
        let stored = FileFormat::stored_for(same);
        let mut files = link.files.clone();
        files.retain(|file| {
            file.format != FileFormat::Readable
                && stored.iter().all(|has| has.noun() != file.format.noun())
        });
        let mut highlights = link.highlights.clone();
        if !highlights.is_empty() {
            let known = api.highlights(same.id).await?;
            highlights.retain(|new| {
                known
                    .iter()
                    .all(|h| (h.start_offset, h.end_offset) != (new.start, new.end))
            });
        }
        if !files.is_empty() || !highlights.is_empty() {
            self.additions.push(Addition {
                link,
                id: same.id,
                files,
                highlights,
            });
        }
        Ok(())
    }

    fn match_collections(&mut self, source: &Source, existing: &Existing, is_own: bool) {
        let me = existing.account.id;
        let mut claimed = HashSet::new();
        for collection in source.contents.collections.iter().filter(|_| is_own) {
            if existing.tree.get(collection.id).is_some() {
                self.homes.insert(collection.id, collection.id);
                claimed.insert(collection.id);
            }
        }
        // Only the account's own: a folder must not flow into a colleague's namesake.
        let mut siblings = HashMap::<_, Vec<_>>::new();
        for known in existing
            .tree
            .all()
            .iter()
            .filter(|known| known.owner_id == me)
        {
            siblings
                .entry((known.parent_id, caseless(&known.name)))
                .or_default()
                .push(known);
        }
        for collection in parents_first(&source.contents.collections) {
            if self.homes.contains_key(&collection.id) {
                continue;
            }
            // `None` where the parent is new, and so has no children yet.
            let parent = collection
                .parent
                .map_or(Some(None), |id| self.homes.get(&id).map(|id| Some(*id)));
            let namesakes =
                parent.and_then(|parent| siblings.get(&(parent, caseless(&collection.name))));
            let free = namesakes
                .into_iter()
                .flatten()
                .filter(|known| !claimed.contains(&known.id));
            match free.min_by_key(|known| known.name != collection.name) {
                Some(known) => {
                    claimed.insert(known.id);
                    self.homes.insert(collection.id, known.id);
                }
                None => self.collections.push(collection),
            }
        }
        if source.account.is_none() {
            let links = self.links.iter().map(|link| link.collection);
            let mut needed: HashSet<_> = links
                .chain(self.feeds.iter().map(|feed| feed.collection))
                .collect();
            for collection in self.collections.iter().rev() {
                if needed.contains(&collection.id) {
                    needed.extend(collection.parent);
                }
            }
            self.collections
                .retain(|collection| needed.contains(&collection.id));
        }
    }

    /// An id means somebody else on another instance, so a member must have the same name too.
    async fn check_members(
        &mut self,
        api: &Api,
        source: &Source,
        me: UserId,
    ) -> Result<(), ApiError> {
        let author = source.account.as_ref().map(|account| account.id);
        let (mut names, mut unknown) = (HashMap::new(), HashSet::new());
        for collection in &mut self.collections {
            // A copy of somebody else's collection is not ours to share.
            if collection.owner != author {
                (collection.public, collection.members) = (false, Vec::new());
            }
            for member in std::mem::take(&mut collection.members) {
                let name = match names.get(&member.id) {
                    Some(name) => Option::clone(name),
                    None => api.username(member.id).await?,
                };
                names.insert(member.id, name.clone());
                if name.is_none() || name != member.username {
                    unknown.insert(member.id);
                } else if member.id != me {
                    collection.members.push(member);
                }
            }
        }
        self.unknown_members = unknown.len();
        Ok(())
    }
}

/// What a link that is saved already has in common with one in a file.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    Url(UrlKey),
    Upload(&'a str, Option<Timestamp>),
}

impl<'a> Identity<'a> {
    fn of(url: &Option<String>, name: &'a str, saved: Option<Timestamp>) -> Self {
        let key = url.as_deref().and_then(UrlKey::new);
        key.map_or(Self::Upload(name.trim(), saved), Self::Url)
    }
}

async fn has_upload(
    api: &Api,
    existing: &Existing,
    name: &str,
    file: &KeptFile,
) -> Result<bool, ApiError> {
    for link in existing
        .links
        .iter()
        .filter(|link| link.url.is_none() && link.name == name)
    {
        if file.is_on(api, link.id).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Each collection after its parent. One whose parent is missing, or that closes a cycle, goes to the top.
fn parents_first(collections: &[Collection]) -> Vec<Collection> {
    let mut waiting: HashMap<_, _> = collections.iter().map(|c| (c.id, c)).collect();
    let (mut ordered, mut placed) = (Vec::new(), HashSet::new());
    for collection in collections {
        let first = waiting.remove(&collection.id);
        let lineage: Vec<_> =
            std::iter::successors(first, |child| waiting.remove(&child.parent?)).collect();
        for step in lineage.into_iter().rev() {
            ordered.push(Collection {
                parent: step.parent.filter(|parent| placed.contains(parent)),
                ..step.clone()
            });
            placed.insert(step.id);
        }
    }
    ordered
}
