//! HTML tables as Markdown tables.
//!
//! The library's own handler flattens a table that has no header row, and shifts the cells that
//! follow a spanning one into the wrong column.

use htmd::{
    Element,
    element_handler::{Context, HandlerResult, Handlers},
    node::Node,
};

use super::dom::{self, is_one_of};
use crate::content::text::single_spaced;

/// Spans are cut here, so that a few bytes of HTML cannot ask for a huge grid.
const MAX_COLUMNS: usize = 64;

/// Converts a `<table>`. One that only lays out a page becomes a run of blocks.
pub(super) fn convert(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let table = element.node;
    let content = |node: &Node<'_>| handlers.walk_children_content(node, Context::BLOCK);
    let rows: Vec<Vec<Node<'_>>> = children(table, &["thead", "tbody", "tfoot"])
        .flat_map(|section| children(&section, &["tr"]))
        .map(|row| children(&row, &["th", "td"]).collect())
        .collect();

    let mut blocks: Vec<String> = children(table, &["caption"])
        .map(|node| content(&node))
        .collect();
    if is_layout(table, &rows) {
        blocks.extend(rows.iter().flatten().map(content));
    } else {
        let mut grid = grid(&rows, |cell| {
            single_spaced(&content(cell)).replace('|', "\\|")
        });
        let has_header = rows
            .first()?
            .iter()
            .any(|cell| cell.tag_name() == Some("th"))
            || children(table, &["thead"]).next().is_some();
        if !has_header {
            grid.insert(0, Vec::new());
        }
        blocks.push(render(grid));
    }
    let blocks: Vec<&str> = blocks
        .iter()
        .map(|b| b.trim())
        .filter(|b| !b.is_empty())
        .collect();
    Some(format!("\n\n{}\n\n", blocks.join("\n\n")).into())
}

fn children<'a>(
    parent: &Node<'a>,
    tags: &'static [&'static str],
) -> impl Iterator<Item = Node<'a>> + use<'a> {
    dom::children(parent).filter(|child| is_one_of(child, tags))
}

fn is_layout(table: &Node<'_>, rows: &[Vec<Node<'_>>]) -> bool {
    let needs_lines =
        |node: &Node<'_>| matches!(node.tag_name(), Some("table" | "pre" | "h1" | "h2" | "h3"));
    table
        .attr("role")
        .is_some_and(|role| role == "presentation")
        || rows.len() < 2
        || rows.iter().all(|row| row.len() < 2)
        || rows
            .iter()
            .flatten()
            .any(|cell| cell.find(needs_lines).is_some())
}

/// Puts each cell in its column. The rest of what a cell spans stays empty.
fn grid(rows: &[Vec<Node<'_>>], text: impl Fn(&Node<'_>) -> String) -> Vec<Vec<String>> {
    let span = |cell: &Node<'_>, name| {
        cell.attr(name)
            .and_then(|value| value.trim().parse().ok())
            .unwrap_or(1_usize)
            .max(1)
    };
    // For each column, the first row that no cell above reaches into.
    let mut free_from = [0_usize; MAX_COLUMNS];
    let mut grid = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let mut line = Vec::new();
        for cell in row {
            while free_from.get(line.len()).is_some_and(|&free| free > index) {
                line.push(String::new());
            }
            let column = line.len();
            line.push(text(cell));
            for free in free_from
                .iter_mut()
                .skip(column)
                .take(span(cell, "colspan"))
            {
                *free = index.saturating_add(span(cell, "rowspan"));
            }
        }
        grid.push(line);
    }
    grid
}

fn render(mut grid: Vec<Vec<String>>) -> String {
    let width = grid.iter().map(Vec::len).max().unwrap_or_default();
    if let Some(header) = grid.first_mut() {
        header.resize(width, String::new());
        grid.insert(1, vec!["---".to_owned(); width]);
    }
    let lines: Vec<String> = grid
        .iter()
        .map(|row| format!("| {} |", row.join(" | ")))
        .collect();
    lines.join("\n")
}
