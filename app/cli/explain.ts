import type { ExitCode } from "../../src/model/errors.ts";
import { isoTime } from "../../src/model/time.ts";
import { repairJson } from "../../src/store/repairs.ts";
import { evaluateNow } from "../../workers/evaluation.ts";
import { catchUp } from "../service/catch-up.ts";
import { type Explanation, explanationOf } from "./explain/explanation.ts";
import { printExplanation } from "./explain/print.ts";
import type { CommonOptions } from "./options.ts";
import { printJson } from "./output/print.ts";
import { exitCodeFor } from "./output/verdicts.ts";
import { findCheck, withRuntime } from "./session.ts";

/** Looks afresh, and records nothing: its evidence may hold what a person typed. */
export function explain(name: string, options: CommonOptions): Promise<ExitCode> {
  return withRuntime(options, async (runtime) => {
    const check = findCheck(runtime, name);
    await catchUp(runtime, [check]);
    const verdict = await evaluateNow(runtime, check, "full");
    const explanation = explanationOf(runtime.store, check, verdict);
    if (options.json) printJson(explanationJson(explanation));
    else await printExplanation(explanation);
    return exitCodeFor([verdict]);
  });
}

function explanationJson(explanation: Explanation): object {
  const { verdict, shares, samples, incidents, repair, silencedUntil, next } = explanation;
  const { name, kind, state, severity, value, limit, reason, owner, evidence, recovered } = verdict;
  return {
    ...{ name, kind, state, severity, value, limit, reason, owner, evidence, recovered, shares },
    history: samples.map((sample) => ({ ...sample, at: isoTime(sample.at) })),
    incidents: incidents.map((incident) => ({
      state: incident.state,
      reason: incident.reason,
      openedAt: isoTime(incident.openedAt),
      resolvedAt: incident.resolvedAt && isoTime(incident.resolvedAt),
    })),
    repair: repair && repairJson(repair),
    silencedUntil: silencedUntil && isoTime(silencedUntil),
    next,
  };
}
