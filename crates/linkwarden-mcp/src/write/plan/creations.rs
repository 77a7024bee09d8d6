//! Planning new links.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use mcp_kit::ToolError;

use super::{Destination, Item, Plan, Problem};
use crate::api::{LinkFields, LinkId};
use crate::library::duplicates::UrlKey;
use crate::library::listed::ListedLink;
use crate::write::change::{Change, LinkCreation, StepId};
use crate::write::{Reader, Status, input};

/// A link as a caller describes it, checked.
#[derive(Debug, Clone)]
pub(crate) struct NewLink {
    url: String,
    key: UrlKey,
    name: String,
    description: String,
    destination: Destination,
    tags: Vec<String>,
}

impl NewLink {
    /// Checks each argument.
    pub(crate) fn new(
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
            name: input::text("name", name.unwrap_or_default(), input::LONG)?,
            description: input::text("description", description.unwrap_or_default(), input::LONG)?,
            destination: destination.unwrap_or(Destination::Unfiled),
            tags: input::tags("tags", tags)?,
        })
    }
}

impl Reader<'_> {
    /// Plans to save those of `links` whose URLs are not saved yet, with an item for each.
    pub(crate) async fn plan_saving(
        &self,
        links: Vec<Result<NewLink, Problem>>,
    ) -> Result<Plan, ToolError> {
        let keys: Vec<_> = links
            .iter()
            .flatten()
            .map(|link| link.key.clone())
            .collect();
        let tag_names: Vec<_> = links
            .iter()
            .flatten()
            .flat_map(|link| link.tags.clone())
            .collect();
        let duplicates = self
            .service
            .library
            .saved_duplicates(&self.service.api, &keys, self.call);
        let rest = async { tokio::try_join!(self.plan(), self.tags_named(&tag_names)) };
        // The search for many duplicates takes all of a call's requests by itself.
        let (saved, (mut plan, tags)) = match keys.len() {
            1 => tokio::try_join!(duplicates, rest)?,
            _ => (duplicates.await?, rest.await?),
        };
        plan.know_tags(tags);
        let mut planned = HashMap::new();
        for link in links {
            let item = match link {
                Err(problem) => Item::new(Status::Created).failing(problem),
                Ok(link) => match (saved.get(&link.key), planned.entry(link.key.clone())) {
                    (Some(saved), _) => Item {
                        link: Some(ListedLink::new(saved, &plan.tree)),
                        ..Item::of(saved.id.0, Status::Exists)
                            .noting("This URL is saved already. That link was left as it is.")
                    },
                    (None, Entry::Occupied(first)) => Item::new(Status::Repeated)
                        .noting("An earlier item has this URL, and only that one was used.")
                        .by([*first.get()]),
                    (None, Entry::Vacant(first)) => Item::new(Status::Created)
                        .attempting(plan.create_link(link, None).map(|step| *first.insert(step))),
                },
            };
            plan.report(item);
        }
        Ok(plan)
    }

    /// Plans to save `link` whether its URL is saved or not.
    pub(crate) async fn plan_saving_again(&self, link: NewLink) -> Result<Plan, ToolError> {
        let (mut plan, tags, newest) =
            tokio::try_join!(self.plan(), self.tags_named(&link.tags), self.newest_link())?;
        plan.know_tags(tags);
        let step = plan.create_link(link, newest)?;
        plan.report(Item::new(Status::Created).by([step]));
        Ok(plan)
    }
}

impl Plan {
    fn create_link(
        &mut self,
        link: NewLink,
        newer_than: Option<LinkId>,
    ) -> Result<StepId, Problem> {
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
        let creation = LinkCreation {
            fields,
            owner,
            new_tags: Vec::new(),
            newer_than,
            restores: None,
        };
        Ok(self.push_after(
            Change::CreateLink(creation),
            collection.maker().into_iter().collect(),
        ))
    }
}
