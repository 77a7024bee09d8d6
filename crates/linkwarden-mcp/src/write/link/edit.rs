//! Planning edits of links.

use std::collections::BTreeSet;
use std::sync::Arc;

use mcp_kit::{ToolError, shorten};

use crate::api::{ApiError, CollectionId, Feed, Link, LinkFields, LinkFilter, LinkId, trimmed};
use crate::history::change::{Change, LinkState, Pair};
use crate::library::fold::caseless;
use crate::library::language::sentences;
use crate::sync::still_matches;
use crate::write::collection::place::Destination;
use crate::write::files;
use crate::write::input::{LONG, SHORT, hashtag};
use crate::write::plan::{Item, Plan, Right, Role, StepId};
use crate::write::session::Session;
use crate::write::stake::{Kind, Stake};
use crate::write::status::{Problem, Status};

/// What a caller wants changed on a link, checked. What is `None` or empty stays as it is.
#[derive(Debug, Clone, Default)]
pub(crate) struct LinkEdit {
    pub name: Option<String>,
    pub url: Option<String>,
    pub description: Option<String>,
    pub destination: Option<Destination>,
    /// Replaces the tags.
    pub tags: Option<Vec<String>>,
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
}

/// The links that an edit is for.
#[derive(Debug)]
pub(crate) enum Target {
    Link(LinkId),
    /// All that match exactly.
    Query(String),
}

/// One entry of a batch, or what is wrong with it and the link that it names.
pub(crate) type BatchEdit = Result<(Target, LinkEdit), (Option<LinkId>, Problem)>;

impl LinkEdit {
    /// The tags that would go on the link, which must be looked up first.
    pub fn tag_names(&self) -> Vec<String> {
        self.tags
            .iter()
            .flatten()
            .chain(&self.add_tags)
            .cloned()
            .collect()
    }

    /// Refuses an edit that names nothing to change.
    pub fn nonempty(self) -> Result<Self, Problem> {
        let texts = [&self.name, &self.url, &self.description];
        let lists =
            self.tags.is_some() || !self.add_tags.is_empty() || !self.remove_tags.is_empty();
        if lists || self.destination.is_some() || texts.iter().any(|text| text.is_some()) {
            return Ok(self);
        }
        Err(Problem::no_change())
    }
}

impl Plan {
    /// Plans a caller's edit.
    pub fn edit_link(&mut self, id: LinkId, edit: &LinkEdit) -> Result<StepId, Problem> {
        let home = self.link(id)?.collection_id;
        let owner = self.check_right(home, Right::Update)?;
        let mut fields = self.planned_fields(id)?;
        if let Some(tags) = &edit.tags {
            fields.tags = self.spell_tags(owner, tags);
        }
        for name in &edit.remove_tags {
            remove_tag(&mut fields.tags, name)?;
        }
        fields.tags.extend(self.spell_tags(owner, &edit.add_tags));
        fields.name = edit.name.clone().unwrap_or(fields.name);
        fields.url = edit.url.clone().or(fields.url);
        fields.description = edit.description.clone().unwrap_or(fields.description);
        // Before a collection is planned for it.
        self.check_edit(id, &fields)?;
        if let Some(destination) = &edit.destination {
            fields.collection = match self.existing(destination)? {
                Some(same) if same == home => home,
                _ => {
                    self.check_may_move(id)
                        .and_then(|()| self.place(destination))?
                        .0
                }
            };
        }
        self.set_fields(id, fields)
    }

    /// The fields that a link will have after the changes planned so far.
    pub fn planned_fields(&self, id: LinkId) -> Result<LinkFields, Problem> {
        let step = self
            .link_steps
            .get(&id)
            .and_then(|step| self.steps.get(*step));
        match step.map(|step| &step.change) {
            Some(Change::Link(Pair {
                after: Some(after), ..
            })) => Ok(after.fields.clone()),
            _ => self.link(id).map(LinkFields::of),
        }
    }

    /// Plans that a link gets exactly these fields.
    pub fn set_fields(&mut self, id: LinkId, fields: LinkFields) -> Result<StepId, Problem> {
        self.check_edit(id, &fields)?;
        let link = self.link(id)?;
        let implied = Vec::from_iter(files::removal(link).filter(|_| fields.url != link.url));
        let before = LinkState::of(link);
        let change = Change::Link(Pair::edited(id, before.clone(), before.with(fields)));
        let Some(&earlier) = self.link_steps.get(&id) else {
            return Ok(self.push_as(Role::Asked, change, implied));
        };
        let maker = self.maker_of(&change);
        if let Some(step) = self.steps.get_mut(earlier) {
            (step.change, step.implied) = (change, implied);
            step.needs.extend(maker);
        }
        Ok(earlier)
    }

