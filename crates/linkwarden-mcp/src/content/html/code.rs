//! Code, exactly as the page shows it.

use htmd::{
    Element,
    element_handler::{HandlerResult, Handlers},
    node::Node,
};

use super::{
    dom::{children, has_substance, is_one_of, next_character, text_of},
    verbatim,
};
use crate::content::text::script;

/// Elements that start a line, where a highlighter gives each line one of its own.
const LINES: [&str; 4] = ["div", "li", "p", "tr"];
const NOT_CODE: [&str; 5] = ["button", "script", "style", "svg", "template"];

/// Converts a `<pre>`.
pub(super) fn block(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let code = code_of(element.node);
    if code.trim().is_empty() {
        return None;
    }
    let fence = "`".repeat(3.max(longest_backticks(&code) + 1));
    let inner = children(element.node).find(|child| is_one_of(child, &["code"]));
    let language = (inner.as_ref().and_then(language)).or_else(|| language(element.node));
    let code = code.strip_suffix('\n').unwrap_or(&code);
    let fenced = format!("{fence}{}\n{code}\n{fence}", language.unwrap_or_default());
    Some(verbatim::block(&fenced).into())
}

/// Converts a `<code>` outside a `<pre>`. Some pages break its lines with `<br>`.
pub(super) fn inline(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let breaks_lines = |node: &Node<'_>| is_one_of(node, &["br", "pre"]) || is_one_of(node, &LINES);
    if element.node.find(breaks_lines).is_some() {
        return block(handlers, element);
    }
    let code = code_of(element.node);
    let lines: Vec<&str> = code
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let words = lines.join(" ");
    let space = |is_there: bool| if is_there { " " } else { "" };
    let before = space(code.starts_with(char::is_whitespace));
    if words.is_empty() {
        return Some(before.into());
    }
    let after = space(code.ends_with(char::is_whitespace));
    let ticks = "`".repeat(longest_backticks(&words) + 1);
    let pad = space(ticks.len() > 1);
    let span = verbatim::inline(&format!("{ticks}{pad}{words}{pad}{ticks}"));
    Some(format!("{before}{span}{after}").into())
}

fn longest_backticks(code: &str) -> usize {
    code.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn language(node: &Node<'_>) -> Option<String> {
    let classes = node.attr("class")?;
    let name = (classes.split_whitespace()).find_map(|class| class.strip_prefix("language-"))?;
    (!name.contains('`')).then(|| name.to_owned())
}

/// The text below `root`, with the line breaks that its elements make.
fn code_of(root: &Node<'_>) -> String {
    enum Step<'a> {
        Enter(Node<'a>),
        EndLine,
    }
    let end_line = |code: &mut String| {
        code.extend((!code.is_empty() && !code.ends_with('\n')).then_some('\n'));
    };
    let mut code = String::new();
    let mut pending = Vec::from_iter(root.first_child().map(Step::Enter));
    while let Some(step) = pending.pop() {
        let Step::Enter(node) = step else {
            end_line(&mut code);
            continue;
        };
        pending.extend(node.next_sibling().map(Step::Enter));
        if let Some(text) = node.text() {
            code.push_str(&text);
            continue;
        }
        match node.tag_name() {
            Some("br") => code.push('\n'),
            Some(tag @ ("sup" | "sub")) => {
                let mark = if tag == "sup" { '^' } else { '_' };
                code.push_str(&script(mark, text_of(&node).trim(), next_character(&node)));
            }
            Some(tag) if NOT_CODE.contains(&tag) => {}
            _ => {
                if is_one_of(&node, &LINES) {
                    end_line(&mut code);
                    code.extend(stands_for_an_empty_line(&node).then_some('\n'));
                    pending.push(Step::EndLine);
                }
                pending.extend(node.first_child().map(Step::Enter));
            }
        }
    }
    code
}

/// Readability turns `<br><br>` into a paragraph, even in code. It does the same to the `<div>` of
/// each line, but then the code also starts with one.
fn stands_for_an_empty_line(node: &Node<'_>) -> bool {
    let first = node
        .parent()
        .and_then(|parent| children(&parent).find(has_substance));
    is_one_of(node, &["p"]) && first.is_some_and(|first| !is_one_of(&first, &LINES))
}
