// A metric summed over some of a fleet's machines, on the hub.
import { COUNTED } from "../metrics/counted.ts";
import { filterText, select } from "../metrics/filters.ts";
import { hostNames, hostsNamed, lastEventAcross } from "../metrics/hosts.ts";
import { breakdown } from "../metrics/report.ts";
import type { Limit } from "../metrics/trial.ts";
import { windowAt } from "../metrics/window.ts";
import { formatNumber, plural } from "../model/text.ts";
import { formatDuration, MINUTE } from "../model/time.ts";
import type { Finding } from "../model/verdict.ts";
import { fleetRole, linkProblem } from "../store/fleet-role.ts";
import type { CheckContext } from "./kind.ts";
import { judged } from "./metric-findings.ts";

export function fleetFinding(spec: Limit, patterns: string[], { store, now }: CheckContext): Finding {
  const { metric, max, window } = spec;
  const unknown = (reason: string, advice: string): Finding => ({
    state: "unknown",
    reason,
    advice,
    evidence: [],
  });
  if (fleetRole(store)?.role !== "hub")
    return unknown(
      "`hosts` needs a hub, and this machine has not run as one",
      "Set `fleet.role: hub` and start `tailmend run`, or remove `hosts`.",
    );
  const names = hostNames(hostsNamed(store, patterns));
  if (names.length === 0)
    return unknown(`no host matches ${patterns.join(", ")}`, "`tailmend fleet` lists the members.");

  const selection = select(store, metric, spec, windowAt(now, window));
  const shares = breakdown(store, selection, "host");
  const value = shares.reduce((sum, share) => sum + share.value, 0);
  const { noun } = COUNTED[metric];
  const problem = linkProblem(store, now);
  const trouble = problem ? { reason: `members cannot be heard: ${problem}`, evidence: [] } : undefined;
  return judged(value, max, trouble, {
    reason: `${plural(value, noun)}${filterText(spec)} on ${plural(names.length, "host")} in ${formatDuration(window)} (max ${formatNumber(max)})`,
    evidence: shares.map((share) => ({ text: `${share.key}: ${plural(share.value, noun)}` })),
    advice:
      "The files and lines behind it stay on each machine. Start with the first host: `tailmend metrics --by session` there.",
    dueAt: now + MINUTE,
    lastEventAt: value > max ? lastEventAcross(store, selection) : undefined,
  });
}
