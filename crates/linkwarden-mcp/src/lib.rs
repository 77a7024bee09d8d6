//! An MCP server through which an assistant searches, reads and tidies a Linkwarden library.

pub mod api;
pub mod content;
pub mod library;
mod mirror;
mod service;
mod tools;

pub use service::Linkwarden;
