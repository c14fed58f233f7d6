import type { ConfiguredCheck } from "../src/config/config.ts";
import { standingOf, waitFor } from "../src/repair/restraint.ts";
import type { Runtime } from "./runtime.ts";

/** Why a red check's repair has not put it right, or what it waits for. */
export function repairStanding(
  { store, config, clock }: Runtime,
  check: ConfiguredCheck,
): string | undefined {
  const standing = standingOf(store, check, config.maxRepairsPerDay, clock.now());
  return standing && (waitFor(standing, false)?.why ?? "its repair is about to start");
}
