// Usage: node check.mjs rustpad|linkwarden EXECUTABLE|URL
// Lists the tools, calls some, and answers one dialog with no and one with yes.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import * as current from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import * as oldStdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as oldHttp from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [service, endpoint] = process.argv.slice(2);
const second = { ...current, StdioClientTransport, question: "elicitation/create" };
const clients = {
  "sdk 1": { Client, ...oldStdio, ...oldHttp, question: ElicitRequestSchema },
  "client 2, handshake": second,
  "client 2, 2026-07-28": { ...second, options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } },
};

// Each makes something, and gives the guarded call that would destroy it.
const scenarios = {
  async rustpad(call) {
    const { id } = (await call("create_document", { text: "draft" })).structuredContent;
    assert.match((await call("get_document", { id })).content[0].text, /\n\ndraft$/);
    return { name: "set_document", arguments: { id, text: "" } };
  },
  async linkwarden(call) {
    const name = randomUUID();
    await call("search_links", { limit: 3 });
    await call("create_collection", { name });
    const { collections } = (await call("list_collections", {})).structuredContent;
    return { name: "delete_collection", arguments: { collection_id: collections.find((row) => row.path === name).id } };
  },
};

for (const [label, sdk] of Object.entries(clients)) {
  const client = new sdk.Client({ name: "check", version: "0" }, { capabilities: { elicitation: {} }, ...sdk.options });
  const answers = [{ action: "decline" }, { action: "accept", content: { confirm: true } }];
  client.setRequestHandler(sdk.question, async () => answers.shift());
  const overHttp = endpoint.startsWith("http://");
  const requestInit = { headers: { Authorization: `Bearer ${process.env.MCP_TOKEN}` } };
  await client.connect(
    overHttp
      ? new sdk.StreamableHTTPClientTransport(new URL(endpoint), { requestInit })
      : new sdk.StdioClientTransport({ command: endpoint, env: process.env }),
  );

  // The clients check results only against tools that they have listed.
  const { tools } = await client.listTools();
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    assert.ok(!result.isError, JSON.stringify(result));
    return result;
  };
  const guarded = await scenarios[service](call);
  assert.ok((await client.callTool(guarded)).isError);
  await call(guarded.name, guarded.arguments);
  assert.equal(answers.length, 0);

  await client.close();
  console.log(`ok ${service}: TypeScript ${label}, ${overHttp ? "HTTP" : "stdio"}, ${tools.length} tools`);
}
