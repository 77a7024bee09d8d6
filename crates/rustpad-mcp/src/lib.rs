//! An MCP server through which an assistant works beside people in a live Rustpad document.
