//! What a browser shows of a page, worked out without the server's converter.

use std::iter::successors;

use anyhow::Result;
use htmd::{HtmlToMarkdown, node::Node};

use super::words::Share;

const UNSEEN: &str =
    "audio canvas datalist head iframe noscript script select style svg template video";
const BLOCKS: &str = "address article aside blockquote br caption center dd details div dl dt \
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre \
    section summary table td th tr ul";

#[derive(Default)]
pub(super) struct Page {
    /// Its text as a person would copy it, parted at formulas.
    pub(super) stretches: Vec<String>,
    /// The same, with spaces around raised and lowered text.
    pub(super) with_numbers_apart: String,
    /// The text of each `<pre>`, and whether blocks inside it leave its empty lines open.
    code: Vec<(String, bool)>,
    stretch: String,
}

fn is_one_of(node: &Node<'_>, tags: &str) -> bool {
    tags.split(' ').any(|tag| node.tag_name() == Some(tag))
}

impl Page {
    pub(super) fn parse(html: &str) -> Result<Self> {
        let mut page = Self::default();
        page.visit(&HtmlToMarkdown::new().html_to_tree(html)?.root());
        page.stretches.push(std::mem::take(&mut page.stretch));
        Ok(page)
    }

    /// How many of the page's code blocks `text` holds exactly.
    pub(super) fn code_in(&self, text: &str) -> Share {
        let dense = |text: &str| {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            lines.collect::<Vec<_>>().join("\n")
        };
        let dense_text = dense(text);
        let is_there = |(code, has_blocks): &&(String, bool)| match has_blocks {
            true => dense_text.contains(&dense(code)),
            false => text.contains(&format!("\n{code}\n")),
        };
        Share {
            found: self.code.iter().filter(is_there).count(),
            of: self.code.len(),
        }
    }

    fn visit(&mut self, node: &Node<'_>) {
        if let Some(text) = node.text() {
            return self.push(&text);
        }
        if is_one_of(node, "math img") {
            return self.stretches.push(std::mem::take(&mut self.stretch));
        }
        if is_one_of(node, UNSEEN) {
            return;
        }
        let (is_block, is_script) = (is_one_of(node, BLOCKS), is_one_of(node, "sub sup"));
        let edge = |page: &mut Self| {
            page.push(if is_block { "\n" } else { "" });
            page.with_numbers_apart.extend(is_script.then_some(' '));
        };
        edge(self);
        if is_one_of(node, "br") {
            return;
        }
        let start = self.stretch.len();
        for child in successors(node.first_child(), Node::next_sibling) {
            self.visit(&child);
        }
        if is_one_of(node, "pre")
            && let Some(code) = self
                .stretch
                .get(start..)
                .filter(|code| !code.trim().is_empty())
        {
            let has_blocks = node.find(|inner| is_one_of(inner, "div li p tr")).is_some();
            self.code
                .push((code.trim_matches('\n').to_owned(), has_blocks));
        }
        edge(self);
    }

    fn push(&mut self, text: &str) {
        self.stretch += text;
        self.with_numbers_apart += text;
    }
}
