//! A page's readable part, as Linkwarden's worker keeps it.

use serde_json::{Value, json};

use super::markup::{between, pieces, text_content};

#[derive(Debug)]
enum Body {
    Html(String),
    /// Paragraphs of plain words, written anew from the seed each time.
    Generated(fn(u64) -> Vec<String>, u64),
}

#[derive(Debug)]
pub(crate) struct Article {
    pub(super) title: String,
    pub(super) description: Option<String>,
    body: Body,
}

impl Article {
    pub(crate) fn written(title: &str, html: &str) -> Self {
        Self {
            title: title.to_owned(),
            description: None,
            body: Body::Html(html.to_owned()),
        }
    }

    pub(crate) fn generated(title: &str, paragraphs: fn(u64) -> Vec<String>, seed: u64) -> Self {
        Self {
            title: title.to_owned(),
            description: None,
            body: Body::Generated(paragraphs, seed),
        }
    }

    /// Takes the `article` element, or else the body, unchanged. The real worker also drops clutter.
    pub(super) fn extract(page: &str) -> Self {
        let html = between(page, "<article>", "</article>")
            .or_else(|| between(page, "<body>", "</body>"))
            .unwrap_or(page);
        let head = pieces(between(page, "<head>", "</head>").unwrap_or_default());
        let meta = head
            .iter()
            .find(|piece| piece.opens("meta") && piece.attribute("name") == Some("description"));
        Self {
            description: meta
                .and_then(|meta| meta.attribute("content"))
                .map(str::to_owned),
            ..Self::written(
                &text_content(between(page, "<title>", "</title>").unwrap_or_default()),
                html,
            )
        }
    }

    pub(super) fn html(&self) -> String {
        match &self.body {
            Body::Html(html) => html.clone(),
            Body::Generated(paragraphs, seed) => {
                format!("<p>{}</p>", paragraphs(*seed).join("</p>\n<p>"))
            }
        }
    }

    /// The title and HTML that the worker keeps. It never sees the page's `title`: a lone `h1` becomes that instead.
    fn cleaned(&self) -> (String, String) {
        let html = self.html();
        match between(&html, "<h1>", "</h1>").filter(|_| html.matches("<h1>").count() == 1) {
            Some(heading) => (
                text_content(heading),
                html.replace(&format!("<h1>{heading}</h1>"), ""),
            ),
            None => (
                String::new(),
                html.replace("<h1>", "<h2>").replace("</h1>", "</h2>"),
            ),
        }
    }

    pub(super) fn text(&self) -> String {
        match &self.body {
            Body::Html(_) => text_content(&self.cleaned().1),
            Body::Generated(paragraphs, seed) => paragraphs(*seed).join("\n"),
        }
    }

    /// A link's `textContent`: runs of spaces become one, and only then do line breaks become spaces.
    pub(super) fn one_line(&self) -> String {
        let mut text = self.text();
        while text.contains("  ") {
            text = text.replace("  ", " ");
        }
        text.replace('\n', " ")
    }

    /// The readable archive.
    pub(super) fn readable(&self) -> Value {
        let ((title, html), text) = (self.cleaned(), self.text());
        let excerpt = between(&html, "<p>", "</p>").map(text_content);
        json!({
            "title": title, "byline": null, "dir": null, "lang": null,
            "content": format!(r#"<div id="readability-page-1" class="page"><article>{html}</article></div>"#),
            "textContent": text, "length": text.encode_utf16().count(), "excerpt": excerpt,
            "siteName": null, "publishedTime": null,
        })
    }
}
