import { setTimeout as delay } from "node:timers/promises";

const RETRY_AFTER = 5000;

/** Runs `task` until the signal, never twice at once. */
export async function repeat(
  signal: AbortSignal,
  pause: number | (() => number),
  task: () => unknown,
  onFailure: (error: unknown) => void,
): Promise<void> {
  while (!signal.aborted) {
    let wait = RETRY_AFTER;
    try {
      await task();
      wait = typeof pause === "number" ? pause : pause();
    } catch (error) {
      if (!signal.aborted) onFailure(error);
    }
    await delay(wait, undefined, { signal }).catch(() => {});
  }
}
