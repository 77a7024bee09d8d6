//! What both servers get from `mcp-kit`, tested through this one.

mod batches;
mod clients;
mod command_line;
mod dialogs;
mod http;
mod oauth;
mod provider;
mod raw;
mod setup;
mod stdio;
mod tls;
