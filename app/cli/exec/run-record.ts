import { randomUUID } from "node:crypto";
import { homedir, hostname } from "node:os";
import { outputTail } from "../../../src/checks/job/output-tail.ts";
import { loadConfig } from "../../../src/config/load.ts";
import { recordRunEnd, recordRunStart } from "../../../src/store/job-runs.ts";
import { openStore } from "../../../src/store/store.ts";
import { configLocation, stateLocation } from "../options.ts";
import type { EndMessage, StartMessage } from "./messages.ts";

/** Why nobody would judge this run. Loading also makes the configuration's secrets known to `redact`. */
export function configurationProblem({ check, options }: StartMessage): string | undefined {
  try {
    const { checks, path } = loadConfig(configLocation(options), { home: homedir(), env: process.env });
    if (checks.some(({ name, kind }) => name === check && kind === "job")) return undefined;
    return `the run was recorded, but ${path} has no job check named "${check}" to judge it`;
  } catch {
    // Under cron it may only lack a variable. The service and `doctor` say what is wrong with it.
    return undefined;
  }
}

export async function recordRun(
  { check, at, options }: StartMessage,
  ending: Promise<EndMessage>,
): Promise<void> {
  const store = openStore(stateLocation(options).store);
  try {
    const runId = randomUUID();
    recordRunStart(store, { check, runId, at }, { host: hostname(), pid: process.pid });
    const end = await ending;
    recordRunEnd(store, { ...end, check, runId, output: outputTail(end.output) });
  } finally {
    store.close();
  }
}
