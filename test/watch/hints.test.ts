import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { silentLogger } from "../../src/model/logger.ts";
import { systemClock } from "../../src/model/time.ts";
import { fileHints } from "../../src/watch/hints.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

/** No sweep runs here, so whatever is heard came from a file event. */
function listening(root: string, glob?: string, isLarge = false) {
  const files = scratch();
  const heard = new Set<string>();
  const hints = fileHints(systemClock, silentLogger);
  onTestFinished(hints.close);
  const interest = {
    key: "key",
    pattern: { root: files.path(root), glob },
    isLarge,
    onChange: (path) => heard.add(path),
  };
  const renew = () => hints.watch([interest]);
  const hears = async (name: string, written = name) => {
    heard.delete(files.path(name));
    files.append(written, "more\n");
    await until(() => heard.has(files.path(name)));
  };
  return { ...files, heard, hints, renew, hears };
}

const PATTERNS = [
  ["one file", "a/b/app.log", undefined, false, "a/b/app.log"],
  ["one folder", "a/b", "*.log", false, "a/b/app.log"],
  ["a tree", "a/b", "**/*.log", false, "a/b/c/app.log"],
  ["a large tree", "a/b", "**/*.log", true, "a/b/c/app.log"],
] as const;

test.each(PATTERNS)(
  "%s is heard once its folder appears, and after that is replaced",
  async (_name, root, glob, isLarge, file) => {
    const watch = listening(root, glob, isLarge);
    await watch.renew();
    expect(watch.hints.isOutdated()).toBe(false);
    for (const round of [1, 2]) {
      watch.write(file, `round ${round}\n`);
      await until(watch.hints.isOutdated);
      await watch.renew();
      watch.write("a/b/other.txt", "");
      await watch.hears(file);
      expect([...watch.heard]).toEqual([watch.path(file)]);
      if (round === 2) break;
      rmSync(watch.path("a"), { recursive: true });
      await until(watch.hints.isOutdated);
    }
  },
);

test("in a large tree a new folder's first files are heard, and so is a folder that was moved in or made again", async () => {
  const watch = listening("projects", "**/*.jsonl", true);
  mkdirSync(watch.path("projects"));
  await watch.renew();
  await watch.hears("projects/shop/one/subagents/agent.jsonl");
  watch.write("elsewhere/two.jsonl", "");
  renameSync(watch.path("elsewhere"), watch.path("projects/moved"));
  await until(() => watch.heard.has(watch.path("projects/moved/two.jsonl")));
  rmSync(watch.path("projects/shop"), { recursive: true });
  await watch.hears("projects/shop/three.jsonl");
  await watch.hears("projects/shop/three.jsonl");
});

test.each([
  ["logs/current.log", undefined],
  ["logs", "*.log"],
])("a write to the target of a link in %s is heard", async (root, glob) => {
  const watch = listening(root, glob);
  mkdirSync(watch.path("logs"));
  symlinkSync(watch.write("archive/today.txt", "first\n"), watch.path("logs/current.log"));
  await watch.renew();
  await watch.hears("logs/current.log", "archive/today.txt");
});
