import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { hasSharedData, SHARED_DATA } from "./programs.ts";

/** The phrases under which the expected totals were counted. */
export const SEVEN_PHRASES = [
  "何回も言",
  "いい加減にし",
  "嘘つ",
  "舐めんな",
  "なんで治らん",
  "最悪やろ",
  "頭悪い",
];

/** Each can serve as Claude Code's folder. Empty where the data is absent. */
export function realFolders() {
  const root = join(SHARED_DATA, "transcripts");
  return (hasSharedData ? readdirSync(root) : []).map((name) => {
    const dir = join(root, name);
    const files = readdirSync(dir, { recursive: true }).filter((file) => file.endsWith(".jsonl"));
    return { name, dir, files, expected: JSON.parse(readFileSync(join(dir, "expected.json"), "utf8")) };
  });
}

/** In rising order, and the same for the same seed. */
export function randomCuts(length: number, count: number, seed: number) {
  return fc.sample(fc.noBias(fc.nat(length)), { numRuns: count, seed }).sort((a, b) => a - b);
}
