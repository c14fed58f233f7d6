import { asItStands } from "../../src/ledger/as-it-stands.ts";
import { bySection, type Section, withoutRepeats } from "../../src/ledger/sections.ts";
import { type LedgerSection, ledgerSince } from "../../src/store/ledger.ts";
import type { Store } from "../../src/store/store.ts";

export interface LedgerReport {
  sections: Section[];
  totals: Record<LedgerSection, number> & { costUsd: number };
}

export function ledgerReport(store: Store, since: number): LedgerReport {
  const entries = ledgerSince(store, since);
  const sections = bySection(asItStands(store, withoutRepeats(entries)));
  const counts = Object.fromEntries(sections.map((each) => [each.section, each.entries.length])) as Record<
    LedgerSection,
    number
  >;
  return {
    sections,
    totals: { ...counts, costUsd: entries.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0) },
  };
}
