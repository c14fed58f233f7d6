import type { Threshold } from "../metrics/backtest.ts";
import { COUNTED } from "../metrics/counted.ts";
import { groupedEvidence, listedEvidence, quotedEvidence } from "../metrics/evidence.ts";
import { filterText, projectMatcher, select } from "../metrics/filters.ts";
import { measureLoaded } from "../metrics/loaded/index.ts";
import { recentProjects } from "../metrics/recent-projects.ts";
import type { Limit } from "../metrics/trial.ts";
import { nextChange, windowAt } from "../metrics/window.ts";
import { type ClaudeSettings, TRANSCRIPTS } from "../model/check.ts";
import type { CountedMetric, LoadedMetric } from "../model/metric-names.ts";
import { formatNumber, plural } from "../model/text.ts";
import { formatDuration } from "../model/time.ts";
import type { Evidence, Finding } from "../model/verdict.ts";
import { type Selection, sumEvents } from "../store/event-sums.ts";
import { type SourceProblem, sourceStatus, unrecognisedLines } from "../store/sources.ts";
import type { Store } from "../store/store.ts";
import { type CheckContext, EVIDENCE_LIMIT } from "./kind.ts";

/** Why a value may be too low to trust. */
type Trouble = Pick<Finding, "reason" | "evidence" | "advice">;

/** This many lines in a row that yield no message mean that the format has changed. */
export const UNRECOGNISED_LIMIT = 20;

/** How many of the newest errors are grouped. A brief look follows every write, so it must stay cheap. */
const ERRORS_GROUPED = { brief: 1000, full: 200_000 } as const;

export function countedFinding(spec: Limit, claude: ClaudeSettings, context: CheckContext): Finding {
  const { store, now } = context;
  const { metric, max, window } = spec;
  const selection = select(store, metric, spec, windowAt(now, window));
  const sum = sumEvents(store, selection);
  const counted = `${plural(sum.value, COUNTED[metric].noun)}${filterText(spec)}`;
  return judged(sum.value, max, transcriptTrouble(store), {
    reason: `${counted} in ${formatDuration(window)} (max ${formatNumber(max)})`,
    evidence: evidenceFor(metric, selection, claude, context),
    advice: COUNTED[metric].advice,
    dueAt: nextChange(store, selection, sum, max, now),
    lastEventAt: sum.newest ?? undefined,
  });
}

function evidenceFor(
  metric: CountedMetric,
  selection: Selection,
  claude: ClaudeSettings,
  { store, depth }: CheckContext,
): Evidence[] {
  if (COUNTED[metric].hasText) return groupedEvidence(store, metric, selection, ERRORS_GROUPED[depth]);
  return metric === "frustration" && depth === "full"
    ? quotedEvidence(store, selection, claude.frustration, EVIDENCE_LIMIT.full)
    : listedEvidence(store, metric, selection, EVIDENCE_LIMIT[depth]);
}

export function loadedFinding(
  metric: LoadedMetric,
  { max, project }: Threshold,
  claude: ClaudeSettings,
  { store, now, home }: CheckContext,
): Finding {
  const recent = recentProjects(store, now);
  const named = project && project.pattern.glob === undefined ? [project.pattern.root] : [];
  const projects = project ? [...named, ...recent.projects.filter(projectMatcher(project))] : recent.projects;
  const loaded = measureLoaded(metric, { claudeDir: claude.dir, home, projects });
  const { value, heaviest, evidence, advice, watches, problems } = loaded;
  const amount = plural(value, metric === "inject_bytes" ? "byte" : "agent");
  // The transcripts say which projects are in use, so a heavier one may be hidden with them.
  return judged(value, max, unreadable(problems) ?? transcriptTrouble(store), {
    reason: `${amount} loaded at start${heaviest === home ? "" : ` in ${heaviest}`} (max ${formatNumber(max)})`,
    ...{ evidence, advice, watches, dueAt: recent.changesAt },
  });
}

/** What could not be read can only add to a value, so red stays red and only ok becomes unknown. */
export function judged(
  value: number,
  limit: number,
  trouble: Trouble | undefined,
  seen: Omit<Finding, "state">,
): Finding {
  if (value > limit) return { ...seen, state: "red", value, limit };
  return { ...seen, state: trouble ? "unknown" : "ok", value, limit, advice: undefined, ...trouble };
}

export function transcriptTrouble(store: Store): Trouble | undefined {
  const { lines, path } = unrecognisedLines(store, TRANSCRIPTS);
  if (lines < UNRECOGNISED_LIMIT) return unreadable(sourceStatus(store, TRANSCRIPTS)?.problems ?? []);
  return {
    reason: `transcripts are growing, but their last ${plural(lines, "line")} held no recognised record`,
    evidence: path === null ? [] : [{ path, text: "holds lines that were not recognised" }],
    advice: "Claude Code's format may have changed. Upgrade tailmend: it will read these transcripts again.",
  };
}

function unreadable(problems: SourceProblem[]): Trouble | undefined {
  const [first, ...others] = problems;
  if (!first) return undefined;
  const more = others.length > 0 ? ` and ${formatNumber(others.length)} more` : "";
  return {
    reason: `cannot read ${first.path}${more}: ${first.cause}`,
    evidence: problems.map(({ path, cause }) => ({ path, text: cause })),
    advice: "Let this user read them, or move them out of the way.",
  };
}
