//! HTML as Markdown, and as the bare text over which Linkwarden's reader counts offsets.

mod code;
mod dom;
mod inline;
mod list;
mod math;
mod table;
#[cfg(test)]
mod tests;
mod verbatim;

use std::io;

use htmd::{
    Element, HtmlToMarkdown,
    element_handler::Handlers,
    node::Node,
    options::{BulletListMarker, HrStyle, NestingDepthLimit, Options},
};

use self::dom::for_each_text;
pub use self::inline::Addresses;
use super::text::single_spaced;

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

/// Converts a page or a fragment.
pub fn markdown(html: &str, addresses: &Addresses) -> io::Result<String> {
    let converter = converter(addresses);
    let tree = converter.html_to_tree(html)?;
    let markdown = converter.convert(&tree).map_or_else(
        |_too_deep| plain_text(&tree.root()),
        |markdown| verbatim::restore(&markdown),
    );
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
    for_each_text(&tree.root(), &SANITISED_AWAY, |node, content| {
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

fn plain_text(root: &Node<'_>) -> String {
    let mut lines = Vec::new();
    for_each_text(root, &UNSPOKEN, |_, content| {
        lines.extend(Some(single_spaced(content)).filter(|line| !line.is_empty()));
    });
    lines.join("\n")
}

fn converter(addresses: &Addresses) -> HtmlToMarkdown {
    let (of_links, of_images) = (addresses.clone(), addresses.clone());
    HtmlToMarkdown::builder()
        .options(Options {
            bullet_list_marker: BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            hr_style: HrStyle::Dashes,
            nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
            ..Options::default()
        })
        .skip_tags(UNSPOKEN.to_vec())
        .add_handler(
            vec!["a"],
            move |handlers: &dyn Handlers, element: &Element| {
                Some(inline::link(handlers, element, &of_links))
            },
        )
        .add_handler(vec!["img"], move |_: &dyn Handlers, element: &Element| {
            inline::image(element, &of_images)
        })
        .add_handler(vec!["del", "s", "strike"], inline::struck_out)
        .add_handler(vec!["sub", "sup"], inline::raised_or_lowered)
        .add_handler(vec!["span", "nobr", "mjx-math"], inline::styled)
        .add_handler(vec!["pre"], code::block)
        .add_handler(vec!["code"], code::inline)
        .add_handler(vec!["math"], math::convert)
        .add_handler(vec!["script"], math::script)
        .add_handler(vec!["ol"], list::numbered)
        .add_handler(vec!["table"], table::convert)
        .build()
}
