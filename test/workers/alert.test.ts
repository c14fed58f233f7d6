import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/model/time.ts";
import { ROUTE_ALERTS } from "../../src/store/due.ts";
import { holdIncident } from "../../src/store/incidents.ts";
import { dropUndeliverable, pruneOutbox } from "../../src/store/outbox.ts";
import { silence } from "../../src/store/silences.ts";
import { alertWorker } from "../../workers/alert.ts";
import { alertBench } from "../support/alert-bench.ts";
import { alertService } from "../support/alert-services.ts";
import { receiver } from "../support/receiver.ts";
import { until } from "../support/until.ts";

async function hook(keys = {}) {
  const target = await receiver();
  const heard = () => target.alerts.map(({ type, data }) => `${type.split(".")[1]} ${data.check}`);
  return Object.assign(target, { sink: { kind: "webhook", url: target.url, ...keys }, heard });
}

async function hooked(keys = {}, overrides = {}) {
  const target = await hook(keys);
  return { ...alertBench([target.sink], overrides), target, heard: target.heard };
}

describe("delivery", () => {
  test("alerts survive an outage of a day, in order, with no reminder piled on top", async () => {
    const { see, pass, skip, target, heard } = await hooked({ remind: "6h" });
    target.status = 503;
    see("a", "red");
    see("b", "red");
    see("a", "ok");
    await pass(HOUR);
    expect(target.requests).toBeLessThan(40);
    skip(DAY);
    await pass();
    target.status = 200;
    await pass(5 * MINUTE);
    expect(heard().slice(0, 3)).toEqual(["opened a", "opened b", "resolved a"]);
    expect(heard().length).toBeLessThanOrEqual(4);
  });

  test("a burst during a short outage does not lengthen the wait", async () => {
    const { see, pass, target } = await hooked();
    target.status = 503;
    for (let index = 0; index < 30; index++) {
      see(`job_${index}`, "red");
      await pass();
    }
    target.status = 200;
    await pass(SECOND);
    expect(target.alerts).toHaveLength(30);
  });

  test("a sink that hangs holds up no other, and stopping loses nothing", async () => {
    const [stuck, live] = [await alertService("webhook"), await hook()];
    stuck.answer = "hang";
    const stopping = new AbortController();
    const { see, runtime, summary } = alertBench([stuck.sink, live.sink], { signal: stopping.signal });
    see("a", "red");
    await alertWorker(runtime, ROUTE_ALERTS);
    const hanging = alertWorker(runtime, "sink-1");
    await until(() => stuck.requests.length);
    await alertWorker(runtime, "sink-2");
    expect(live.heard()).toEqual(["opened a"]);
    stopping.abort();
    await hanging;
    expect(summary()).toMatchObject([{ waiting: 1, lastError: null }, { waiting: 0 }]);
  });

  test("a command does not wait for group_wait", async () => {
    const { see, pass, heard } = await hooked({ group_wait: "5m" }, { mode: "command" });
    see("a", "red");
    await pass();
    expect(heard()).toEqual(["opened a"]);
  });

  test("a command stays for a short rate limit", async () => {
    const service = await alertService("webhook");
    const { see, pass } = alertBench([service.sink], { mode: "command", clock: Date });
    service.answer = { status: 429, headers: { "retry-after": "0.2" } };
    see("a", "red");
    const passing = pass();
    await until(() => service.requests.length);
    service.answer = undefined;
    await passing;
    expect(service.messages).toHaveLength(1);
  });

  test("pruning drops old undeliverable alerts and keeps waiting ones", async () => {
    const [refusing, down] = [await hook(), await hook()];
    [refusing.status, down.status] = [400, 500];
    const { see, pass, store, now, summary } = alertBench([refusing.sink, down.sink]);
    see("a", "red");
    await pass();
    pruneOutbox(store, now());
    expect(summary()).toMatchObject([{ undeliverable: 1 }, { waiting: 1 }]);
    pruneOutbox(store, now() + 1);
    expect(summary()).toMatchObject([{ undeliverable: 0 }, { waiting: 1 }]);
    expect(store.all("SELECT * FROM alerts")).toEqual([]);
  });
});

