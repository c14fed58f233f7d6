import type { QueueName } from "../../src/queue/queues.ts";
import type { DueQueue } from "../../src/store/due.ts";
import type { Runtime } from "../../workers/runtime.ts";

/** The queue on which a job that is due runs. */
export function laneOf({ config }: Runtime, queue: DueQueue, key: string): QueueName {
  const slow = queue === "check" && config.checks.some(({ name, traits }) => name === key && traits.spawns);
  return slow ? "check-slow" : queue;
}
