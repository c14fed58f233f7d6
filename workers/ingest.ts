import type { LogEvents } from "../src/readers/log/events.ts";
import type { TranscriptEvents } from "../src/readers/transcript/index.ts";
import { moveCursor } from "../src/store/cursors.ts";
import { markDue } from "../src/store/due.ts";
import { saveTranscriptEvents } from "../src/store/events.ts";
import { saveLogEvents } from "../src/store/log-events.ts";
import type { Batch } from "../src/watch/read-batch.ts";
import type { Runtime } from "./runtime.ts";

/**
 * Commits events together with their file's new cursor, and marks the checks that read them due.
 * A batch that does not follow its cursor has been stored already, or overtaken, and is dropped.
 */
export function ingest({ store, config }: Runtime, batches: Batch[]): void {
  store.write(() => {
    const changed = new Set<string | undefined>();
    for (const batch of batches) {
      const stream = moveCursor(store, batch);
      if (stream === undefined) continue;
      if (batch.kind === "log") saveLogEvents(store, stream, batch.events as LogEvents);
      else saveTranscriptEvents(store, stream, batch.events as TranscriptEvents);
      changed.add(batch.source);
    }
    for (const { name, source } of config.checks) if (changed.has(source)) markDue(store, "check", name);
  });
}
