import { hash } from "node:crypto";
import { join } from "node:path";
import {
  type ClaudeSettings,
  type FrustrationPhrases,
  type LogRules,
  type TailedSource,
  TRANSCRIPTS,
} from "../model/check.ts";
import type { PathPattern } from "../model/path-pattern.ts";

/** A set of files that are tailed by one reader. It is plain data, since it crosses threads. */
export type Source = { name: string; files: PathPattern } & (
  | { kind: typeof TRANSCRIPTS; frustration: FrustrationPhrases }
  | { kind: "log"; rules: LogRules }
);

/** A log check whose files or patterns change gets a new name, and so is counted afresh. */
export function sourceName(check: string, tails: TailedSource): string {
  if (tails.kind === TRANSCRIPTS) return TRANSCRIPTS;
  return `log ${check} ${hash("sha1", JSON.stringify([tails.files, tails.rules])).slice(0, 8)}`;
}

export function transcriptSource({ dir, frustration }: ClaudeSettings): Source {
  return {
    kind: TRANSCRIPTS,
    name: TRANSCRIPTS,
    files: { root: join(dir, "projects"), glob: "**/*.jsonl" },
    frustration,
  };
}
