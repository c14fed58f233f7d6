import type { MetricName } from "./metric-names.ts";
import type { PathPattern } from "./path-pattern.ts";

/** What the service must know about a check without evaluating it. */
export interface CheckTraits {
  /** A change to one of these evaluates the check at once. */
  watches: PathPattern[];
  /** The outputs and logs that it judges by. No edit may touch them, or freshness could be faked. */
  outputs?: PathPattern[];
  /** Files that the watcher tails for it. */
  tails?: TailedSource;
  metric?: MetricName;
  /** Set when it counts over a past window, which no fix can lower at once. */
  window?: number;
  /** It starts processes, so it runs in a lane where it holds up no other check. */
  spawns?: boolean;
  /** It runs at this interval only, and not again merely because the service restarted. */
  every?: number;
  defaultFor?: number;
}

export const TRANSCRIPTS = "transcripts";

export type TailedSource =
  { kind: typeof TRANSCRIPTS } | { kind: "log"; files: PathPattern; rules: LogRules };

export interface LogRules {
  /** RE2 patterns. With none, the built-in error patterns apply. */
  match: string[];
  ignore: string[];
  /** A WHATWG encoding name in lower case. A BOM overrides it. */
  encoding: string;
  timezone?: string;
}

/** A configured check, as the layers that do not evaluate it see it. */
export interface CheckProfile {
  name: string;
  kind: string;
  /** The configuration file that defines it, if any. */
  origin: string | null;
  /** Where its relative paths start and its commands run. */
  baseDir: string;
  builtIn: boolean;
  /** How long it must be red before an incident opens. */
  for: number;
  dependsOn: string[];
  traits: CheckTraits;
}

/** A repair on probation, judged only on what happened after it. */
export interface Trial {
  result: "passed" | "failed" | "unproven";
  reason: string;
  /** The later rate, scaled to the check's window. */
  value?: number;
}

export interface ClaudeSettings {
  dir: string;
  frustration: FrustrationPhrases;
}

/** RE2 patterns. `phrases` replace the built-in cues, and `extraPhrases` add to them. */
export interface FrustrationPhrases {
  phrases?: string[];
  extraPhrases: string[];
}
