import type { LedgerEntry, LedgerSection } from "../store/ledger.ts";

/** In the order in which they are shown. */
export const SECTION_TITLES: Record<LedgerSection, string> = {
  fixed: "Fixed",
  needs_decision: "Needs decision",
  recovered: "Failed, then recovered",
  no_anomaly: "No anomaly",
  note: "Notes",
};

export interface Section {
  section: LedgerSection;
  title: string;
  entries: LedgerEntry[];
}

export function bySection(entries: LedgerEntry[]): Section[] {
  return (Object.entries(SECTION_TITLES) as [LedgerSection, string][]).map(([section, title]) => ({
    section,
    title,
    entries: entries.filter((entry) => entry.section === section),
  }));
}

/** Every round says again what still stands. Over several rounds, each such thing is shown once, as last said. */
export function withoutRepeats(entries: LedgerEntry[]): LedgerEntry[] {
  const latest = new Map<unknown, LedgerEntry>();
  for (const entry of entries) {
    const { section, check, text, repair } = entry;
    const repeats = check && !repair && section !== "note";
    latest.set(repeats ? JSON.stringify([section, check, section === "recovered" && text]) : entry, entry);
  }
  return [...latest.values()].sort((a, b) => a.at - b.at);
}
