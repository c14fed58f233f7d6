import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { machine } from "../support/machine.ts";
import { lacks, PROJECT } from "../support/programs.ts";
import { freePort, receiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const FILE = join(PROJECT, "docker-compose.yml");

test.skipIf(lacks("docker-compose"))(
  "Compose accepts the file: no root, no writable watched folder, no open port",
  async () => {
    const { dir, path } = scratch();
    const env = { PATH: process.env.PATH, HOME: dir, DOCKER_HOST: `unix://${path("no-engine")}` };
    const { stdout } = await execa("docker-compose", ["-f", FILE, "config", "--format", "json"], {
      env,
      extendEnv: false,
    });
    const { services } = JSON.parse(stdout);
    const all = Object.values(services);
    expect(Object.keys(services)).toEqual(["redis", "watcher", "workers"]);
    expect(all.map(({ user, healthcheck }) => [user, healthcheck.test[0]])).toEqual([
      ["redis", "CMD"],
      ["1000:1000", "CMD"],
      ["1000:1000", "CMD"],
    ]);
    expect(all.flatMap(({ ports = [] }) => ports).map((port) => port.host_ip)).toEqual(["127.0.0.1"]);
    const binds = all.flatMap(({ volumes = [] }) => volumes).filter(({ type }) => type === "bind");
    expect(binds.map((bind) => bind.read_only)).toEqual([true, true, true, true]);
  },
);

test.skipIf(lacks("redis-server"))(
  "Compose's three commands turn healthy and deliver an alert as plain processes, with a heartbeat only once all work",
  async () => {
    const [hook, monitor] = [await receiver(), await receiver()];
    const box = await machine({
      claude: false,
      listen: false,
      heartbeat: monitor.url,
      checks: {
        errors: { kind: "log", path: "app.log" },
        report: { kind: "fresh", path: "report.csv", max_age: "1d" },
      },
      alerts: [{ kind: "webhook", url: hook.url }],
    });
    box.write("app.log", "");
    const { redis, watcher, workers } = parse(readFileSync(FILE, "utf8"), { merge: true }).services;
    const redisPort = String(await freePort());
    const local = (words: string[]) =>
      words.map((word) =>
        word.replace("redis:6379", `127.0.0.1:${redisPort}`).replace(/[\d.]+:7425/, `127.0.0.1:${box.port}`),
      );
    const health = {
      watcher: async () => (await box.run(...watcher.healthcheck.test.slice(2))).exitCode,
      workers: async () =>
        (await execa(process.execPath, local(workers.healthcheck.test.slice(2)), { reject: false })).exitCode,
    };

    const [program, ...flags] = redis.command;
    const server = execa(program, [...flags, "--bind", "127.0.0.1", "--port", redisPort], {
      cwd: box.dir,
      reject: false,
    });
    onTestFinished(async () => {
      server.kill();
      await server;
    });
    await until(
      async () => (await execa(redis.healthcheck.test[1], ["-p", redisPort, "ping"])).stdout === "PONG",
    );
    box.launch(local(workers.command).slice(1));
    // An alert has gone out, so the workers are at work, with no watcher beside them.
    await hook.first("incident.opened", "report");
    expect([await health.workers(), monitor.requests]).toEqual([1, 0]);
    const watching = box.launch(local(watcher.command).slice(1));
    await until(() => monitor.requests === 1);
    await until(async () => (await health.watcher()) === 0 && (await health.workers()) === 0);

    box.append("app.log", `${new Date().toISOString()} ERROR fetch failed\n`);
    await hook.first("incident.opened", "errors");
    await watching.stop();
    expect(await health.watcher()).toBe(1);
    await until(async () => (await health.workers()) === 1);
  },
);
