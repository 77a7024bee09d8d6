// Usage: node compose.mjs rustpad|linkwarden EXECUTABLE COMPOSE_COMMAND...
// Holds compose.yaml to the variables that the server's --help lists. It needs no Docker engine.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [service, executable, program, ...subcommand] = process.argv.slice(2);
const prefix = service.toUpperCase();
const folder = mkdtempSync(join(tmpdir(), "compose-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
copyFileSync("compose.yaml", join(folder, "compose.yaml"));

// The services as Compose reads them, with only these settings in .env.
function services(settings) {
  writeFileSync(join(folder, ".env"), Object.entries(settings).map((pair) => `${pair.join("=")}\n`).join(""));
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
  const { services } = JSON.parse(execFileSync(program, [...subcommand, "config", "--format", "json"], options));
  const { [`${service}-mcp`]: own, ...others } = services;
  return { own, others };
}

const help = execFileSync(executable, ["--help"], { encoding: "utf8" });
const listed = help.match(/(?<=^ +)[A-Z][A-Z_]+(?=  )/gm);
assert.ok(listed.includes(`${prefix}_READ_ONLY`), help);
const unlisted = ["NODE_EXTRA_CA_CERTS", "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"];
const settings = Object.fromEntries([...listed, ...unlisted].map((name) => [name, `value-of-${name}`]));

const { own, others } = services(settings);
// The port mapping depends on the address inside the container.
const expected = { ...settings, [`${prefix}_HTTP_ADDR`]: "0.0.0.0:8080" };
for (const [name, value] of Object.entries(expected)) assert.equal(own.environment[name], value, name);
assert.doesNotMatch(JSON.stringify(others), new RegExp(`value-of-${prefix}`));

// Pads are kept only on request.
const bare = services({}).own;
const dataFolder = bare.environment[`${prefix}_DATA_DIR`];
assert.ok(service === "rustpad" ? !dataFolder : dataFolder.startsWith("/data"));
assert.ok(bare.volumes.some(({ type, target }) => type === "volume" && target === "/data"));
console.log(`ok ${service}: compose.yaml passes on ${Object.keys(settings).length} settings`);