    /// Whether the account may give a link these fields, and Linkwarden would take them.
    pub(in crate::write) fn check_edit(
        &self,
        id: LinkId,
        after: &LinkFields,
    ) -> Result<(), Problem> {
        let link = self.link(id)?;
        let before = LinkFields::of(link);
        if *after == before {
            return Ok(());
        }
        // Any member may pin.
        if *after
            != (LinkFields {
                pinned: after.pinned,
                ..before.clone()
            })
        {
            self.check_right(before.collection, Right::Update)?;
        }
        if after.collection != before.collection {
            self.check_may_move(id)?;
        }
        check_storable(link, after)
    }

    pub(in crate::write) fn check_may_move(&self, id: LinkId) -> Result<(), Problem> {
        let home = self.link(id)?.collection_id;
        if self.owner_of(home) == Some(self.me) {
            return Ok(());
        }
        Err(Problem::refused(format!(
            "Only the owner of collection {home} can move link {id} out of it."
        )))
    }
}

/// The argument of `update_link` whose stored value Linkwarden would not take back, if any. Its
/// importers and the titles of pages know no limits.
pub(in crate::write) fn overlong(fields: &LinkFields) -> Option<&'static str> {
    let is_over = |text: &str, limit| trimmed(text).encode_utf16().nth(limit).is_some();
    let checks = [
        ("name", is_over(&fields.name, LONG)),
        ("description", is_over(&fields.description, LONG)),
        (
            "url",
            is_over(fields.url.as_deref().unwrap_or_default(), LONG),
        ),
        ("tags", fields.tags.iter().any(|tag| is_over(tag, SHORT))),
    ];
    checks
        .into_iter()
        .find_map(|(argument, is_over)| is_over.then_some(argument))
}

/// An update sends every field, so one that Linkwarden would refuse or alter stops all.
pub(super) fn check_storable(link: &Link, after: &LinkFields) -> Result<(), Problem> {
    if let Some(argument) = overlong(after) {
        return Err(Problem::refused(format!(
            "The `{argument}` of link {} is longer than Linkwarden takes in any edit or pin. First \
             give it a shorter `{argument}` with update_link.",
            link.id
        )));
    }
    let is_padded = link.url.as_deref().is_some_and(|url| url != trimmed(url));
    if is_padded && after.url == link.url && link.has_files() {
        return Err(Problem::refused(format!(
            "The URL of link {} has spaces around it. Linkwarden would trim them on any edit, take \
             that for a new URL and delete the archives. To accept that, set `url` with update_link.",
            link.id
        )));
    }
    Ok(())
}

