import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { until } from "./until.ts";

/** A webhook receiver on loopback. Set `status` to make it fail. */
export async function receiver() {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    if (self.status < 300 && body) self.alerts.push(JSON.parse(body));
    self.requests++;
    response.writeHead(self.status).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const self = {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    status: 200,
    requests: 0,
    alerts: [],
    of: (type: string, check?: string) =>
      self.alerts.filter((alert) => alert.type === type && (!check || alert.data.check === check)),
    first: (type: string, check?: string) => until(() => self.of(type, check)[0]),
  };
  return self;
}

/** From below the range that the system hands out by itself, so that nothing else takes it meanwhile. */
export async function freePort() {
  const port = randomInt(10_000, 32_000);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch {
    return freePort();
  }
  await new Promise((done) => server.close(done));
  return port;
}
