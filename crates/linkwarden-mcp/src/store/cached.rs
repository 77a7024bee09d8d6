//! The result of a large query, kept until any process writes to the database.

use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::error::StoreError;

/// SQLite counts others' writes and our own apart.
type Version = (i64, u64);

#[derive(Default)]
pub(super) struct Cached<T>(Mutex<Option<(Version, Arc<T>)>>);

impl<T> Cached<T> {
    pub fn get(
        &self,
        db: &Connection,
        read: impl FnOnce(&Connection) -> Result<T, StoreError>,
    ) -> Result<Arc<T>, StoreError> {
        let version = (
            db.pragma_query_value(None, "data_version", |row| row.get(0))?,
            db.total_changes(),
        );
        let mut kept = self.0.lock();
        match &*kept {
            Some((read_at, value)) if *read_at == version => Ok(Arc::clone(value)),
            _ => Ok(Arc::clone(&kept.insert((version, Arc::new(read(db)?))).1)),
        }
    }
}
