// The programs that tailmend's first read is timed against.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Timing, timeCommand } from "./program.ts";

const CCUSAGE = "ccusage@20.0.24";

const PYTHON_LOOP = `
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with open(path, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            try:
                json.loads(line)
            except ValueError:
                pass
`;

export function python(claudeDir: string): () => Promise<Timing> {
  // A version manager's shim would add its own start to every run.
  const program = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], {
    encoding: "utf8",
  }).trim();
  return () => timeCommand([program, "-c", PYTHON_LOOP, claudeDir], {});
}

export function ccusage(work: string, claudeDir: string): () => Promise<Timing> {
  const home = join(work, "peers");
  const program = join(home, "node_modules/.bin/ccusage");
  if (!existsSync(program))
    execFileSync("npm", ["install", "--prefix", home, "--no-audit", "--no-fund", CCUSAGE]);
  return () =>
    timeCommand([program, "claude", "daily", "--offline"], { HOME: home, CLAUDE_CONFIG_DIR: claudeDir });
}
