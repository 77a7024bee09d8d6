// Usage: node check.mjs rustpad|linkwarden EXECUTABLE|URL
// Runs the job with each official TypeScript client.
import * as current from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import * as oldStdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as oldHttp from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { runJob } from "./jobs.mjs";

const [service, endpoint] = process.argv.slice(2);
const second = { ...current, StdioClientTransport };
const clients = {
  "sdk 1": { Client, ...oldStdio, ...oldHttp, question: ElicitRequestSchema },
  "client 2, handshake": second,
  "client 2, 2026-07-28": { ...second, options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } },
};

for (const [label, sdk] of Object.entries(clients)) {
  const overHttp = endpoint.startsWith("http://");
  const requestInit = { headers: { Authorization: `Bearer ${process.env.MCP_TOKEN}` } };
  const transport = overHttp
    ? new sdk.StreamableHTTPClientTransport(new URL(endpoint), { requestInit })
    : new sdk.StdioClientTransport({ command: endpoint, env: process.env });
  const tools = await runJob(service, sdk, transport);
  console.log(`ok ${service}: TypeScript ${label}, ${overHttp ? "HTTP" : "stdio"}, ${tools} tools`);
}
