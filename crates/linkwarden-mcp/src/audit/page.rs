//! One page of a section, in the shape of the arguments of the tool that would mend it.

use mcp_kit::one_line;
use schemars::JsonSchema;
use serde::Serialize;

use super::Finding;
use crate::{
    api::{LinkId, TagSettings},
    library::{
        listed::{ListedCollection, ListedLink},
        tree::Tree,
    },
};

/// As many links as one call of a batch tool takes.
const MAX_LINKS: usize = 200;
/// A page ends once it holds this much JSON.
const PAGE_BYTES: usize = 40_000;
const DETAIL_CHARS: usize = 300;

/// The rows of a section. Only the lists that suit the section are present.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Page {
    /// For merge_duplicate_links.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<Group>,
    /// For organize_tags.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    merges: Vec<Merge>,
    /// Names, for `delete` of organize_tags.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tag_names: Vec<String>,
    /// Those of `tag_names` that carry archive or AI-tagging settings.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags_with_settings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<ListedLink>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    collections: Vec<ListedCollection>,
    /// What each of `groups` or `merges` holds, in the same order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<String>,
    /// Present while there are more.
    pub(crate) next_cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Group {
    link_ids: Vec<LinkId>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Merge {
    from: Vec<String>,
    into: String,
}

impl Page {
    /// The findings after the one whose key is `after`: a page of them, or with `whole` all.
    pub(crate) fn new(findings: &[Finding<'_>], tree: &Tree, after: u32, whole: bool) -> Self {
        let mut page = Self::default();
        let (mut bytes, mut links, mut last) = (0, 0, None);
        for finding in findings.iter().filter(|finding| finding.key() > after) {
            links += match finding {
                Finding::Duplicates(copies) => copies.len(),
                Finding::Link(_) => 1,
                _ => 0,
            };
            if let Some(last) =
                last.filter(|_| !whole && (bytes >= PAGE_BYTES || links > MAX_LINKS))
            {
                page.next_cursor = Some(u32::to_string(&last));
                break;
            }
            bytes += page.add(finding, tree);
            last = Some(finding.key());
        }
        let room = if whole {
            usize::MAX
        } else {
            PAGE_BYTES.saturating_sub(bytes)
        };
        ListedLink::show_whole(&mut page.links, room);
        page
    }

    /// Adds a finding, and says how much JSON that is.
    fn add(&mut self, finding: &Finding<'_>, tree: &Tree) -> usize {
        let detail = || one_line(&finding.summary(tree), DETAIL_CHARS);
        match finding {
            Finding::Duplicates(copies) => {
                // A larger group comes up again once these are merged; its detail has the true count.
                let link_ids = copies.iter().take(MAX_LINKS).map(|link| link.id).collect();
                push(&mut self.groups, Group { link_ids }) + push(&mut self.details, detail())
            }
            Finding::Variants(tags) => {
                let mut names = tags.iter().map(|tag| tag.name.clone());
                let merge = Merge {
                    into: names.next().unwrap_or_default(),
                    from: names.collect(),
                };
                push(&mut self.merges, merge) + push(&mut self.details, detail())
            }
            Finding::Tag(tag) if tag.settings == TagSettings::default() => {
                push(&mut self.tag_names, tag.name.clone())
            }
            Finding::Tag(tag) => {
                push(&mut self.tag_names, tag.name.clone())
                    + push(&mut self.tags_with_settings, tag.name.clone())
            }
            Finding::Link(link) => push(&mut self.links, ListedLink::new(link, tree)),
            Finding::Collections(collections) => (collections.iter())
                .map(|c| ListedCollection::new(c, tree))
                .map(|listed| push(&mut self.collections, listed))
                .sum(),
        }
    }
}

fn push<T: Serialize>(list: &mut Vec<T>, row: T) -> usize {
    let bytes = serde_json::to_vec(&row).map_or(0, |json| json.len());
    list.push(row);
    bytes
}
