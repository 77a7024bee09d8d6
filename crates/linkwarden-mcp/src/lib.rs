//! An MCP server through which an assistant searches, reads and tidies a Linkwarden library.

mod api;
mod audit;
mod commands;
mod content;
mod doctor;
mod history;
mod library;
mod meaning;
mod prompts;
mod ranking;
mod reading;
mod search;
mod server;
mod service;
mod store;
mod sync;
mod test_limits;
mod tools;
mod transfer;
mod write;

pub use reading::run_converter;
pub use service::Linkwarden;
