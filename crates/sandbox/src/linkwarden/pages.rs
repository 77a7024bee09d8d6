//! A loopback web server for the pages that tests bookmark, since Linkwarden fetches every URL that it saves.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use bytes::Bytes;
use parking_lot::Mutex;
use url::Url;

use super::article::Article;
use super::markup::{between, escape_text};
use crate::wire::reply::{self, Reply};
use crate::wire::{Origin, Request, Server, Service};

/// What a URL answers with.
#[derive(Clone, Debug)]
pub struct Page {
    status: u16,
    pub(super) content_type: String,
    pub(super) body: Bytes,
}

impl Page {
    /// Any file.
    pub fn new(content_type: &str, body: impl Into<Bytes>) -> Self {
        Self {
            status: 200,
            content_type: content_type.to_owned(),
            body: body.into(),
        }
    }

    /// An HTML page with this title, and `html` as its article.
    pub fn article(title: &str, html: &str) -> Self {
        let head = format!(
            "<head><meta charset=\"utf-8\"><title>{}</title></head>",
            escape_text(title)
        );
        Self::new(
            reply::HTML,
            format!("<!doctype html><html>{head}\n<body><article>{html}</article></body></html>"),
        )
    }

    /// An RSS feed of dated items, each a title and a URL.
    pub fn feed(items: &[(&str, &str)]) -> Self {
        let items = items.iter().map(|(title, url)| {
            let (title, url) = (escape_text(title), escape_text(url));
            format!("<item><title>{title}</title><link>{url}</link><pubDate>Tue, 03 Mar 2026 10:00:00 GMT</pubDate></item>")
        });
        let items: String = items.collect();
        Self::new(
            "application/rss+xml",
            format!(r#"<rss version="2.0"><channel><title>Feed</title>{items}</channel></rss>"#),
        )
    }

    fn not_found() -> Self {
        Self {
            status: 404,
            ..Self::article("404 Not Found", "<p>There is nothing at this address.</p>")
        }
    }

    /// As it stands in the source, with its entities.
    pub(super) fn title(&self) -> Option<&str> {
        between(str::from_utf8(&self.body).ok()?, "<title>", "</title>")
            .filter(|title| !title.is_empty())
    }

    pub(super) fn link_type(&self) -> &'static str {
        match self.content_type.as_str() {
            "application/pdf" => "pdf",
            kind if kind.starts_with("image") => "image",
            _ => "url",
        }
    }
}

#[derive(Default)]
struct Content {
    port: OnceLock<Option<u16>>,
    by_path: Mutex<HashMap<String, Page>>,
    /// Seeded links' articles, which become pages only when they are asked for.
    articles: Mutex<HashMap<String, Arc<Article>>>,
}

impl Content {
    fn at_path(&self, path: &str) -> Page {
        let path = path.trim_matches('/');
        let seeded = || {
            self.articles
                .lock()
                .get(path)
                .map(|article| Page::article(&article.title, &article.html()))
        };
        self.by_path
            .lock()
            .get(path)
            .cloned()
            .or_else(seeded)
            .unwrap_or_else(Page::not_found)
    }
}

impl Service for Content {
    async fn answer(self: Arc<Self>, request: Request, _: Origin) -> Reply {
        let page = self.at_path(request.uri().path());
        reply::typed(page.status, &page.content_type, page.body)
    }
}

/// The server's content, for the stand-in to read without a socket.
#[derive(Clone, Default)]
pub(super) struct Site(Arc<Content>);

impl Site {
    fn own(&self, url: &str) -> Option<Url> {
        let is_loopback = |url: &Url| matches!(url.host_str(), Some("127.0.0.1" | "localhost"));
        Url::parse(url)
            .ok()
            .filter(|url| is_loopback(url) && Some(&url.port()) == self.0.port.get())
    }

    pub(super) fn serves(&self, url: &str) -> bool {
        self.own(url).is_some()
    }

    /// Does nothing for a URL on another server.
    pub(super) fn publish(&self, url: &str, article: Arc<Article>) {
        if let Some(url) = self.own(url) {
            self.0
                .articles
                .lock()
                .insert(url.path().trim_matches('/').to_owned(), article);
        }
    }

    pub(super) fn at_url(&self, url: &str) -> Option<Page> {
        Some(self.0.at_path(self.own(url)?.path()))
    }
}

/// The page server. A query and a trailing slash are ignored, and an unknown path is a page titled `404 Not Found`.
pub struct Pages {
    pub(super) site: Site,
    server: Server,
    numbered: AtomicUsize,
}

impl Pages {
    pub(super) fn start() -> Result<Self> {
        let site = Site::default();
        let server = Server::start(site.0.clone())?;
        let port = Url::parse(&server.url)?.port();
        site.0.port.get_or_init(|| port);
        Ok(Self {
            site,
            server,
            numbered: AtomicUsize::new(1),
        })
    }

    /// The URL of a path, whether or not there is a page.
    pub fn url(&self, path: &str) -> String {
        format!("{}/{}", self.server.url, path.trim_start_matches('/'))
    }

    /// The URL of a path that has not been given out before, and has no page.
    pub fn fresh_url(&self) -> String {
        self.url(&self.fresh_path())
    }

    /// Serves `page` at `path`, in place of what was there, and returns its URL.
    pub fn add(&self, path: &str, page: Page) -> String {
        self.site
            .0
            .by_path
            .lock()
            .insert(path.trim_matches('/').to_owned(), page);
        self.url(path)
    }

    /// Serves [`Page::article`] at a fresh path, and returns its URL.
    pub fn article(&self, title: &str, html: &str) -> String {
        self.add(&self.fresh_path(), Page::article(title, html))
    }

    /// How many requests have arrived. The stand-in reads pages without making any.
    pub fn request_count(&self) -> usize {
        self.server.wire.request_count()
    }

    fn fresh_path(&self) -> String {
        format!("p/{}", self.numbered.fetch_add(1, Ordering::Relaxed))
    }
}
