//! An MCP client that drives the real binaries, for tests, the demo and the benchmark.
