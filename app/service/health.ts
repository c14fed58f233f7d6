import { formatDuration, MINUTE } from "../../src/model/time.ts";
import type { Queues } from "../../src/queue/queues.ts";
import { storedCheck } from "../../src/store/checks.ts";
import { runningService } from "../../src/store/presence.ts";
import { sourceStatus } from "../../src/store/sources.ts";
import type { Runtime } from "../../workers/runtime.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { sourcesOf } from "./tailing.ts";
import type { TroubleLog } from "./trouble.ts";

/** Returns a function that says why the pipeline is not working, or nothing when it is. */
export function healthCheck(
  runtime: Runtime,
  queues: Queues,
  dispatcher: Dispatcher,
  trouble: TroubleLog,
): () => string | undefined {
  const { store, state, clock } = runtime;
  const startedAt = clock.now();
  let judged = false;
  const hasFreshVerdict = (name: string): boolean => {
    const verdict = storedCheck(store, name)?.verdict;
    return verdict != null && !verdict.behind && (verdict.at >= startedAt || clock.now() < startedAt);
  };
  return () => {
    const { checks } = runtime.config;
    if (queues.problem()) return `the queue does not answer: ${queues.problem()}`;
    if (trouble.recent()) return trouble.recent();
    const watcher = runningService(store, state, "watcher");
    if (!watcher) return "the watcher is not running";
    if (clock.now() - watcher.seenAt > MINUTE) return "the watcher has stalled";
    if (sourcesOf(runtime, checks).some(({ name }) => sourceStatus(store, name)?.behind !== false))
      return "the watcher is catching up";
    if (dispatcher.longestWait() > MINUTE)
      return `a check has waited ${formatDuration(dispatcher.longestWait())} for a worker`;
    // A check that runs a command may take as long as it likes without making the service unhealthy.
    judged ||= checks.every(({ name, traits }) => traits.spawns || hasFreshVerdict(name));
    return judged ? undefined : "the first checks are running";
  };
}
