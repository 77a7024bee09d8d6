// Usage: node installs.mjs rustpad|linkwarden FOLDER
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import * as sdk from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { runJob } from "./jobs.mjs";

const [service, packages] = process.argv.slice(2);
const [program, prefix] = [`${service}-mcp`, service.toUpperCase()];
// With a space, as in macOS's "Application Support".
const cwd = mkdtempSync(join(tmpdir(), "installed here "));
process.on("exit", () => rmSync(cwd, { recursive: true }));

const files = (pattern) => readdirSync(packages).filter((name) => name.match(pattern)).map((name) => join(packages, name));
const run = (command, ...args) => execFileSync(command, args, { cwd });
const readJson = (path) => JSON.parse(readFileSync(path));

// The server gets these settings and no others.
async function check(route, { command, args, env }) {
  const data = { LINKWARDEN_DATA_DIR: join(cwd, "data") };
  const tools = await runJob(service, sdk, new StdioClientTransport({ command, args, cwd, env: { ...data, ...env } }));
  console.log(`ok ${service}: ${route}, ${tools} tools`);
}

// As a client does that found the server in the registry.
const server = readJson(join(packages, `${program}.server.json`));
const [{ identifier, environmentVariables }] = server.packages;
const required = environmentVariables.filter(({ isRequired }) => isRequired);
const env = Object.fromEntries(required.map(({ name }) => [name, process.env[name]]));
writeFileSync(join(cwd, "package.json"), "{}");
run("npm", "install", "--offline", "--no-audit", "--no-fund", ...files(`^${identifier}-.*tgz$`));
assert.equal(readJson(join(cwd, "node_modules", identifier, "package.json")).mcpName, server.name);
await check("npx, by server.json", { command: "npx", args: ["--offline", identifier], env });

const launcher = join(cwd, "node_modules/.bin", program);
assert.equal(spawnSync(launcher, ["--no-such-option"]).status, 2);
const idle = spawn(launcher);
idle.stdin.write('{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n');
await once(idle.stdout, "data");
idle.kill();
assert.deepEqual(await once(idle, "exit"), [0, null]);

// As Claude Desktop does, with only the form's required fields filled in.
const mcpb = join(import.meta.dirname, "node_modules/.bin/mcpb");
const extensionPath = join(cwd, "extension");
run(mcpb, "unpack", ...files(`^${program}-.*mcpb$`), extensionPath);
run(mcpb, "validate", join(extensionPath, "manifest.json"));
const manifest = readJson(join(extensionPath, "manifest.json"));
chmodSync(join(extensionPath, manifest.server.entry_point), 0o644);
const userConfig = Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toLowerCase(), value]));
const bundle = await getMcpConfigForManifest({ manifest, extensionPath, systemDirs: {}, userConfig, pathSeparator: "/" });
assert.equal(bundle.env[`${prefix}_READ_ONLY`], "false");
await check("bundle", bundle);

run("python3", "-m", "venv", "venv");
run("venv/bin/pip", "install", "--quiet", "--no-index", ...files(`^${service}_mcp_rs-.*whl$`));
await check("wheel", { command: join(cwd, "venv/bin", program), env });

run("tar", "--strip-components=1", "-xzf", ...files("^mcp-servers-.*tar.gz$"));
await check("archive", { command: join(cwd, program), env });
