// One full round: check, repair, record. The service and `patrol` differ only in how they run the jobs.
import type { ConfiguredCheck } from "../../src/config/config.ts";
import { digest, type RoundResult, roundEntries } from "../../src/ledger/round.ts";
import { DAY } from "../../src/model/time.ts";
import { announce } from "../../src/store/announce.ts";
import { storedCheck } from "../../src/store/checks.ts";
import { type DueQueue, REPAIR_JOB } from "../../src/store/due.ts";
import { addLedgerEntry, ledgerSince } from "../../src/store/ledger.ts";
import { readMeta, writeMeta } from "../../src/store/meta.ts";
import type { Store } from "../../src/store/store.ts";
import { repairStanding } from "../../workers/repair-standing.ts";
import type { Runtime } from "../../workers/runtime.ts";
import { writeLedger } from "./ledger-files.ts";

/** Runs these jobs and waits until they have. */
export type RunJobs = (queue: DueQueue, keys: string[]) => Promise<void>;

export function lastRoundAt(store: Store): number | undefined {
  return readMeta(store, "last round");
}

/** Only a round of every check is `full`: it sends the digest, and stands for the scheduled one. */
export async function patrolRound(
  runtime: Runtime,
  checks: ConfiguredCheck[],
  full: boolean,
  run: RunJobs,
): Promise<RoundResult[]> {
  const { store, clock, host } = runtime;
  const startedAt = clock.now();
  for (const wave of dependenciesFirst(checks)) await run("check", wave);
  await run("repair", [REPAIR_JOB.round]);
  runtime.signal.throwIfAborted();

  const now = clock.now();
  const repaired = new Set(
    ledgerSince(store, startedAt).flatMap(({ check, repair }) => (repair ? check : [])),
  );
  const results = checks.flatMap((check): RoundResult[] => {
    const verdict = storedCheck(store, check.name)?.verdict;
    if (!verdict) return [];
    const standing = verdict.state === "red" ? repairStanding(runtime, check) : undefined;
    return [{ verdict, standing, repaired: repaired.has(check.name) }];
  });
  store.write(() => {
    for (const entry of roundEntries(results, now)) addLedgerEntry(store, entry);
    if (!full) return;
    const fixed = ledgerSince(store, (lastRoundAt(store) ?? now - DAY) + 1).filter(
      ({ section }) => section === "fixed",
    );
    announce(store, digest(results, fixed, host, now));
    writeMeta(store, "last round", now);
  });
  await writeLedger(runtime);
  return results;
}

function dependenciesFirst(checks: ConfiguredCheck[]): string[][] {
  if (checks.length === 0) return [];
  const names = new Set(checks.map(({ name }) => name));
  const later = checks.filter(({ dependsOn }) => dependsOn.some((name) => names.has(name)));
  return [
    checks.filter((check) => !later.includes(check)).map(({ name }) => name),
    ...dependenciesFirst(later),
  ];
}
