import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { PROJECT } from "./support/programs.ts";
import { scratch } from "./support/scratch.ts";

test("the linter refuses upward imports and cycles, and lets downward ones through", async () => {
  const { dir, path, write } = scratch();
  for (const file of ["biome.json", ".gitignore", "package.json"]) cpSync(join(PROJECT, file), path(file));
  const importing = (file: string, target: string) =>
    write(file, `import { value as other } from "${target}";\n\nexport const value = other;\n`);
  for (const leaf of ["src/checks/leaf.ts", "src/model/leaf.ts", "app/leaf.ts"])
    write(leaf, "export const value = 1;\n");
  importing("src/checks/down.ts", "../model/leaf.ts");
  importing("src/store/up.ts", "../checks/leaf.ts");
  importing("src/model/deep/up.ts", "../../../app/leaf.ts");
  importing("src/repair/check.ts", "../checks/leaf.ts");
  importing("src/watch/ping.ts", "./pong.ts");
  importing("src/watch/pong.ts", "./ping.ts");
  const { stdout } = await execa(
    join(PROJECT, "node_modules/.bin/biome"),
    ["lint", "--reporter=github", "src"],
    { cwd: dir, reject: false },
  );
  const refused = [...stdout.matchAll(/title=lint\/\w+\/(\w+),file=(?:[^,]*\/)?(src\/[^,]+)/g)].map(
    ([, rule, file]) => `${file} ${rule}`,
  );
  expect(refused.sort()).toEqual([
    "src/model/deep/up.ts noRestrictedImports",
    "src/repair/check.ts noRestrictedImports",
    "src/store/up.ts noRestrictedImports",
    "src/watch/ping.ts noImportCycles",
    "src/watch/pong.ts noImportCycles",
  ]);
});
