//! The description of a link that is to be seeded.

use std::sync::Arc;

use jiff::Timestamp;

use super::Id;
use super::article::Article;

/// Where a seeded link goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Home {
    #[default]
    Unorganized,
    Id(Id),
    Path(String),
}

/// A link to seed. Unless told otherwise it has a URL of its own on the page server, and lies in `Unorganized`.
#[derive(Clone, Debug, Default)]
pub struct NewLink {
    pub(super) name: String,
    pub(super) url: Option<String>,
    pub(super) description: String,
    pub(super) tags: Vec<String>,
    pub(super) home: Home,
    pub(super) pinned: bool,
    pub(super) saved: Option<Timestamp>,
    pub(super) article: Option<Arc<Article>>,
}

impl NewLink {
    /// A link with this name.
    pub fn titled(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// A whole URL, or a path on the page server if it starts with `/`. A real service takes only the page server's.
    pub fn url(self, url: impl Into<String>) -> Self {
        Self {
            url: Some(url.into()),
            ..self
        }
    }

    /// Gives it a description.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self {
            description: description.into(),
            ..self
        }
    }

    /// Gives it tags, by name.
    pub fn tags(self, tags: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            tags: tags
                .into_iter()
                .map(|tag| tag.as_ref().to_owned())
                .collect(),
            ..self
        }
    }

    /// Puts it in a collection.
    pub fn collection(self, id: Id) -> Self {
        Self {
            home: Home::Id(id),
            ..self
        }
    }

    /// Puts it in the account's collection with a path such as `Work/Docs`, which is made if need be.
    pub fn folder(self, path: impl Into<String>) -> Self {
        Self {
            home: Home::Path(path.into()),
            ..self
        }
    }

    /// Pins it.
    pub fn pinned(self) -> Self {
        Self {
            pinned: true,
            ..self
        }
    }

    /// Makes it an imported link that was first saved at noon UTC on this day. An impossible day leaves it undated.
    pub fn saved(self, year: i16, month: i8, day: i8) -> Self {
        Self {
            saved: format!("{year:04}-{month:02}-{day:02}T12:00:00Z")
                .parse()
                .ok(),
            ..self
        }
    }

    /// Gives its page this HTML as an article. See [`Account::import`](super::Account::import) for when it is archived.
    pub fn article(self, html: &str) -> Self {
        let article = Article::written(&self.name, html);
        self.with_article(article)
    }

    pub(crate) fn with_article(self, article: Article) -> Self {
        Self {
            article: Some(Arc::new(article)),
            ..self
        }
    }
}
