//! Planning the deletion of links.

use mcp_kit::ToolError;

use super::{Item, Plan, Right, found};
use crate::api::LinkId;
use crate::write::{Change, Reader, Status};

/// Highlights take a request for each link. Past this many they are read only if undo needs them.
const MOST_COUNTED: usize = 10;

impl Reader<'_> {
    /// Plans to delete the links, with an item for each.
    pub(crate) async fn plan_deleting(&self, ids: &[LinkId]) -> Result<Plan, ToolError> {
        let counted = if self.can_undo() || ids.len() <= MOST_COUNTED {
            ids
        } else {
            &[]
        };
        let (mut plan, links, mut highlights) =
            tokio::try_join!(self.plan(), self.links(ids), self.highlights(counted))?;
        for id in ids {
            let planned = found(&links, *id).and_then(|link| {
                plan.check_right(link.collection_id, Right::Delete)?;
                Ok(plan.push(Change::DeleteLink {
                    link: link.clone(),
                    highlights: highlights.remove(id),
                }))
            });
            plan.report(Item::of(id.0, Status::Deleted).attempting(planned));
        }
        Ok(plan)
    }
}
