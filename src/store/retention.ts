import { DAY } from "../model/time.ts";
import type { Store } from "./store.ts";

/** Transcript counts, incidents, repairs and the ledger are kept for ever. */
export const RETENTION = {
  logEvents: 30 * DAY,
  errorText: 30 * DAY,
  alerts: 30 * DAY,
  jobRuns: 90 * DAY,
  history: 400 * DAY,
} as const;

/** Each check keeps its last sample, which is still in force however old it is. */
export function pruneHistory(store: Store, before: number): void {
  store.run(
    "DELETE FROM samples WHERE at < ? AND rowid NOT IN (SELECT max(rowid) FROM samples GROUP BY check_name)",
    before,
  );
  store.run("DELETE FROM sleeps WHERE ended < ?", before);
  store.run("DELETE FROM silences WHERE until < ?", before);
}

export function logSources(store: Store): string[] {
  return store
    .all<{ source: string }>("SELECT DISTINCT source FROM streams WHERE source GLOB 'log *'")
    .map(({ source }) => source);
}