impl Session<'_> {
    /// An empty plan that knows all that these edits go by, of links that probably are in `list`.
    pub async fn plan_for_edits(
        &self,
        list: &LinkFilter,
        ids: &[LinkId],
        edits: &[&LinkEdit],
    ) -> Result<(Plan, Vec<Feed>), ApiError> {
        let tag_names: Vec<_> = edits.iter().flat_map(|edit| edit.tag_names()).collect();
        let moves = edits.iter().any(|edit| edit.destination.is_some());
        let feeds = async {
            if moves {
                self.api.feeds().await
            } else {
                Ok(Vec::new())
            }
        };
        // The requests for a batch and for a new URL go by the version, which is remembered from here.
        let needs_version = ids.len() > 1 || edits.iter().any(|edit| edit.url.is_some());
        let version = async {
            if needs_version {
                self.api.version().await
            } else {
                Ok(None)
            }
        };
        let (mut plan, tags, feeds, _) = tokio::try_join!(
            self.plan_among(list, ids),
            self.tags_named(&tag_names),
            feeds,
            version
        )?;
        plan.know_tags(tags);
        Ok((plan, feeds))
    }

    /// Plans a batch of edits under one approval, with an item for each link.
    pub async fn plan_editing(&self, batch: &[BatchEdit]) -> Result<Plan, ToolError> {
        let (mut chosen, mut stored, mut as_of) = (Vec::new(), Vec::new(), None);
        for (target, _) in batch.iter().flatten() {
            chosen.push(match target {
                Target::Link(id) => vec![*id],
                Target::Query(query) => {
                    let found = self.service.library.matching(query, self.call).await?;
                    as_of = as_of.or(found.coverage.as_of);
                    let ids = found.links.iter().map(|link| link.id);
                    let ids = ids.filter(|id| self.may_choose(*id)).collect();
                    stored.extend(found.links);
                    ids
                }
            });
        }
        let edits: Vec<_> = batch.iter().flatten().map(|(_, edit)| edit).collect();
        let places = stored
            .iter()
            .map(|link| (link.collection_id, link.tags.iter().map(|tag| tag.id)));
        let list = LinkFilter::holding(places);
        let (mut plan, feeds) = self.plan_for_edits(&list, &chosen.concat(), &edits).await?;
        plan.remark =
            as_of.map(|time| format!("Links that came to match after {time} are left out."));
        plan.note.clone_from(&plan.remark);
        let (tree, mut chosen) = (Arc::new(plan.tree.clone()), chosen.into_iter());
        for entry in batch {
            let (target, edit) = match entry {
                Ok(entry) => entry,
                Err((id, problem)) => {
                    let item = Item {
                        id: id.map(|id| id.0),
                        ..Item::new(Status::Updated)
                    };
                    plan.items.push(item.failing(problem.clone()));
                    continue;
                }
            };
            let mut ids = chosen.next().unwrap_or_default();
            if let Target::Query(query) = target {
                ids.retain(|id| {
                    plan.link(*id)
                        .is_ok_and(|link| still_matches(query, link, &tree))
                });
                if ids.is_empty() {
                    let note = format!(
                        "No link matches {:?} exactly, or none is left to change.",
                        shorten(query, 80)
                    );
                    plan.note = sentences(plan.note.take().into_iter().chain([note]));
                }
            }
            for id in ids {
                let item = Item {
                    is_counted_only: matches!(target, Target::Query(_)),
                    ..Item::of(id.0, Status::Updated)
                };
                let item = item.attempting(plan.edit_link(id, edit));
                plan.items.push(item);
            }
        }
        plan.must_ask = true;
        self.warn_of_stranded_files(&mut plan, &feeds).await?;
        Ok(plan)
    }

    /// Adds a warning for each move that may put a link's files out of reach. Linkwarden makes no
    /// folder for a collection that a feed created until something is archived there, and a move
    /// leaves the files behind without one.
    pub async fn warn_of_stranded_files(
        &self,
        plan: &mut Plan,
        feeds: &[Feed],
    ) -> Result<(), ApiError> {
        let fed: BTreeSet<CollectionId> = feeds.iter().map(|feed| feed.collection_id).collect();
        for collection in fed {
            let arrives = |link: &&Link| {
                link.has_files()
                    && link.collection_id != collection
                    && plan
                        .planned_fields(link.id)
                        .is_ok_and(|after| after.collection == collection)
            };
            let stakes: Vec<_> = (plan.links.values().filter(arrives))
                .map(|link| Stake::on_link(Kind::StrandFiles, link))
                .collect();
            let oldest = LinkFilter {
                oldest_first: true,
                ..LinkFilter::in_collection(collection)
            };
            if !stakes.is_empty()
                && !self
                    .api
                    .links(oldest)
                    .next()
                    .await?
                    .iter()
                    .any(Link::has_files)
            {
                plan.extra_stakes.extend(stakes);
            }
        }
        Ok(())
    }
}

/// Takes off the tag with that spelling, or else the one that differs only in letter case or
/// by a hashtag's `#`.
fn remove_tag(tags: &mut BTreeSet<String>, name: &str) -> Result<(), Problem> {
    if tags.remove(name) {
        return Ok(());
    }
    let namesakes: Vec<_> = tags
        .iter()
        .filter(|tag| caseless(tag) == caseless(name))
        .cloned()
        .collect();
    if namesakes.len() > 1 {
        return Err(Problem::invalid(format!(
            "{name:?} in `remove_tags` fits {namesakes:?}. Give the exact spelling."
        )));
    }
    match (namesakes.first(), hashtag(name)) {
        (Some(tag), _) => tags.retain(|other| other != tag),
        (None, Some(word)) => remove_tag(tags, word)?,
        (None, None) => {}
    }
    Ok(())
}