describe("who hears", () => {
  test("a sink hears of a minor problem only once it is bad enough, and then of its end", async () => {
    const { see, pass, heard } = await hooked({ min_severity: "S1" });
    see("minor", "red", { severity: "S3" });
    see("growing", "red", { severity: "S3" });
    see("growing", "red", { severity: "S1" });
    see("minor", "ok");
    see("growing", "ok");
    await pass();
    expect(heard()).toEqual(["escalated growing", "resolved growing"]);
  });

  test("whoever heard of an opening hears of its end, though its filter has changed", async () => {
    const { see, pass, heard, configure, target } = await hooked();
    see("a", "red");
    await pass();
    configure([{ ...target.sink, min_severity: "S1" }]);
    see("a", "ok");
    await pass();
    expect(heard()).toEqual(["opened a", "resolved a"]);
  });

  test("a digest goes only where it was asked for, and a project sees only its own checks", async () => {
    const [plain, all, shop] = [await hook(), await hook({ digest: true }), await hook({ digest: true })];
    const { see, tell, pass } = alertBench([plain.sink, all.sink, { ...shop.sink, checks: ["shop"] }]);
    see("private", "red");
    const digest = {
      fixed: ["shop: cleared"],
      needsDecision: ["shopping: red"],
      recovered: [],
      noAnomaly: ["x"],
    };
    tell("patrol.digest", "patrol", { digest });
    await pass();
    expect(plain.heard()).toEqual(["opened private"]);
    expect(all.alerts[1].data.digest).toEqual(digest);
    expect(shop.alerts.map(({ data }) => data.digest)).toEqual([
      { ...digest, needsDecision: [], noAnomaly: [] },
    ]);
  });

  test("an address that two entries share hears once", async () => {
    const target = await hook();
    const { see, pass } = alertBench([target.sink, { ...target.sink, checks: ["a"] }]);
    see("a", "red");
    await pass();
    see("a", "ok");
    await pass();
    expect(target.heard()).toEqual(["opened a", "resolved a"]);
  });

  test("a sink added later learns what is wrong now, and nothing of the past", async () => {
    const target = await hook();
    const { see, pass, configure } = alertBench([]);
    see("past", "red");
    see("past", "ok");
    see("present", "red");
    await pass();
    configure([target.sink]);
    await pass(HOUR);
    expect(target.heard()).toEqual(["opened present"]);
  });
});

describe("a changed configuration", () => {
  async function backlog() {
    const [down, live] = [await hook(), await hook()];
    down.status = 503;
    const bench = alertBench([down.sink, live.sink]);
    bench.see("a", "red");
    bench.see("a", "ok");
    await bench.pass();
    down.status = 200;
    return { ...bench, down, live };
  }
  const BOTH = ["opened a", "resolved a"];

  test("reordered sinks keep their own backlogs", async () => {
    const { configure, pass, down, live } = await backlog();
    configure([live.sink, down.sink]);
    await pass();
    expect([down.heard(), live.heard()]).toEqual([BOTH, BOTH]);
  });

  test("a new address inherits the backlog", async () => {
    const { configure, pass, down, live } = await backlog();
    const moved = await hook();
    configure([live.sink, moved.sink]);
    await pass(MINUTE);
    expect([down.heard(), moved.heard()]).toEqual([[], BOTH]);
  });

  test("a project's sink does not inherit alerts about other checks", async () => {
    const { configure, pass, live } = await backlog();
    const project = await hook();
    configure([{ ...project.sink, checks: ["shop"] }, live.sink]);
    await pass(MINUTE);
    expect(project.heard()).toEqual([]);
  });

  test("a project's sink does not take over another's open problems", async () => {
    const { see, pass, configure } = await hooked();
    const project = await hook();
    see("private", "red");
    await pass();
    configure([{ ...project.sink, checks: ["shop"] }]);
    see("private", "ok");
    await pass();
    expect(project.heard()).toEqual([]);
  });

  test("a removed sink's backlog shows as undeliverable until it is dropped", async () => {
    const { configure, pass, live, down, summary, store } = await backlog();
    configure([live.sink]);
    await pass(MINUTE);
    expect(down.heard()).toEqual([]);
    expect(summary()[0]).toMatchObject({ undeliverable: 2, lastError: "no longer in the configuration" });
    expect(dropUndeliverable(store)).toBe(2);
    expect(summary()).toHaveLength(1);
  });

  test("a sink that is put back gets its backlog", async () => {
    const { configure, pass, live, down } = await backlog();
    configure([live.sink]);
    await pass();
    configure([down.sink, live.sink]);
    await pass();
    expect(down.heard()).toEqual(BOTH);
  });

  test("another configuration on the same store takes nothing over", async () => {
    const { configure, pass, summary } = await backlog();
    const other = await hook();
    configure([other.sink], "/project/tailmend.yaml");
    await pass(MINUTE);
    expect(other.heard()).toEqual([]);
    expect(summary()[0]).toMatchObject({ waiting: 2, undeliverable: 0 });
  });
});

