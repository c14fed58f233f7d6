import type { z } from "zod";
import type { CheckTraits, ClaudeSettings, Trial } from "../model/check.ts";
import type { Fields } from "../model/fields.ts";
import type { Sleep } from "../model/time.ts";
import type { Finding, Verdict } from "../model/verdict.ts";
import type { Store } from "../store/store.ts";

export interface CheckContext {
  name: string;
  /** The time to judge at. It may be in the past or the future, under `patrol --at`. */
  now: number;
  /** For reading only. */
  store: Store;
  home: string;
  host: string;
  /** For commands. It holds nothing from `env_file`. */
  env: NodeJS.ProcessEnv;
  claude: ClaudeSettings | null;
  /** The name under which the watcher stores what it tails for this check. */
  source: string | undefined;
  /** When tailmend first saw this check. */
  watchedSince: number;
  previous: Verdict | null;
  sleeps: Sleep[];
  /** `full` is for `explain` and `--diagnose`: all the evidence, shown to the user and never stored. */
  depth: "brief" | "full";
  signal: AbortSignal;
}

/** How many pieces of evidence a verdict carries. */
export const EVIDENCE_LIMIT = { brief: 10, full: 200 } as const;

/** One kind of check. The keys that every check takes are added by the configuration. */
export interface CheckKind<Spec> {
  /** Its own keys, without `kind`. */
  shape(fields: Fields): z.ZodRawShape;
  /** Rules that span keys. Each returned sentence is a configuration error. */
  problems?(spec: Spec): string[];
  traits(spec: Spec): CheckTraits;
  /** Records nothing. A throw makes the check `unknown`, with the error as its cause. */
  evaluate(spec: Spec, context: CheckContext): Finding | Promise<Finding>;
  /** For a check over a past window: judges only the activity after `since`. */
  trial?(spec: Spec, since: number, context: CheckContext): Trial | Promise<Trial>;
}
