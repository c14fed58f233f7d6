import { RE2JS } from "re2js";
import type { LogRules } from "../../model/check.ts";
import { isErrorLine, nextCandidate } from "./error-lines.ts";
import { printedText } from "./stamps.ts";
import { isFrame } from "./trace.ts";

/** A check's `match` and `ignore`, or the built-in patterns where it has no `match`. */
export interface LineRules {
  /** No line that ends before the returned position is an error. */
  nextCandidate(text: string, from: number): number;
  isError(line: string): boolean;
  isIgnored(line: string): boolean;
}

/** A reader lives for one batch, but a pattern's automaton is built as it is used and is worth keeping. */
const compiled = new Map<string, RE2JS>();
const CACHED_PATTERNS = 256;

export function lineRules({ match, ignore }: LogRules): LineRules {
  const isIgnored = anyOf(ignore);
  if (match.length > 0) return { nextCandidate: (_text, from) => from, isError: anyOf(match), isIgnored };
  return {
    nextCandidate,
    isError: (line) => isErrorLine(line) && !isFrame(printedText(line, undefined)),
    isIgnored,
  };
}

function anyOf(sources: string[]): (line: string) => boolean {
  const patterns = sources.map((source) => {
    const pattern = compiled.get(source) ?? RE2JS.compile(source);
    if (compiled.size >= CACHED_PATTERNS) compiled.clear();
    compiled.set(source, pattern);
    return pattern;
  });
  return (line) => patterns.some((pattern) => pattern.test(line));
}
