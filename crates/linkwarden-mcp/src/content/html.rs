//! HTML as Markdown, and as the bare text over which Linkwarden's reader counts offsets.

use std::io;

use htmd::{
    Element, HtmlToMarkdown,
    element_handler::{HandlerResult, Handlers},
    node::Node,
    options::{BulletListMarker, HrStyle, NestingDepthLimit, Options},
};
use url::Url;

use super::{single_spaced, table};

/// The converter recurses, so a page nested deeper than this is given as plain text.
const MAX_DEPTH: usize = 120;

/// Elements whose content is not part of what a page says.
const UNSPOKEN: [&str; 14] = [
    "audio", "canvas", "datalist", "head", "iframe", "noembed", "noframes", "noscript", "script",
    "select", "style", "svg", "template", "video",
];

/// Elements that the reader's sanitiser removes together with their content.
const SANITISED_AWAY: [&str; 10] = [
    "annotation-xml",
    "foreignObject",
    "head",
    "iframe",
    "noembed",
    "noframes",
    "noscript",
    "plaintext",
    "script",
    "xmp",
];

/// Converts a page or a fragment. Relative addresses are resolved against `page_url`.
pub fn markdown(html: &str, page_url: Option<&str>) -> io::Result<String> {
    let converter = converter(page_url.and_then(|url| Url::parse(url).ok()));
    let tree = converter.html_to_tree(html)?;
    let markdown = converter
        .convert(&tree)
        .unwrap_or_else(|_too_deep| plain_text(tree.root()));
    Ok(markdown.trim().to_owned())
}

/// The text nodes of a readable article, joined as Linkwarden's reader walks them.
pub fn reader_text(html: &str) -> io::Result<String> {
    // The sanitiser puts back the leading white space that parsing drops.
    let markup = html.trim_start_matches(['\r', '\n', '\t', ' ']);
    let mut text = html
        .strip_suffix(markup)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    let tree = HtmlToMarkdown::new().html_to_tree(markup)?;
    for_each_text(tree.root(), &SANITISED_AWAY, |node, content| {
        // The reader parses the article twice, and each parse drops a line break after `<pre>`.
        let opens_pre = node.prev_sibling().is_none()
            && node
                .parent()
                .is_some_and(|parent| matches!(parent.tag_name(), Some("pre" | "textarea")));
        text.push_str(
            content
                .strip_prefix('\n')
                .filter(|_| opens_pre)
                .unwrap_or(content),
        );
    });
    Ok(text)
}

fn plain_text(root: Node<'_>) -> String {
    let mut lines = Vec::new();
    for_each_text(root, &UNSPOKEN, |_, content| {
        lines.extend(Some(single_spaced(content)).filter(|line| !line.is_empty()));
    });
    lines.join("\n")
}

/// Visits the text nodes in order, without recursion.
fn for_each_text(root: Node<'_>, skipped: &[&str], mut visit: impl FnMut(&Node<'_>, &str)) {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        pending.extend(node.next_sibling());
        if let Some(content) = node.text() {
            visit(&node, &content);
        } else if !node.tag_name().is_some_and(|tag| skipped.contains(&tag)) {
            pending.extend(node.first_child());
        }
    }
}

fn converter(base: Option<Url>) -> HtmlToMarkdown {
    let image_base = base.clone();
    HtmlToMarkdown::builder()
        .options(Options {
            bullet_list_marker: BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            hr_style: HrStyle::Dashes,
            bare_pre_as_code_block: true,
            nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
            ..Options::default()
        })
        .skip_tags(UNSPOKEN.to_vec())
        // A formula's source, beside its rendering.
        .skip_tags(vec!["annotation", "annotation-xml"])
        .add_handler(
            vec!["a"],
            move |handlers: &dyn Handlers, element: &Element| {
                Some(link(handlers, element, base.as_ref()))
            },
        )
        .add_handler(vec!["img"], move |_: &dyn Handlers, element: &Element| {
            image(element, image_base.as_ref())
        })
        .add_handler(vec!["table"], table::convert)
        .add_handler(vec!["del", "s", "strike"], struck_out)
        .build()
}

/// A link within the page, or to inline data or a script, leaves only its words.
fn link(handlers: &dyn Handlers, element: &Element, base: Option<&Url>) -> HandlerResult {
    let content = handlers.walk_children(element.node, element.context);
    let address = element
        .node
        .attr("href")
        .and_then(|href| address(&href, base));
    let Some(address) = address.filter(|_| !element.context.literal) else {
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

/// An image says something only through its description. Inline data is dropped.
fn image(element: &Element, base: Option<&Url>) -> Option<HandlerResult> {
    let description = single_spaced(&element.node.attr("alt")?.replace(['[', ']', '\\'], " "));
    let address = element.node.attr("src").and_then(|src| address(&src, base));
    (!description.is_empty())
        .then(|| format!("![{description}]({})", address.unwrap_or_default()).into())
}

/// Without its marks, retracted text would read as if it held.
fn struck_out(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    Some(match content.trim() {
        words if words.is_empty() || element.context.literal => content.into(),
        words => content.replacen(words, &format!("~~{words}~~"), 1).into(),
    })
}

fn address(reference: &str, base: Option<&Url>) -> Option<String> {
    const LONGEST: usize = 2_048;
    if reference.len() > LONGEST || reference.is_empty() || reference.starts_with('#') {
        return None;
    }
    let url = Url::options().base_url(base).parse(reference).ok()?;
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
