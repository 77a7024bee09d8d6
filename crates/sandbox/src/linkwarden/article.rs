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

    /// Takes the `article` element, or else the body, unchanged. The real worker also cleans it up.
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

    pub(super) fn text(&self) -> String {
        match &self.body {
            Body::Html(html) => text_content(html),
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
        let text = self.text();
        json!({
            "title": self.title, "byline": null, "dir": null, "lang": null,
            "content": format!(r#"<div id="readability-page-1" class="page"><article>{}</article></div>"#, self.html()),
            "textContent": text, "length": text.encode_utf16().count(), "excerpt": text.lines().next(),
            "siteName": null, "publishedTime": null,
        })
    }
}
