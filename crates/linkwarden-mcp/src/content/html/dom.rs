//! Ways to walk a parsed page.

use std::iter::successors;

use htmd::node::Node;

pub(super) fn children<'a>(parent: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    successors(parent.first_child(), Node::next_sibling)
}

pub(super) fn is_one_of(node: &Node<'_>, tags: &[&str]) -> bool {
    node.tag_name().is_some_and(|tag| tags.contains(&tag))
}

/// Whether a node is an element, or text other than white space.
pub(super) fn has_substance(node: &Node<'_>) -> bool {
    node.tag_name().is_some() || node.text().is_some_and(|text| !text.trim().is_empty())
}

/// Visits the text nodes below `root` in order, without recursion.
pub(super) fn for_each_text(
    root: &Node<'_>,
    skipped: &[&str],
    mut visit: impl FnMut(&Node<'_>, &str),
) {
    let mut pending = Vec::from_iter(root.first_child());
    while let Some(node) = pending.pop() {
        pending.extend(node.next_sibling());
        if let Some(content) = node.text() {
            visit(&node, &content);
        } else if !is_one_of(&node, skipped) {
            pending.extend(node.first_child());
        }
    }
}

/// All the text of a node.
pub(super) fn text_of(node: &Node<'_>) -> String {
    let mut text = node.text().map(|own| own.to_string()).unwrap_or_default();
    for_each_text(node, &[], |_, content| text.push_str(content));
    text
}

/// The character that directly follows a node in its paragraph, unless that is raised or lowered.
pub(super) fn next_character(node: &Node<'_>) -> Option<char> {
    const INLINE: [&str; 9] = [
        "a", "b", "em", "font", "i", "small", "span", "strong", "var",
    ];
    let parents = successors(node.parent(), Node::parent);
    let mut inline_parents = parents.take_while(|parent| is_one_of(parent, &INLINE));
    let next = (node.next_sibling()).or_else(|| inline_parents.find_map(|up| up.next_sibling()))?;
    let inwards = |node: &Node<'_>| is_one_of(node, &INLINE);
    let first = successors(Some(next), |node| {
        node.first_child().filter(|_| inwards(node))
    })
    .last()?;
    first.text()?.chars().next()
}
