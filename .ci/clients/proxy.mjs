// Servers on free loopback ports.
import { once } from "node:events";
import http from "node:http";

export async function listen(handler) {
  const server = http.createServer(handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

// A reverse proxy to the origin that `target` gives, which adds these headers. Returns its own origin.
export function proxy(target, headers = {}) {
  return listen((request, response) => {
    const { hostname, port } = new URL(target());
    const options = { hostname, port, path: request.url, method: request.method, agent: false };
    const onward = http.request({ ...options, headers: { ...request.headers, ...headers } }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    onward.on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
    request.pipe(onward);
  });
}
