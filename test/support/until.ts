import { vi } from "vitest";

/** Waits until `look` returns something truthy without throwing, and returns that. */
export function until<T>(look: () => T | Promise<T>, timeout = 45_000) {
  return vi.waitFor(
    async () => {
      const seen = await look();
      if (!seen) throw new Error(`never became true: ${look}`);
      return seen as NonNullable<T>;
    },
    { timeout, interval: 25 },
  );
}
