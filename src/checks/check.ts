import type { CheckProfile } from "../model/check.ts";
import type { Severity } from "../model/verdict.ts";
import type { CheckKind } from "./kind.ts";
import type { Condition } from "./when.ts";

/** A kind of check bound to its keys. */
export interface Check extends CheckProfile {
  implementation: CheckKind<unknown>;
  spec: unknown;
  severity: Severity | null;
  when: Condition | null;
  /** A hash of its keys, to notice that they changed. */
  definition: string;
  /** The name under which the watcher stores what it tails for this check. */
  source: string | undefined;
}
