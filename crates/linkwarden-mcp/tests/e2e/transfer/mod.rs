//! Export, backup and import.

mod backup;
mod export;
mod formats;
mod import;
mod scene;
