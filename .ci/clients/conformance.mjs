// Usage: node conformance.mjs rustpad|linkwarden URL
// The conformance suite's general scenarios. Its others need tools, prompts and resources with its own test names, or
// logging and completions, which the servers do not declare.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { proxy } from "./proxy.mjs";

const scenarios = [
  "server-initialize",
  "ping",
  "tools-list",
  "resources-list",
  "prompts-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

const [service, url] = process.argv.slice(2);
// The suite cannot send a token.
const origin = await proxy(() => url, { authorization: `Bearer ${process.env.MCP_TOKEN}` });
const suite = join(import.meta.dirname, "node_modules/.bin/conformance");
for (const scenario of scenarios) {
  const command = ["server", "--url", `${origin}/mcp`, "--scenario", scenario];
  const { stdout } = await promisify(execFile)(suite, command, { cwd: import.meta.dirname });
  assert.match(stdout, /Passed: [1-9]\d*\/\d+, 0 failed, 0 warnings/);
}
console.log(`ok ${service}: conformance, ${scenarios.length} scenarios`);
