// What the queue inspector shows. It comes from the store, so it is the same on every queue.
import type { StatePaths } from "../../src/model/state-paths.ts";
import { isoTime } from "../../src/model/time.ts";
import { QUEUE_NAMES } from "../../src/queue/queues.ts";
import { jobsDueBy } from "../../src/store/due.ts";
import { jobFailures } from "../../src/store/job-failures.ts";
import { outboxSummary, type SinkSummary } from "../../src/store/outbox.ts";
import { runningService } from "../../src/store/presence.ts";
import { type SourceStatus, sourceStatuses } from "../../src/store/sources.ts";
import type { Store } from "../../src/store/store.ts";

export interface QueuesReport {
  /** Null when no service is running. `waiting` is then what the store says is owed. */
  backend: string | null;
  queues: { name: string; waiting: number; active: number; failed: number }[];
  failed: { queue: string; key: string; error: string; attempts: number; failedAt: string }[];
  watcher: SourceStatus[];
  outbox: SinkSummary[];
}

export function queuesReport(store: Store, state: StatePaths, now: number): QueuesReport {
  const service = runningService(store, state, "workers") ?? runningService(store, state, "watcher");
  const failures = jobFailures(store);
  const owed = jobsDueBy(store, now);
  return {
    backend: service?.queue ?? null,
    queues: QUEUE_NAMES.map((name) => ({
      name,
      ...(service?.counts[name] ?? { waiting: owed.filter(({ queue }) => queue === name).length, active: 0 }),
      failed: failures.filter(({ queue }) => queue === name).length,
    })),
    failed: failures.map((failure) => ({ ...failure, failedAt: isoTime(failure.failedAt) })),
    watcher: sourceStatuses(store),
    outbox: outboxSummary(store),
  };
}
