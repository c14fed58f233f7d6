import type { Sleep } from "../model/time.ts";

/**
 * Moves a deadline so that whatever must meet it has `grace` of waking time. A sleep counts if it
 * overlaps the grace before the deadline; one that begins after a missed deadline excuses nothing.
 */
export function deadlineAfterSleep(deadline: number, grace: number, sleeps: Sleep[]): number {
  return sleeps.reduce(
    (moved, sleep) => (sleep.from < moved ? Math.max(moved, sleep.to + grace) : moved),
    deadline,
  );
}
