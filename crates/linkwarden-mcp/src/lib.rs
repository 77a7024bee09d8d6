//! An MCP server through which an assistant searches, reads and tidies a Linkwarden library.

pub mod api;
mod audit;
pub mod content;
mod doctor;
mod export;
pub mod library;
mod mirror;
mod prompts;
mod reading;
mod service;
mod tools;
mod write;

pub use reading::run_converter;
pub use service::Linkwarden;
