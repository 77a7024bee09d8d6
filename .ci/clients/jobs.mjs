// A small job for each server, which any TypeScript client can run.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

// Each makes something, and gives the guarded call that would destroy it.
const jobs = {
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

// Runs the job, and answers one dialog with no and one with yes. Returns the number of tools.
export async function runJob(service, sdk, transport) {
  const client = new sdk.Client({ name: "check", version: "0" }, { capabilities: { elicitation: {} }, ...sdk.options });
  const answers = [{ action: "decline" }, { action: "accept", content: { confirm: true } }];
  client.setRequestHandler(sdk.question ?? "elicitation/create", async () => answers.shift());
  await client.connect(transport);

  // The clients check results only against tools that they have listed.
  const { tools } = await client.listTools();
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    assert.ok(!result.isError, JSON.stringify(result));
    return result;
  };
  const guarded = await jobs[service](call);
  assert.ok((await client.callTool(guarded)).isError);
  await call(guarded.name, guarded.arguments);
  assert.equal(answers.length, 0);

  await client.close();
  return tools.length;
}
