//! Taking back changes to links and their highlights.

use super::{EDITED, Undo, as_it_was, conflict};
use crate::api::{HighlightFields, LinkFields, LinkId};
use crate::write::change::{Change, LinkCreation, Ref, StepId};
use crate::write::{Destination, Item, Problem, Right, holds_upload};

impl Undo<'_> {
    pub(super) fn remove_link(
        &mut self,
        id: LinkId,
        fields: &LinkFields,
        item: Item,
    ) -> Result<Item, Problem> {
        let Some(link) = self.links.get(&id) else {
            return as_it_was(item);
        };
        let is_marked = self
            .highlights
            .get(&id)
            .is_some_and(|highlights| !highlights.is_empty());
        if LinkFields::of(link).as_stored() != fields.as_stored() || is_marked || holds_upload(link)
        {
            return Err(conflict(EDITED));
        }
        self.plan.check_right(link.collection_id, Right::Delete)?;
        Ok(item.by([self.plan.push(Change::DeleteLink {
            link: link.clone(),
            highlights: Some(Vec::new()),
        })]))
    }

    pub(super) fn revert_link(
        &mut self,
        id: LinkId,
        before: &LinkFields,
        after: &LinkFields,
        item: Item,
    ) -> Result<Item, Problem> {
        let link = self
            .links
            .get(&id)
            .ok_or_else(|| conflict("It has been deleted since"))?;
        // The change may have stopped short of the pin, or not have landed at all.
        let now = LinkFields::of(link).as_stored();
        if ![
            after.clone(),
            LinkFields {
                pinned: before.pinned,
                ..after.clone()
            },
            before.as_stored(),
        ]
        .contains(&now)
        {
            return Err(conflict(EDITED));
        }
        self.plan
            .collection(before.collection)
            .map_err(|_| conflict("The collection that it was in is gone"))?;
        Ok(item.by([self.plan.set_fields(
            link,
            before.clone().in_collection(Ref::Known(before.collection)),
        )?]))
    }

    pub(super) fn restore_link(
        &mut self,
        id: LinkId,
        fields: &LinkFields,
        highlights: &[HighlightFields],
        item: Item,
    ) -> Result<Item, Problem> {
        let (item, step, link) = match self.links.get(&id) {
            // It never went, or an earlier try brought it back without finishing.
            Some(link) => {
                let mut now = self.plan.planned_fields(link);
                now.pinned |= fields.pinned;
                if now.icon.iter().all(Option::is_none) {
                    now.icon = fields.icon.clone();
                }
                (item, self.plan.set_fields(link, now)?, Ref::Known(id))
            }
            None => {
                let (item, step) = self.recreate_link(id, fields, item)?;
                (item, step, Ref::MadeBy(step))
            }
        };
        let present: Vec<_> = self
            .highlights
            .get(&id)
            .into_iter()
            .flatten()
            .map(|now| HighlightFields::of(now).range)
            .collect();
        let missing = highlights
            .iter()
            .filter(|highlight| !present.contains(&highlight.range));
        let marks = missing.map(|fields| {
            self.plan.push_after(
                Change::PutHighlight {
                    link,
                    before: None,
                    fields: fields.clone(),
                },
                vec![step],
            )
        });
        Ok(item.by([step].into_iter().chain(marks)))
    }

    fn recreate_link(
        &mut self,
        id: LinkId,
        fields: &LinkFields,
        item: Item,
    ) -> Result<(Item, StepId), Problem> {
        let item = item.noting("It has a new id and date, and not its old archives or uploads.");
        let (item, (place, owner)) = match self.plan.place(&Destination::Id(fields.collection)) {
            Ok(place) => (item, place),
            Err(_) => (
                item.noting("Its collection is gone or closed, so it is in Unorganized."),
                self.plan.place(&Destination::Unfiled)?,
            ),
        };
        let creation = LinkCreation {
            fields: fields.clone().in_collection(place),
            owner,
            new_tags: Vec::new(),
            newer_than: self.newest,
            restores: Some(id),
        };
        let needs = place
            .maker()
            .into_iter()
            .chain(self.last_copies.get(&fields.url).copied())
            .collect();
        let step = self.plan.push_after(Change::CreateLink(creation), needs);
        self.last_copies.insert(fields.url.clone(), step);
        self.restorations.push(step);
        Ok((item, step))
    }

    pub(super) fn revert_highlight(
        &mut self,
        link: LinkId,
        before: Option<&HighlightFields>,
        after: Option<&HighlightFields>,
        item: Item,
    ) -> Result<Item, Problem> {
        let highlights = self
            .highlights
            .get(&link)
            .ok_or_else(|| conflict("Its link has been deleted since"))?;
        let range = before.or(after).map(|fields| fields.range);
        let present = highlights
            .iter()
            .find(|highlight| Some(HighlightFields::of(highlight).range) == range);
        let now = present.map(HighlightFields::of);
        let marks = |fields: Option<&HighlightFields>| {
            fields.map(|fields| (fields.color.clone(), fields.comment.clone()))
        };
        let change = match (before, present) {
            _ if marks(now.as_ref()) == marks(before) => return as_it_was(item),
            (Some(before), _) if marks(now.as_ref()) == marks(after) => Change::PutHighlight {
                link: Ref::Known(link),
                before: now,
                fields: before.clone(),
            },
            (None, Some(highlight)) if marks(now.as_ref()) == marks(after) => {
                Change::DeleteHighlight {
                    link,
                    highlight: highlight.clone(),
                }
            }
            _ => return Err(conflict(EDITED)),
        };
        Ok(item.by([self.plan.push(change)]))
    }
}
