// The ways in which a job can be wrong. Each rule gives a fault, or the time at which it next could.
import { earliest, formatDuration, MINUTE } from "../../model/time.ts";
import type { Severity } from "../../model/verdict.ts";
import { deadlineAfterSleep } from "../waking.ts";
import {
  afterWakingTime,
  dueTimeOf,
  type Owed,
  owedAfter,
  owedAfterRun,
  owedBy,
  SLIGHTLY_EARLY,
} from "./owed.ts";
import type { Proof } from "./proof.ts";
import type { Run } from "./runs.ts";
import { lastRunAt, latest, type Situation } from "./situation.ts";

export interface Fault {
  fault: "off" | "too_long" | "missed" | "slept_through" | "failed" | "stale";
  severity: Severity;
  reason: string;
}

export type Ruling = Fault | { fault?: undefined; until?: number; due?: number };

/** In order: the first fault is the verdict. */
export const RULES: ((situation: Situation) => Ruling)[] = [
  switchedOff,
  runningTooLong,
  missed,
  failed,
  ranTooLong,
  stale,
];

/** This many failures in a row is failing every time, however well the job ran before. */
const ALWAYS_FAILING = 3;

function switchedOff({ job }: Situation): Ruling {
  return job?.off ? { fault: "off", severity: "S1", reason: `${job.name} ${job.off}` } : {};
}

/** With no `max_runtime`, a run is too long once it has held up the next one. */
function runningTooLong({ runningSince, spec, expectation, context, show }: Situation): Ruling {
  if (runningSince === undefined) return {};
  const next = expectation && owedAfterRun(expectation, runningSince);
  const until = spec.max_runtime
    ? afterWakingTime(runningSince, spec.max_runtime, context.sleeps)
    : next?.deadline;
  if (until === undefined || context.now < until) return { until };
  const limit = spec.max_runtime
    ? `max_runtime ${formatDuration(spec.max_runtime)}`
    : `the next run was due ${show(next?.due ?? until)}`;
  const reason = `running too long: ${formatDuration(context.now - runningSince)} since ${show(runningSince)} (${limit})`;
  return { fault: "too_long", severity: "S2", reason };
}

function missed(situation: Situation): Ruling {
  const { context, show, job, proofs } = situation;
  if (situation.runningSince !== undefined || !situation.runsAreSeen) return {};
  const seenAt = latest(lastRunAt(situation), ...proofs.map(({ at }) => at));
  const owed = owedRun(situation, seenAt);
  if (!owed || context.now < owed.deadline) return { until: owed?.deadline, due: owed?.due };
  if ((job?.lastStartAt ?? 0) > context.now) {
    throw new Error(
      `cannot tell: the scheduler shows only a run after the time being judged, at ${show(job?.lastStartAt ?? 0)}`,
    );
  }
  const sign =
    proofs.length > 0 && seenAt !== lastRunAt(situation)
      ? `the newest ${proofs[0]?.kind} is from`
      : "last run";
  const seen =
    seenAt === undefined ? `no ${proofs[0]?.kind ?? "run"} has been seen` : `${sign} ${show(seenAt)}`;
  return overdue(owed, `missed the run due ${show(owed.due)}; ${seen}`, situation);
}

function overdue({ sleptThrough, due }: Owed, reason: string, { show }: Situation): Fault {
  if (!sleptThrough) return { fault: "missed", severity: "S1", reason };
  return {
    fault: "slept_through",
    severity: "S2",
    reason: `missed every run since ${show(due)}: the machine was asleep each time`,
  };
}

