//! `rustpad-mcp sync`.

mod linked;
mod once;
mod watch;
