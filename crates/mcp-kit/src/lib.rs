//! What rustpad-mcp and linkwarden-mcp share: settings, tool catalogue, approval and transports.
