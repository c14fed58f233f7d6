import { RE2Set } from "re2js";
import type { LogRules } from "../../model/check.ts";
import { candidateFinder } from "./candidates.ts";
import { isErrorLine } from "./error-lines.ts";
import { printedText } from "./stamps.ts";
import { isFrame } from "./trace.ts";

/** A check's `match` and `ignore`, or the built-in patterns where it has no `match`. */
export interface LineRules {
  /** No line that ends before the returned position is an error. */
  candidateFinder(text: string): (from: number) => number;
  isError(line: string): boolean;
  isIgnored(line: string): boolean;
}

/** A reader lives for one batch, but a pattern's automaton is built as it is used and is worth keeping. */
const compiled = new Map<string, RE2Set>();
const CACHED_SETS = 256;

export function lineRules({ match, ignore }: LogRules): LineRules {
  const isIgnored = anyOf(ignore);
  if (match.length > 0) return { candidateFinder: () => (from) => from, isError: anyOf(match), isIgnored };
  return {
    candidateFinder,
    isError: (line) => isErrorLine(line) && !isFrame(printedText(line, undefined)),
    isIgnored,
  };
}

function anyOf(sources: string[]): (line: string) => boolean {
  if (sources.length === 0) return () => false;
  const key = JSON.stringify(sources);
  const set = compiled.get(key) ?? compile(sources);
  if (compiled.size >= CACHED_SETS) compiled.clear();
  compiled.set(key, set);
  return (line) => set.match(line).length > 0;
}

function compile(sources: string[]): RE2Set {
  const set = new RE2Set();
  for (const source of sources) set.add(source);
  set.compile();
  return set;
}
