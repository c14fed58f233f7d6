import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TURN_TOTALS, turn } from "./records.ts";

const SESSIONS = 40;
const TURNS = 50;

/** Stands in for real transcripts where there are none. Returns the folder to pass as `--transcripts`. */
export function writeFixture(work: string): string {
  const root = join(work, "fixture");
  const project = join(root, "made-up/projects/-home-dev-shop");
  mkdirSync(project, { recursive: true });
  for (let session = 0; session < SESSIONS; session++) {
    const turns = Array.from({ length: TURNS }, (_, index) =>
      turn(Date.now(), `session-${session}`, index * 8),
    );
    writeFileSync(join(project, `session-${session}.jsonl`), turns.join(""));
  }
  const expected = Object.entries(TURN_TOTALS).map(([metric, each]) => [metric, each * SESSIONS * TURNS]);
  writeFileSync(join(root, "made-up/expected.json"), JSON.stringify(Object.fromEntries(expected)));
  return root;
}
