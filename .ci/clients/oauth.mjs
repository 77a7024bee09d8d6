// Usage: node oauth.mjs rustpad|linkwarden EXECUTABLE
// The official client knows only the server's address. It finds the provider, registers, signs in and runs the job.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import * as sdk from "@modelcontextprotocol/client";
import Provider from "oidc-provider";
import { runJob } from "./jobs.mjs";
import { listen, proxy } from "./proxy.mjs";

const [service, executable] = process.argv.slice(2);
const prefix = service.toUpperCase();

let answer, serverUrl;
const issuer = await listen((request, response) => answer(request, response));
const publicUrl = `${await proxy(() => serverUrl)}/mcp`;

// Each call starts the provider anew, with another key.
function startProvider() {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const email = (name) => ({ email: `${name}@example.net`, email_verified: true });
  answer = new Provider(issuer, {
    jwks: { keys: [{ ...key, kid: randomUUID() }] },
    cookies: { keys: [randomUUID()] },
    claims: { email: ["email", "email_verified"] },
    ttl: { AccessToken: 600, IdToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    findAccount: (_, name) => ({ accountId: name, claims: () => ({ sub: name, ...email(name) }) }),
    extraTokenClaims: (_, token) => email(token.accountId),
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
      },
    },
  }).callback();
}

// Does what a person does in a browser: logs in and consents. Returns the parameters of the last redirect.
async function browse(url, name) {
  const cookies = new Map();
  let body;
  while (url.origin === issuer) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const page = await response.text();
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    assert.ok(prompt || response.headers.has("location"), page);
    body = prompt && new URLSearchParams({ prompt, login: name, password: "any" });
    url = new URL(response.headers.get("location") ?? url, url);
  }
  return url.searchParams;
}

// Returns a transport that holds this person's token.
async function signIn(name) {
  const kept = {};
  const redirectUrl = `${new URL(publicUrl).origin}/callback`;
  const authProvider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    redirectToAuthorization: async (url) => void (kept.callback = await browse(url, name)),
  };
  for (const item of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
    authProvider[`save${item}`] = (value) => void (kept[item] = value);
    authProvider[item[0].toLowerCase() + item.slice(1)] = () => kept[item];
  }
  const transport = () => new sdk.StreamableHTTPClientTransport(new URL(publicUrl), { authProvider });
  const first = transport();
  await assert.rejects(new sdk.Client({ name: "check", version: "0" }).connect(first), sdk.UnauthorizedError);
  await first.finishAuth(kept.callback);
  return transport();
}

const env = {
  ...process.env,
  [`${prefix}_HTTP_ADDR`]: "127.0.0.1:0",
  [`${prefix}_HTTP_PUBLIC_URL`]: publicUrl,
  [`${prefix}_OAUTH_ISSUER`]: issuer,
  [`${prefix}_OAUTH_USERS`]: "by-subject,by-email@example.net",
};
const server = spawn(executable, { env, stdio: ["ignore", "inherit", "pipe"] });
process.on("exit", () => server.kill());
for await (const line of createInterface(server.stderr)) {
  if ((serverUrl = line.match(/serving MCP at (\S+)/)?.[1])) break;
  console.error(line);
}
server.stderr.resume();

startProvider();
const doctor = await promisify(execFile)(executable, ["doctor"], { env });
assert.match(doctor.stdout, /^ok +sign-in/m);
assert.doesNotMatch(doctor.stdout, /^warn +sign-in/m);
await runJob(service, sdk, await signIn("by-subject"));
await assert.rejects(runJob(service, sdk, await signIn("stranger")), /not a listed user/);

startProvider();
const stateless = { ...sdk, options: { versionNegotiation: { mode: { pin: "2026-07-28" } } } };
await runJob(service, stateless, await signIn("by-email"));
console.log(`ok ${service}: sign-in through oidc-provider in both eras, across a change of keys`);
process.exit();
