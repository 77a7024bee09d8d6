//! Links, images, and text that is raised, lowered or struck out.

use htmd::{
    Element,
    element_handler::{HandlerResult, Handlers},
    node::Node,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    dom::{is_one_of, next_character, text_of},
    math, verbatim,
};
use crate::content::text::{ends_an_ordinal, script, single_spaced};

/// Whether links and images keep their addresses.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Addresses {
    /// Only their words are given.
    LeftOut,
    /// Relative addresses are resolved against this one, the page's own.
    Kept(Option<String>),
}

/// The address in an attribute, unless it leads within the page, to inline data or to a script.
fn address(node: &Node<'_>, attribute: &str, addresses: &Addresses) -> Option<String> {
    const LONGEST: usize = 2_048;
    let Addresses::Kept(page_url) = addresses else {
        return None;
    };
    let reference = node.attr(attribute)?;
    if reference.len() > LONGEST || reference.is_empty() || reference.starts_with('#') {
        return None;
    }
    let base = page_url.as_deref().and_then(|url| Url::parse(url).ok());
    let url = Url::options()
        .base_url(base.as_ref())
        .parse(&reference)
        .ok()?;
    let same_page = base.is_some_and(|base| base.join("").ok() == url.join("").ok());
    let useful = matches!(url.scheme(), "http" | "https" | "mailto" | "ftp")
        && !(same_page && url.fragment().is_some());
    useful.then(|| {
        url.as_str()
            .replace('(', "%28")
            .replace(')', "%29")
            .replace(' ', "%20")
    })
}

pub(super) fn link(
    handlers: &dyn Handlers,
    element: &Element,
    addresses: &Addresses,
) -> HandlerResult {
    if let Some(mark) = unraised_footnote_mark(element.node) {
        return mark.into();
    }
    let content = handlers.walk_children(element.node, element.context);
    let Some(address) = address(element.node, "href", addresses) else {
        return content;
    };
    let content = content.content;
    match content.trim() {
        "" => content.into(),
        // A link cannot span blocks, as one around a teaser does.
        label if label.contains('\n') => format!("\n\n{label}\n\n[…]({address})\n\n").into(),
        label if label == address => content.into(),
        label => content
            .replacen(label, &format!("[{label}]({address})"), 1)
            .into(),
    }
}

/// An image says something only through its description.
pub(super) fn image(element: &Element, addresses: &Addresses) -> Option<HandlerResult> {
    if math::is_rendering(element.node) {
        return None;
    }
    if let Some(formula) = math::from_image(element.node) {
        return Some(formula);
    }
    let description = single_spaced(&element.node.attr("alt")?.replace(['[', ']'], " "));
    let address = address(element.node, "src", addresses).map(|address| format!("({address})"));
    let image = format!("![{description}]{}", address.unwrap_or_default());
    (!description.is_empty()).then(|| verbatim::inline(&image).into())
}

/// Without its marks, retracted text would read as if it held.
pub(super) fn struck_out(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    Some(wrapped(handlers, element, |words| format!("~~{words}~~")))
}

/// Converts a `<sup>` or a `<sub>`.
pub(super) fn raised_or_lowered(
    handlers: &dyn Handlers,
    element: &Element,
) -> Option<HandlerResult> {
    Some(marked(
        handlers,
        element,
        if element.tag == "sub" { '_' } else { '^' },
    ))
}

/// Converts an element that is there only for its style.
pub(super) fn styled(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    if math::is_rendering(element.node) {
        return None;
    }
    let style = element
        .node
        .attr("style")
        .map(|style| style.replace(' ', ""));
    match style.unwrap_or_default() {
        style if style.contains("vertical-align:super") => Some(marked(handlers, element, '^')),
        style if style.contains("vertical-align:sub") => Some(marked(handlers, element, '_')),
        style if style.contains("line-through") => struck_out(handlers, element),
        _ => Some(handlers.walk_children(element.node, element.context)),
    }
}

fn marked(handlers: &dyn Handlers, element: &Element, mark: char) -> HandlerResult {
    let node = element.node;
    let text = single_spaced(&text_of(node));
    if mark == '^' && is_footnote_mark(node, &text) {
        return format!("[^{}]", text.trim_matches(['[', ']', ' '])).into();
    }
    let before = node.prev_sibling().map(|before| text_of(&before));
    if ends_an_ordinal(&before.unwrap_or_default(), &text) {
        return handlers.walk_children(node, element.context);
    }
    wrapped(handlers, element, |words| {
        // A trade mark or an asterisk cannot be taken for a part of the word before it.
        if !words.contains(|c: char| c.is_alphanumeric() || matches!(c, '+' | '-' | '−')) {
            return words.to_owned();
        }
        script(mark, words, next_character(node))
    })
}

/// A footnote's mark is in brackets, or is a short link to a place in a page.
fn is_footnote_mark(node: &Node<'_>, text: &str) -> bool {
    let leads_to_a_place = |node: &Node<'_>| {
        is_one_of(node, &["a"]) && node.attr("href").is_some_and(|href| href.contains('#'))
    };
    let is_link = || {
        node.find(leads_to_a_place).is_some()
            || node.parent().is_some_and(|up| leads_to_a_place(&up))
    };
    let inner = text
        .strip_prefix('[')
        .and_then(|text| text.strip_suffix(']'));
    !inner.unwrap_or(text).contains(['[', ']', '\\'])
        && (inner.is_some() || ((1..=8).contains(&text.len()) && is_link()))
}

/// Some pages raise a footnote's number by their styles alone, which a readable article lacks.
fn unraised_footnote_mark(link: &Node<'_>) -> Option<String> {
    link.attr("href").filter(|href| href.contains('#'))?;
    let number = text_of(link);
    let is_number = (1..=3).contains(&number.len()) && number.parse::<u16>().is_ok();
    let before = text_of(&link.prev_sibling().filter(|_| is_number)?);
    let is_attached = before.ends_with(|c: char| c.is_alphanumeric() || ".,;)”".contains(c));
    is_attached.then(|| format!("[^{number}]"))
}

/// The element's content with its words replaced, and the white space around them kept.
fn wrapped(
    handlers: &dyn Handlers,
    element: &Element,
    wrap: impl Fn(&str) -> String,
) -> HandlerResult {
    let content = handlers.walk_children_content(element.node, element.context);
    match content.trim() {
        "" => content.into(),
        words => content.replacen(words, &wrap(words), 1).into(),
    }
}
