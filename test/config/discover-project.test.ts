import { expect, test } from "vitest";
import { discoverProject } from "../../src/config/discover-project.ts";
import { scratch } from "../support/scratch.ts";

function discover(contents) {
  const files = scratch();
  for (const [name, content] of Object.entries(contents)) files.write(name, content);
  return discoverProject(files.dir);
}

test("scripts, logs and locks are found", () => {
  expect(discover({ "bin/sync": "#!/bin/sh\n", "logs/a.log": "", "run/a.lock": "41", "b.lock": "" })).toEqual(
    {
      shell_scripts: { kind: "syntax", path: ["bin/sync"] },
      a_log: { kind: "log", path: "logs/a.log" },
      a_lock: { kind: "lock", path: "run/a.lock" },
      b_lock: { kind: "lock", path: "b.lock", flock: true },
    },
  );
});

test("an ordinary repository's own files are left out", () => {
  const names =
    "yarn.lock .git/index.lock node_modules/a/b.js dist/a.js env/pyvenv.cfg env/a.py test/fixtures/a.log";
  const contents = Object.fromEntries(names.split(" ").map((name) => [name, "41"]));
  expect(discover({ ...contents, "other.lock": "version: 3\n", "paper.tex": "", "paper.log": "" })).toEqual(
    {},
  );
});
