//! The full-text index, which follows the replica.
//!
//! Each commit names the replica's revision that it has come to. Any process can therefore bring
//! the index up to date, wherever the last one stopped.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use tantivy::directory::{MmapDirectory, RamDirectory};
use tantivy::indexer::LogMergePolicy;
use tantivy::{Directory, IndexSettings, IndexWriter, ReloadPolicy, Term};

use super::document::{Documents, LINK_ID, SplitTokenizer, TOKENIZER, schema};
use super::error::StoreError;
use super::index_reader::{IndexReader, guarded};
use super::lock::wait_for_file;
use super::replica::Replica;
use crate::api::LinkId;
use crate::ranking::{KeywordTable, Keywords};

/// How much text goes into one commit. It bounds the memory that indexing takes.
pub(crate) const COMMIT_BYTES: usize = 12 << 20;
const WRITER_BYTES: usize = 40 << 20;
/// What a link's other fields count for towards [`COMMIT_BYTES`].
const LINK_BYTES: usize = 512;
/// Merging larger segments would rewrite much and save searches little.
const MOST_LINKS_MERGED: usize = 400;

type Result<T> = std::result::Result<T, StoreError>;

/// One account's index.
pub(crate) struct Index {
    replica: Arc<Replica>,
    /// The files, unless they are in `memory`.
    path: Option<PathBuf>,
    memory: RamDirectory,
    updating: Mutex<()>,
    last_read: Mutex<LastRead>,
}

#[derive(Default)]
struct LastRead {
    reader: Option<Arc<IndexReader>>,
    revision: i64,
    files: Vec<(OsString, u64, SystemTime)>,
    keywords: Arc<KeywordTable>,
    keywords_revision: i64,
}

impl Index {
    pub(super) fn new(replica: Arc<Replica>) -> Self {
        Self {
            path: replica.dir().map(|dir| dir.join("index")),
            replica,
            memory: RamDirectory::create(),
            updating: Mutex::default(),
            last_read: Mutex::default(),
        }
    }

    /// The index with all that the replica holds now.
    pub fn reader(&self) -> Result<Arc<IndexReader>> {
        let revision = self.replica.revision()?;
        let mut last = self.last_read.lock();
        // The files are mapped, and reading one that has been cut short would end the process.
        if let Some(reader) = &last.reader
            && last.revision == revision
            && last.files == self.files()?
        {
            return Ok(Arc::clone(reader));
        }
        last.reader = None;
        let index = self.update()?;
        last.files = self.files()?;
        last.catch_up_on_keywords(&self.replica)?;
        let reader = guarded(|| {
            let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual);
            IndexReader::new(reader.try_into()?.searcher(), Arc::clone(&last.keywords))
        })?;
        last.revision = revision;
        Ok(Arc::clone(last.reader.insert(Arc::new(reader))))
    }

    /// Indexes what has changed.
    pub fn catch_up(&self) -> Result<()> {
        self.update().map(drop)
    }

    fn update(&self) -> Result<tantivy::Index> {
        let _turn = self.updating.lock();
        let lock = self.path.as_ref().map(|path| path.with_extension("lock"));
        let _turn = lock.as_deref().map(wait_for_file).transpose()?;
        guarded(|| {
            let index = self.open()?;
            let indexed = index.load_metas()?.payload;
            let indexed = indexed.and_then(|text| text.parse().ok()).unwrap_or(0);
            if indexed > self.replica.revision()? {
                return Err(StoreError::Damaged(
                    "the index is ahead of the links".to_owned(),
                ));
            }
            let changes = self.replica.changes_since(indexed)?.links;
            if !changes.is_empty() {
                self.write(&index, &changes)?;
            }
            Ok(index)
        })
    }

    fn open(&self) -> Result<tantivy::Index> {
        let directory: Box<dyn Directory> = match &self.path {
            Some(path) => {
                if !path.is_dir() {
                    std::fs::create_dir(path)?;
                }
                Box::new(MmapDirectory::open(path).map_err(tantivy::TantivyError::from)?)
            }
            None => Box::new(self.memory.clone()),
        };
        let settings = IndexSettings {
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        let builder = tantivy::Index::builder()
            .schema(schema())
            .settings(settings);
        let index = builder.open_or_create(directory)?;
        index
            .tokenizers()
            .register(TOKENIZER, SplitTokenizer::default());
        Ok(index)
    }

    fn write(&self, index: &tantivy::Index, changes: &[(i64, LinkId)]) -> Result<()> {
        let mut writer: IndexWriter = index.writer_with_num_threads(1, WRITER_BYTES)?;
        let mut merging = LogMergePolicy::default();
        merging.set_max_docs_before_merge(MOST_LINKS_MERGED);
        merging.set_min_layer_size(8);
        writer.set_merge_policy(Box::new(merging));

        let documents = Documents::default();
        let (mut keywords, mut bytes) = (Vec::new(), 0);
        let mut changes = changes.iter().peekable();
        while let Some(&(revision, id)) = changes.next() {
            writer.delete_term(Term::from_field_u64(LINK_ID, id.0.into()));
            let mut counted = None;
            if let Some(link) = self.replica.link(id)? {
                let text = self.replica.text(id)?;
                let (document, words) =
                    documents.make(&link, text.as_ref(), &self.replica.highlights(id)?);
                writer.add_document(document)?;
                bytes += LINK_BYTES + text.map_or(0, |text| text.body.len());
                counted = Some(words);
            }
            keywords.push((id, counted));
            if bytes >= COMMIT_BYTES || changes.peek().is_none() {
                self.put_keywords(std::mem::take(&mut keywords))?;
                let mut commit = writer.prepare_commit()?;
                commit.set_payload(&revision.to_string());
                commit.commit()?;
                bytes = 0;
            }
        }
        Ok(writer.wait_merging_threads()?)
    }

    fn put_keywords(&self, keywords: Vec<(LinkId, Option<Keywords>)>) -> Result<()> {
        self.replica.write(|db| {
            let mut put =
                db.prepare_cached("REPLACE INTO keywords (link_id, list) VALUES (?, ?)")?;
            for (id, list) in keywords {
                put.execute((id.0, list.map(|list| list.to_bytes())))?;
            }
            Ok(())
        })
    }

    fn files(&self) -> Result<Vec<(OsString, u64, SystemTime)>> {
        let Some(path) = self.path.as_ref().filter(|path| path.is_dir()) else {
            return Ok(Vec::new());
        };
        // Another process may remove a file meanwhile, which shows as a difference too.
        let files = std::fs::read_dir(path)?.filter_map(|file| {
            let file = file.ok()?;
            let metadata = file.metadata().ok().filter(|metadata| metadata.len() > 0)?;
            Some((file.file_name(), metadata.len(), metadata.modified().ok()?))
        });
        Ok(files.collect())
    }
}

impl LastRead {
    fn catch_up_on_keywords(&mut self, replica: &Replica) -> Result<()> {
        replica.read(|db| {
            let mut rows = db.prepare_cached(
                "SELECT revision, link_id, list FROM keywords WHERE revision > ? ORDER BY revision",
            )?;
            let mut rows = rows.query([self.keywords_revision])?;
            while let Some(row) = rows.next()? {
                let (table, id) = (Arc::make_mut(&mut self.keywords), LinkId(row.get(1)?));
                match row
                    .get_ref(2)?
                    .as_blob_or_null()
                    .map_err(rusqlite::Error::from)?
                {
                    Some(list) => table.set(id, Keywords::from_bytes(list)),
                    None => table.remove(id),
                }
                self.keywords_revision = row.get(0)?;
            }
            Ok(())
        })
    }
}
