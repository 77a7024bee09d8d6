//! Keeping a default page of results short, at the cost of descriptions and never of links.

use mcp_kit::json_chars;

use super::entry::Entry;
use super::listed::ListedLink;
use super::query::{Query, Test};
use super::snapshot::Snapshot;
use crate::api::LinkId;

/// With the rest of a result, this comes to under 6,000 characters.
const PAGE_CHARS: usize = 5_600;

/// Takes descriptions off `page`, from its end, until it is short enough. Gives the links that
/// lost theirs, so that none passes for having no description.
pub fn leave_out_descriptions(
    page: &mut [ListedLink],
    query: &Query,
    library: &Snapshot,
) -> Vec<LinkId> {
    let mut chars = json_chars(&page);
    let mut left_out = Vec::new();
    let spare = page.iter_mut().rev().filter(|listed| {
        let link = library.get(listed.id);
        !listed.description.is_empty() && link.is_some_and(|link| !needs_description(link, query))
    });
    for listed in spare {
        if chars <= PAGE_CHARS {
            break;
        }
        chars -= json_chars(listed);
        listed.description.clear();
        chars += json_chars(listed) + json_chars(&listed.id) + ",".len();
        left_out.push(listed.id);
    }
    left_out.reverse();
    left_out
}

/// Whether nothing else says what the link is, or why it matches.
fn needs_description(link: &Entry, query: &Query) -> bool {
    link.name.is_empty()
        || query.wanted().any(|test| match test {
            Test::Description(_) => true,
            Test::Text(term) => {
                let fields_with_it = link.searched_fields().filter(|f| f.contains(&term.text));
                link.folded.description.contains(&term.text) && fields_with_it.count() == 1
            }
            _ => false,
        })
}
