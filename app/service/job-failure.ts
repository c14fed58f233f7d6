import { messageOf } from "../../src/model/errors.ts";
import { oneLine, shorten } from "../../src/model/text.ts";
import { redact } from "../../src/redact/redact.ts";
import { recordJobFailure } from "../../src/store/job-failures.ts";
import type { Runtime } from "../../workers/runtime.ts";

export function noteFailure(
  { store, clock }: Runtime,
  queue: string,
  key: string,
  cause: unknown,
  alsoWrite?: () => void,
): void {
  const error = describeFailure(cause);
  try {
    store.write(() => {
      recordJobFailure(store, { queue, key, error, failedAt: clock.now() });
      alsoWrite?.();
    });
  } catch {
    // The store itself is what failed, as on a full disk. The job is still due, so it will be queued again.
  }
}

export function describeFailure(error: unknown): string {
  return shorten(oneLine(redact(messageOf(error))), 500);
}
