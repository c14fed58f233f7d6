import type { Queues } from "../../src/queue/queues.ts";
import { clearJobFailure } from "../../src/store/job-failures.ts";
import type { Batch } from "../../src/watch/read-batch.ts";
import { ingest } from "../../workers/ingest.ts";
import type { Runtime } from "../../workers/runtime.ts";
import { describeFailure, noteFailure } from "./job-failure.ts";

export function workOnBatches(
  runtime: Runtime,
  queues: Queues,
  onStored: () => void,
  onFailure: (error: unknown) => void,
): void {
  queues.work<Batch[]>("ingest", 1, async (_key, batches) => {
    const source = batches[0]?.source ?? "";
    try {
      runtime.store.write(() => {
        ingest(runtime, batches);
        clearJobFailure(runtime.store, "ingest", source);
      });
    } catch (error) {
      noteFailure(runtime, "ingest", source, error);
      onFailure(error);
      throw new Error(describeFailure(error));
    }
    onStored();
    runtime.dispatch();
  });
}
