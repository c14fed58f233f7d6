import { DAY } from "../../src/model/time.ts";
import { pruneErrorText } from "../../src/store/events.ts";
import { pruneJobRuns } from "../../src/store/job-runs.ts";
import { pruneLogEvents } from "../../src/store/log-events.ts";
import { readMeta, writeMeta } from "../../src/store/meta.ts";
import { pruneOutbox } from "../../src/store/outbox.ts";
import { logSources, pruneHistory, RETENTION } from "../../src/store/retention.ts";
import type { Runtime } from "../../workers/runtime.ts";

/** Prunes by the stated retention, at most once a day. Nothing inside a check's own window is pruned. */
export function keepHouse({ store, config, clock }: Runtime): void {
  const now = clock.now();
  if (Math.abs(now - (readMeta<number>(store, "pruned") ?? 0)) < DAY) return;
  const before = (retention: number, source?: string): number =>
    now -
    Math.max(
      retention,
      ...config.checks.map((check) => (check.source === source && check.traits.window) || 0),
    );
  for (const source of logSources(store)) pruneLogEvents(store, source, before(RETENTION.logEvents, source));
  pruneErrorText(store, before(RETENTION.errorText, "transcripts"));
  pruneJobRuns(store, before(RETENTION.jobRuns));
  pruneOutbox(store, now - RETENTION.alerts);
  pruneHistory(store, now - RETENTION.history);
  writeMeta(store, "pruned", now);
}
