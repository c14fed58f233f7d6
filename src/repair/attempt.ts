// One attempt at a red check, from the first line in the journal to its outcome.
import type { Proposal, Repair } from "../model/repair.ts";
import { MINUTE } from "../model/time.ts";
import type { Verdict } from "../model/verdict.ts";
import { openIncidentOf } from "../store/incidents.ts";
import { failedGates, insertRepair, latestRepairOf, saveRepair } from "../store/repairs.ts";
import { silencedUntil } from "../store/silences.ts";
import { carryOut, retried } from "./carry-out.ts";
import { changeOf } from "./changes/index.ts";
import type { RepairableCheck, RepairContext, Site } from "./context.ts";
import { type Examination, examine } from "./examine.ts";
import { snapshotFolder } from "./files/snapshot.ts";
import { NothingChanged } from "./files/transition.ts";
import { OVERRULABLE } from "./gates/gates.ts";
import { conclude } from "./journal.ts";
import { repairerOf } from "./registry.ts";
import { lookAgain } from "./roll-back.ts";
import { newWorkspace } from "./stage/in-stage.ts";
import { greenChecks } from "./verify.ts";

/** `verdict` is fresh, red and recorded. `asked` is true when a person started it. */
export async function attempt(
  context: RepairContext,
  check: RepairableCheck,
  verdict: Verdict,
  asked: boolean,
): Promise<Repair> {
  const incident = openIncidentOf(context.store, check.name)?.id ?? null;
  const last = latestRepairOf(context.store, check.name);
  const earlier = last?.incident === incident ? last : undefined;
  const workspace = newWorkspace(context);
  let repair = begin(context, check, verdict, { incident, workspace, earlier });
  const site: Site = { context, check, verdict, snapshot: snapshotFolder(context.state, repair.id) };
  const handOver = (reason: string, question: string | undefined, seen?: Verdict): Repair => {
    const quiet = !asked && earlier?.id === repair.id && earlier.reason === reason;
    return conclude(context, repair, { outcome: "needs_decision", reason, question, quiet, verdict: seen });
  };

  try {
    const found = await examine(site, { workspace, asked, earlier });
    const { proposal = null, cause, gates, diff, steps, costUsd } = found;
    repair = {
      ...repair,
      proposal,
      cause,
      gates,
      diff,
      steps,
      costUsd,
      counted: repair.counted && !found.couldNotStart,
    };
    context.signal.throwIfAborted();
    if (found.couldNotStart || found.failedGate === "reversible") repair = retried(context, repair);
    const held = whyHeld(found, repair.id, verdict);
    if (held || !proposal) return handOver(held?.reason ?? "", held?.question);

    const green = await greenChecks(site, proposal);
    await confirm(site, proposal);
    return await carryOut(site, repair, proposal, { baseline: found.baseline, green });
  } catch (error) {
    const stoppedEarly =
      context.signal.aborted && latestRepairOf(context.store, check.name)?.phase === "proposing";
    if (!(error instanceof NothingChanged) && !stoppedEarly) throw error;
    repair = retried(context, repair);
    const why = error instanceof NothingChanged ? error.message : "tailmend was stopped";
    return handOver(
      `nothing was changed: ${why}`,
      "It will be tried again if the check stays red.",
      await lookAgain(context, repair),
    );
  }
}

/** An attempt that never started gives up its number, so that a missing program does not fill the list. */
function begin(
  { store, clock }: RepairContext,
  check: RepairableCheck,
  verdict: Verdict,
  {
    incident,
    workspace,
    earlier,
  }: { incident: number | null; workspace: string; earlier: Repair | undefined },
): Repair {
  const repair: Omit<Repair, "id"> = {
    ...{ check: check.name, kind: check.repair.kind, severity: verdict.severity, incident, workspace },
    ...{ startedAt: clock.now(), appliedAt: null, endedAt: null, phase: "proposing", outcome: null },
    ...{
      change: "none",
      cause: "",
      reason: "",
      question: null,
      gates: [],
      proposal: null,
      diff: "",
      steps: [],
    },
    // These two run a program in order to propose. The others count once they change something.
    counted: check.repair.kind === "edit" || check.repair.kind === "claude",
    before: verdict.value,
    lastEventAt: verdict.lastEventAt,
    basis: repairerOf(check.repair).basis?.(verdict),
  };
  return store.writeDurably(() => {
    if (earlier?.outcome !== "needs_decision" || earlier.counted || earlier.retryAt === undefined) {
      return insertRepair(store, repair);
    }
    saveRepair(store, { ...repair, id: earlier.id });
    return { ...repair, id: earlier.id };
  });
}

/** Why an examination goes to a person rather than to the live system, and what they must decide. */
function whyHeld(
  found: Examination,
  id: string,
  verdict: Verdict,
): { reason: string; question: string } | undefined {
  const choice = `\`tailmend repair approve ${id}\` applies it, and \`tailmend repair reject ${id}\` closes it.`;
  const withAdvice = (question: string): string => [question, verdict.advice].filter(Boolean).join("\n");
  if (!found.proposal) {
    const question = found.question || "Can you fix it by hand, or does the check no longer apply?";
    return { reason: `nothing was fixed: ${found.failure}`, question: withAdvice(question) };
  }
  const failed = failedGates(found.gates);
  const reason = failed.map((gate) => gate.reason).join("; ");
  if (failed.some(({ gate }) => !OVERRULABLE.includes(gate))) {
    return {
      reason,
      question: withAdvice("No approval can let this through. Will you make the change yourself?"),
    };
  }
  if (failed.length > 0) return { reason, question: `Is it right all the same? ${choice}` };
  if (!found.needsApproval) return undefined;
  return {
    reason: `passed all five gates, and waits for approval: ${found.needsApproval}`,
    question: `Should it be applied? ${choice}`,
  };
}

/** A repairer may have worked for minutes, and the world has gone on meanwhile. */
async function confirm(site: Site, proposal: Proposal): Promise<void> {
  const { context, check, verdict } = site;
  const now = context.clock.now();
  if (silencedUntil(context.store, check.name, now))
    throw new NothingChanged("the check was silenced meanwhile");
  if (now - verdict.at > MINUTE && (await check.evaluate()).state !== "red") {
    throw new NothingChanged("the check is no longer red");
  }
  const drift = await changeOf(proposal).drift(proposal, site);
  if (drift) throw new NothingChanged(drift);
}
