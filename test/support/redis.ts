import { once } from "node:events";
import { connect, createServer } from "node:net";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { freePort } from "./receiver.ts";
import { until } from "./until.ts";

/** A real Redis on loopback, with nothing on disk: a restart loses every job. */
export async function redisServer(extraArgs: string[] = []) {
  const port = await freePort();
  let child;
  const start = async () => {
    child = execa("redis-server", ["--port", `${port}`, "--bind", "127.0.0.1", "--save", "", ...extraArgs], {
      reject: false,
      stdio: "ignore",
    });
    await until(async () => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect").finally(() => socket.destroy());
      return true;
    });
  };
  const kill = async () => {
    child.kill("SIGKILL");
    await child;
  };
  await start();
  onTestFinished(kill);
  const cli = async (...args: string[]) => (await execa("redis-cli", ["-p", `${port}`, ...args])).stdout;
  return { port, url: `redis://127.0.0.1:${port}`, start, kill, cli, signal: (name) => child.kill(name) };
}

/** Stands between a client and a port, so that a test can cut the line or make it go silent. */
export async function faultyLine(port: number) {
  const sockets = new Set();
  let state = "up";
  const server = createServer((client) => {
    if (state === "cut") return client.destroy();
    const upstream = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on("data", (chunk) => {
        // A connection that has lost bytes stays silent, as it would on a real network.
        from.lost ||= state === "silent";
        if (!from.lost) to.write(chunk);
      });
      from.on("error", () => {});
      from.on("close", () => sockets.delete(from) && to.destroy());
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const set = (next: "up" | "cut" | "silent") => {
    state = next;
    if (next === "cut") for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    set("cut");
    server.close();
  });
  return { url: `redis://127.0.0.1:${server.address().port}`, set };
}
