import { expect, test } from "vitest";
import { pingHeartbeat } from "../../src/alerts/heartbeat.ts";
import { Secret } from "../../src/model/secret.ts";
import { alertService, TOKEN } from "../support/alert-services.ts";

test.each([
  [{ status: 200 }, true],
  [{ status: 404, body: `no such check ${TOKEN}` }, false],
  ["drop", false],
])("a heartbeat answered with %j reports %s, without its address", async (answer, ok) => {
  const service = await alertService("webhook");
  service.answer = answer;
  const result = await pingHeartbeat(new Secret(service.sink.url), new AbortController().signal);
  expect(service.requests.map(({ method }) => method)).toEqual(["GET"]);
  expect(result.ok).toBe(ok);
  expect(result.detail).not.toContain(TOKEN);
});
