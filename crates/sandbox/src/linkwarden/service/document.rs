//! What Meilisearch knows of a link.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use crate::linkwarden::Id;
use crate::linkwarden::article::Article;

/// A link as it was when it was last indexed.
pub(super) struct Document {
    pub(super) readers: Vec<Id>,
    pub(super) pinned_by: BTreeSet<Id>,
    pub(super) is_public: bool,
    /// By the name of the filter that compares them; the nameless ones are only searched.
    pub(super) fields: Vec<(&'static str, String)>,
    pub(super) article: Option<Arc<Article>>,
    pub(super) words: OnceLock<BTreeSet<String>>,
}
