import { request } from "node:http";
import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { findProgram } from "./programs.ts";

/** Unlike `fetch`, it sends any Host header and follows no redirect. A list as `body` goes in chunks. */
export function ask(url: string, { method = "GET", headers = {}, body = "" } = {}) {
  return new Promise<{ status: number; headers: object; body: string }>((resolve, reject) => {
    const sent = request(url, { method, headers, agent: false }, (response) =>
      text(response).then(
        (answer) => resolve({ status: response.statusCode, headers: response.headers, body: answer }),
        reject,
      ),
    ).on("error", reject);
    if (Array.isArray(body)) for (const chunk of body) sent.write(chunk);
    sent.end(Array.isArray(body) ? undefined : body);
  });
}

/** Asks a `machine()`'s service as a script would, with the token. */
export function script(user) {
  return (path: string, { headers, ...options } = {}) =>
    ask(`${user.url}${path}`, {
      ...options,
      headers: { Authorization: `Bearer ${user.read("state/token")}`, ...headers },
    });
}

/** One Chromium for a test file. Each visit is a new profile, which can reach only the site that it visits. */
export function browser() {
  let launched: ReturnType<typeof chromium.launch> | undefined;
  afterAll(async () => (await launched)?.close());
  return async (link: string, options = {}) => {
    launched ??= chromium.launch({ executablePath: findProgram("chromium") });
    const context = await (await launched).newContext(options);
    onTestFinished(() => context.close());
    context.setDefaultTimeout(45_000);
    const faults: string[] = [];
    await context.route(
      (url) => url.origin !== new URL(link).origin,
      (route) => {
        faults.push(`a request for ${route.request().url()}`);
        return route.abort();
      },
    );
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(error.error().message));
    const page = await context.newPage();
    await page.goto(link);
    return {
      page,
      faults,
      sees: (words: string | RegExp) => page.getByText(words).first().waitFor(),
      press: (name: string) => page.getByRole("button", { name, exact: true }).click(),
      follow: (name: string | RegExp) => page.getByRole("link", { name }).first().click(),
      expectNoFaults: () => expect(faults).toEqual([]),
    };
  };
}
