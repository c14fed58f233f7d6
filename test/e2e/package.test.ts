// These install from the npm registry or its cache, like the test script itself.
import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { script } from "../support/dashboard.ts";
import { machine } from "../support/machine.ts";
import { lacks, PROJECT } from "../support/programs.ts";
import { jsonl, prompt, transcriptPath } from "../support/transcripts.ts";

// Only npm gets the real home folder, for its settings and its cache.
const npm = execa({ env: { HOME: userInfo().homedir } });
const QUIETLY = ["--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];

async function installAndPatrol(user, what: string) {
  user.write("elsewhere/package.json", "{}");
  user.write(transcriptPath(), jsonl(prompt()));
  await npm("npm", ["install", ...QUIETLY, what], { cwd: user.path("elsewhere") });
  const { stdout } = await execa(user.path("elsewhere/node_modules/.bin/tailmend"), ["patrol", "--json"], {
    env: user.env,
    extendEnv: false,
  });
  return JSON.parse(stdout).checks.map(({ state }) => state);
}

async function statusesOfInstalled(user, paths: string[]) {
  const bin = user.path("elsewhere/node_modules/.bin/tailmend");
  const service = execa(bin, ["run"], { env: user.env, extendEnv: false, reject: false });
  try {
    await user.healthy();
    return await Promise.all(paths.map(async (path) => (await script(user)(path)).status));
  } finally {
    service.kill();
    await service;
  }
}

/** The checkout's own dist/ is in use by other tests, and packing builds it again. */
async function copyOfCheckout(user) {
  const { stdout } = await execa("git", ["ls-files", "--cached", "--others", "--exclude-standard", "-z"], {
    cwd: PROJECT,
  });
  mkdirSync(user.path("copy"));
  for (const file of stdout.split("\0").filter((name) => name && existsSync(join(PROJECT, name)))) {
    cpSync(join(PROJECT, file), user.path(`copy/${file}`));
  }
  return user.path("copy");
}

describe.skipIf(lacks("git") || !existsSync(join(PROJECT, ".git")))(
  "installed outside the checkout",
  { timeout: 300_000 },
  () => {
    test("from `npm pack`, tailmend patrols and serves its dashboard", async () => {
      const user = await machine();
      const cwd = await copyOfCheckout(user);
      symlinkSync(join(PROJECT, "node_modules"), join(cwd, "node_modules"));
      const { stdout } = await npm("npm", ["pack", "--silent"], { cwd });
      expect(await installAndPatrol(user, join(cwd, stdout.trim()))).toEqual(Array(5).fill("ok"));
      expect(await statusesOfInstalled(user, ["/", "/assets/site.css", "/assets/live.js"])).toEqual([
        200, 200, 200,
      ]);
    });

    test("from a git URL, tailmend patrols", async () => {
      const user = await machine();
      const git = execa({ cwd: await copyOfCheckout(user) });
      await git("git", ["init", "--quiet"]);
      await git("git", ["add", "."]);
      await git("git", [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "--quiet",
        "-m",
        "copy",
      ]);
      expect(await installAndPatrol(user, `git+file://${user.path("copy")}`)).toEqual(Array(5).fill("ok"));
    });
  },
);
