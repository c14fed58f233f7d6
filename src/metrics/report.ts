// Every metric at once, as `tailmend metrics` and the web API give it.
import { COUNTED_METRICS, type CountedMetric, type LoadedMetric } from "../model/metric-names.ts";
import { EVENT, type EventKind } from "../readers/transcript/events.ts";
import type { Period, Selection } from "../store/event-sums.ts";
import { type Grouping, type KindTotals, totalsOfGroups, totalsOfKinds } from "../store/event-totals.ts";
import type { Store } from "../store/store.ts";
import { COUNTED, UNNAMED } from "./counted.ts";
import { daysOfUse } from "./days.ts";
import { measureLoaded } from "./loaded/index.ts";
import { recentProjects } from "./recent-projects.ts";
import { END_OF_TIME } from "./window.ts";

export const GROUPINGS = ["day", "project", "session", "tool", "hook", "model"] as const;
export type GroupBy = (typeof GROUPINGS)[number];

export type Counts = Record<CountedMetric, number>;
type Loads = Record<LoadedMetric, number>;

export interface Group {
  key: string;
  /** A project in recent use also has what is loaded there. */
  metrics: Counts & Partial<Loads>;
}

export interface MetricsReport {
  metrics: Loads & Counts;
  groups?: Group[];
}

export interface ReportRequest {
  since: number;
  now: number;
  by?: GroupBy;
  claudeDir: string;
  home: string;
}

/** The events that always have a tool, a hook or a model, even when the transcript leaves it unnamed. */
const OWNED: Partial<Record<Grouping, EventKind[]>> = {
  tool: [EVENT.toolCall, EVENT.toolError, EVENT.toolRejection],
  hook: [EVENT.stopHookFeedback, EVENT.hookError],
  model: [EVENT.reply, EVENT.apiError, EVENT.toolCall, EVENT.toolError, EVENT.toolRejection],
};

export function metricsReport(
  store: Store,
  { since, now, by, claudeDir, home }: ReportRequest,
): MetricsReport {
  const period = { after: since - 1, until: END_OF_TIME };
  const { projects } = recentProjects(store, now);
  const loads = (folders: string[]): Loads => ({
    inject_bytes: measureLoaded("inject_bytes", { claudeDir, home, projects: folders }).value,
    agents_loaded: measureLoaded("agents_loaded", { claudeDir, home, projects: folders }).value,
  });
  const metrics = { ...loads(projects), ...countsOf(totalsOfKinds(store, period)) };
  if (by === undefined) return { metrics };
  const groups = groupsBy(store, by, period).map((group) =>
    by === "project" && projects.includes(group.key)
      ? { ...group, metrics: { ...loads([group.key]), ...group.metrics } }
      : group,
  );
  return { metrics, groups };
}

/** Days come oldest first, and other groups busiest first. */
function groupsBy(store: Store, by: GroupBy, period: Period): Group[] {
  if (by === "day") {
    return daysOfUse(store, period).map((day) => ({
      key: day.date,
      metrics: countsOf(totalsOfKinds(store, day)),
    }));
  }
  const owned = OWNED[by];
  // An interrupt has a tool, and so a model, only when it stopped a call.
  const kinds = owned ? [...owned, EVENT.interrupt] : Object.values(EVENT);
  const rows = totalsOfGroups(store, by, { ...period, kinds });
  const named = rows.filter(({ key, kind }) => key !== null || kind !== EVENT.interrupt);
  const events = (totals: KindTotals[]): number => totals.reduce((sum, row) => sum + row["1"], 0);
  return byKey(named)
    .sort(([keyA, a], [keyB, b]) => events(b) - events(a) || (keyA < keyB ? -1 : 1))
    .map(([key, totals]) => ({ key, metrics: countsOf(totals) }));
}

/** One metric's shares, greatest first. */
export function breakdown(
  store: Store,
  selection: Selection,
  by: Grouping,
): { key: string; value: number }[] {
  return byKey(totalsOfGroups(store, by, selection))
    .map(([key, totals]) => ({ key, value: sumOf(totals, selection) }))
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value);
}

function byKey(rows: (KindTotals & { key: string | null })[]): [string, KindTotals[]][] {
  const groups = new Map<string, KindTotals[]>();
  for (const row of rows) {
    const key = row.key ?? UNNAMED;
    const group = groups.get(key) ?? [];
    group.push(row);
    groups.set(key, group);
  }
  return [...groups];
}

function countsOf(totals: KindTotals[]): Counts {
  return Object.fromEntries(
    COUNTED_METRICS.map((metric) => [metric, sumOf(totals, COUNTED[metric])]),
  ) as Counts;
}

function sumOf(totals: KindTotals[], { kinds, amount }: Pick<Selection, "kinds" | "amount">): number {
  return totals.reduce((sum, row) => (kinds.includes(row.kind) ? sum + row[amount] : sum), 0);
}