describe("reminders", () => {
  test("they repeat up to their cap", async () => {
    const { see, pass, target } = await hooked({ remind: "1h", max_reminders: 3 });
    see("a", "red");
    await pass(59 * MINUTE);
    expect(target.alerts).toHaveLength(1);
    await pass(DAY);
    expect(target.of("incident.reminder").map(({ data }) => data.reminder.number)).toEqual([1, 2, 3]);
  });

  test("remind: false sends none", async () => {
    const { see, pass, heard } = await hooked({ remind: false });
    see("a", "red");
    await pass(2 * DAY);
    expect(heard()).toEqual(["opened a"]);
  });

  test("they wait out a silence, which ends by itself", async () => {
    const { see, pass, heard, store, now } = await hooked({ remind: "1h" });
    see("a", "red");
    await pass();
    silence(store, "a", now() + 3 * HOUR);
    await pass(3 * HOUR - 1);
    expect(heard()).toEqual(["opened a"]);
    await pass(MINUTE);
    expect(heard()).toEqual(["opened a", "reminder a"]);
  });

  test("none goes for an incident that a repair holds or a dependency explains", async () => {
    const { see, pass, store, target } = await hooked({ remind: "1h" });
    for (const name of ["held", "blocked", "network"]) see(name, "red");
    holdIncident(store, "held", true);
    see("blocked", "red", {}, ["network"]);
    await pass(HOUR);
    expect(target.of("incident.reminder").map(({ data }) => data.check)).toEqual(["network"]);
  });

  test("a problem that stays for days is escalated once, as chronic", async () => {
    const { see, pass, target } = await hooked();
    for (let hour = 0; hour < 10 * 24; hour++) {
      see("backup", "red");
      await pass(HOUR);
    }
    expect(target.of("incident.escalated").map(({ data }) => data.chronic)).toEqual([true]);
    expect(target.of("incident.reminder")).toHaveLength(5);
  });

  test("one bad evening in a 7-day window is told once, and again only after a new event", async () => {
    const { see, pass, skip, heard, now } = await hooked();
    const evening = now();
    for (let day = 0; day < 4; day++) {
      see("frustration", "red", { lastEventAt: evening });
      await pass();
      skip(DAY);
    }
    expect(heard()).toEqual(["opened frustration"]);
    see("frustration", "red", { lastEventAt: evening + HOUR });
    await pass(MINUTE);
    expect(heard()).toEqual(["opened frustration", "reminder frustration"]);
  });
});

describe("quiet hours", () => {
  test.each([
    ["across midnight", "23:00-07:00", undefined, "2026-07-12T23:30:10Z", "2026-07-13T07:00:00Z"],
    ["within a day", "12:00-13:15", undefined, "2026-07-12T12:00:00Z", "2026-07-12T13:15:00Z"],
    ["in another zone", "23:00-07:00", "Asia/Tokyo", "2026-07-12T15:00:00Z", "2026-07-12T22:00:00Z"],
    [
      "as the clocks go forward",
      "23:00-07:00",
      "Europe/Berlin",
      "2026-03-28T23:00:00Z",
      "2026-03-29T05:00:00Z",
    ],
    ["as the clocks go back", "23:00-07:00", "Europe/Berlin", "2026-10-24T22:00:00Z", "2026-10-25T06:00:00Z"],
  ])("hold alerts until they end, %s", async (_, quiet_hours, timezone, from, to) => {
    const { see, pass, heard } = await hooked({ quiet_hours, timezone }, { start: Date.parse(from) });
    see("a", "red");
    await pass(Date.parse(to) - Date.parse(from) - 1);
    expect(heard()).toEqual([]);
    await pass(1);
    expect(heard()).toEqual(["opened a"]);
  });
});

describe("flapping", () => {
  async function flap({ see, pass }, times: number, half: number) {
    for (let round = 0; round < 2 * times; round++) {
      see("a", round % 2 ? "ok" : "red");
      await pass(half);
    }
  }

  test.each([SECOND, 10 * MINUTE])(
    "a check that turns every %i ms is told three times, then once it settles",
    async (half) => {
      const bench = await hooked();
      await flap(bench, 20, half);
      expect(bench.heard()).toEqual(["opened a", "resolved a", "opened a", "resolved a", "opened a"]);
      await bench.pass(HOUR);
      const [opened, resolved, ...rest] = bench.target.alerts.slice(4);
      expect(opened.data.flapping).toBe(true);
      expect(resolved).toMatchObject({ type: "incident.resolved", data: { incident: opened.data.incident } });
      expect(rest).toEqual([]);
    },
  );

  test("a flapping check that comes back worse is told at once", async () => {
    const bench = await hooked();
    await flap(bench, 4, SECOND);
    bench.see("a", "red", { severity: "S1" });
    await bench.pass();
    expect(bench.target.alerts.at(-1)).toMatchObject({ type: "incident.opened", data: { severity: "S1" } });
  });

  test("damp_flapping: false tells every turn", async () => {
    const bench = await hooked({ damp_flapping: false });
    await flap(bench, 5, SECOND);
    expect(bench.heard()).toHaveLength(10);
  });

  test("whatever a check does, openings and ends alternate and the last one is true", async () => {
    const target = await hook({ remind: false });
    const turns = fc.array(
      fc.tuple(fc.constantFrom("red", "ok"), fc.constantFrom(0, SECOND, 5 * MINUTE, HOUR)),
      {
        minLength: 1,
        maxLength: 20,
        size: "max",
      },
    );
    const property = fc.asyncProperty(turns, async (steps) => {
      target.alerts.length = 0;
      const { see, pass } = alertBench([target.sink]);
      for (const [state, wait] of steps) {
        see("a", state);
        if (wait > 0) await pass(wait);
      }
      await pass(HOUR);
      const told = target.heard();
      expect(told).toEqual(told.map((_, index) => (index % 2 ? "resolved a" : "opened a")));
      expect(told.length % 2 === 1).toBe(steps.at(-1)[0] === "red");
    });
    await fc.assert(property, { numRuns: 40 });
  });
});
