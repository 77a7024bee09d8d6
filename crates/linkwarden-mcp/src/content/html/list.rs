//! Lists that number their items in their own way. The library's handler always counts up by one.

use htmd::{
    Element,
    element_handler::{Context, HandlerResult, Handlers},
    node::Node,
};

use super::dom::{children, has_substance, is_one_of};

/// Converts an `<ol>`.
pub(super) fn numbered(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let number = |node: &Node<'_>, name| node.attr(name)?.trim().parse::<i64>().ok();
    let items = || children(element.node).filter(|child| is_one_of(child, &["li"]));
    let is_reversed = element.node.attr("reversed").is_some();
    if !is_reversed && items().all(|item| number(&item, "value").is_none()) {
        return handlers.fallback(element);
    }
    let (first, step) = if is_reversed {
        (i64::try_from(items().count()).ok()?, -1)
    } else {
        (1, 1)
    };
    let (mut list, mut next) = (
        String::new(),
        number(element.node, "start").unwrap_or(first),
    );
    for child in children(element.node).filter(has_substance) {
        let content = if is_one_of(&child, &["li"]) {
            let own = number(&child, "value").unwrap_or(next);
            next = own.saturating_add(step);
            format!(
                "{own}. {}",
                handlers
                    .walk_children_content(&child, Context::BLOCK)
                    .trim()
            )
        } else {
            handlers
                .handle(&child, Context::BLOCK)
                .map(|other| other.content)
                .unwrap_or_default()
        };
        list.extend(["\n", &content.trim().replace('\n', "\n   ")]);
    }
    Some(format!("\n{list}\n\n").into())
}
