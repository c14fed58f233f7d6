import { commandCheck } from "./command.ts";
import { freshCheck } from "./fresh.ts";
import { jobCheck } from "./job/index.ts";
import type { CheckKind } from "./kind.ts";
import { lockCheck } from "./lock.ts";
import { logCheck } from "./log/index.ts";
import { metricCheck } from "./metric.ts";
import { stateCheck } from "./state.ts";
import { syntaxCheck } from "./syntax/index.ts";

export const CHECK_KINDS = new Map<string, CheckKind<unknown>>([
  ["metric", metricCheck],
  ["fresh", freshCheck],
  ["lock", lockCheck],
  ["log", logCheck],
  ["state", stateCheck],
  ["syntax", syntaxCheck],
  ["command", commandCheck],
  ["job", jobCheck],
]);