function owedRun(
  { expectation, job, memory, proofs, spec, context }: Situation,
  seenAt?: number,
): Owed | undefined {
  if (!expectation) {
    const [due, grace] = [memory?.promised, spec.grace + (job?.delay ?? 0)];
    if (due === undefined || (seenAt ?? 0) >= due - SLIGHTLY_EARLY) return undefined;
    return { due, deadline: deadlineAfterSleep(due + grace, grace, context.sleeps) };
  }
  if (job?.activeSince !== undefined && job.activeSince > (seenAt ?? 0))
    return owedAfter(expectation, job.activeSince);
  if (seenAt !== undefined) return owedAfterRun(expectation, seenAt);
  const watchedSince = Math.min(context.watchedSince, context.now);
  return proofs.length > 0 ? owedBy(expectation, watchedSince) : owedAfter(expectation, watchedSince);
}

/** The failures that no good run has followed. */
export function failureStreak(runs: Run[]): Run[] {
  return runs.slice(runs.findLastIndex(({ ok }) => ok) + 1);
}

function failed({ runs, spec, show }: Situation): Ruling {
  const streak = failureStreak(runs);
  const last = streak.at(-1);
  if (!last || streak.length < spec.failures) return {};
  const severity = streak.length >= ALWAYS_FAILING || streak.length === runs.length ? "S1" : "S2";
  const times = streak.length > 1 ? ` ${streak.length} times in a row` : "";
  return { fault: "failed", severity, reason: `failed${times}: ${lastRunText(last, show)}` };
}

export function lastRunText({ summary, at, untimed }: Run, show: Situation["show"]): string {
  return untimed ? `the last run ${summary}` : `the last run, at ${show(at)}, ${summary}`;
}

function ranTooLong({ runs, spec, context, show }: Situation): Ruling {
  const last = runs.at(-1);
  if (!last?.ok || last.startedAt === undefined || !spec.max_runtime) return {};
  if (last.at <= afterWakingTime(last.startedAt, spec.max_runtime, context.sleeps)) return {};
  const took = `${formatDuration(last.at - last.startedAt)} (max_runtime ${formatDuration(spec.max_runtime)})`;
  return {
    fault: "too_long",
    severity: "S2",
    reason: `ran too long: the last run, at ${show(last.at)}, took ${took}`,
  };
}

/** A failure is judged by `failures`, and a run in progress may still write its output. */
function stale(situation: Situation): Ruling {
  const { runs, runningSince, proofs, expectation, context, show } = situation;
  const last = runs.at(-1);
  if (runningSince !== undefined || last?.ok === false) return {};
  const waits: (Owed | undefined)[] = [];
  for (const proof of proofs) {
    const owed =
      expectation &&
      (proof.at === undefined
        ? owedBy(expectation, Math.min(context.watchedSince, context.now))
        : owedAfterRun(expectation, proof.at));
    const late = owed !== undefined && context.now >= owed.deadline;
    waits.push(owed);
    if (!late && !(last && leftNothing(last, proof, situation))) continue;
    const found =
      proof.at === undefined
        ? `there is no ${proof.kind}`
        : `the newest ${proof.kind} is from ${show(proof.at)}`;
    const reason = last ? `${lastRunText(last, show)}, but ${found}` : found;
    const fault: Fault = {
      fault: "stale",
      severity: "S2",
      reason: `stale ${proof.kind}: ${reason}${late ? `; one was due ${show(owed.due)}` : ""}`,
    };
    return late && owed.sleptThrough ? overdue(owed, "", situation) : fault;
  }
  return {
    until: earliest(...waits.map((owed) => owed?.deadline)),
    due: earliest(...waits.map((owed) => owed?.due)),
  };
}

/** A run that is over need not be waited for. A transcript is, since it may not have been read yet. */
function leftNothing(run: Run, proof: Proof, { expectation, spec }: Situation): boolean {
  if (run.untimed || proof.kind === "transcript") return false;
  if (proof.at === undefined) return true;
  if (run.startedAt !== undefined) return proof.at < run.startedAt - Math.min(MINUTE, spec.grace);
  const cadence = expectation?.cadence;
  const due =
    cadence?.kind === "calendar" ? dueTimeOf(cadence.schedule, run.at) : cadence && run.at - cadence.every;
  return due !== undefined && proof.at < due - SLIGHTLY_EARLY;
}
