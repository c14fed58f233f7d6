// An alert in words. 🔧 is only for a verified fix, and 🚨 for what is still red.
import type { Alert, AlertData } from "../../model/alert.ts";
import { formatNumber } from "../../model/text.ts";
import { formatDuration, formatTime } from "../../model/time.ts";
import type { Evidence, Severity } from "../../model/verdict.ts";
import type { Item } from "./merge.ts";

/** Plain text, not yet made safe for any service. */
export interface Note {
  icon: string;
  subject: string;
  /** What happened to the subject: `is red`. */
  news: string;
  reason: string;
  facts: string[];
  quotes: string[];
  next?: string;
  /** Set when it needs a person. */
  urgency?: Severity;
}

const RED = "🚨";
const UNKNOWN = "❓";

export function noteOf({ alert, letters }: Item): Note {
  const { data } = alert;
  const [icon, news] = headline(alert);
  const needsPerson = icon === RED || icon === UNKNOWN;
  const untoldOpening = letters.findLast((letter) => letter.alert.type === "incident.opened")?.alert;
  const facts = [
    !needsPerson && untoldOpening && `Was: ${untoldOpening.data.reason}`,
    data.cause && `Cause: ${data.cause}`,
    change(data),
    data.since && `Since ${formatTime(Date.parse(data.since))} (${lasted(alert)})`,
    data.flapping && "It keeps coming back, so its end will be told once it stays away.",
  ];
  return {
    icon,
    subject: data.check,
    news: needsPerson ? `${news} (${data.severity})` : news,
    reason: data.reason,
    facts: facts.filter((fact) => typeof fact === "string"),
    quotes: data.digest ? digestLines(data.digest) : (data.evidence ?? []).map(evidenceLine),
    next: data.next,
    urgency: needsPerson ? data.severity : undefined,
  };
}

function headline({ type, data }: Alert): [icon: string, news: string] {
  const [icon, state] = data.state === "unknown" ? [UNKNOWN, "unknown"] : [RED, "red"];
  const repair = data.repair ? `repair ${data.repair}` : "a repair";
  switch (type) {
    case "incident.opened":
      return [icon, data.state === "unknown" ? "cannot be checked" : "is red"];
    case "incident.reminder":
      return [
        icon,
        `is still ${state}${data.reminder ? `, reminder ${data.reminder.number} of ${data.reminder.of}` : ""}`,
      ];
    case "incident.escalated":
      return [icon, data.chronic ? `is chronic, ${state} for days` : "got worse"];
    case "incident.resolved":
      return ["✅", "is fine again"];
    case "repair.fixed":
      return ["🔧", `was fixed by ${repair}`];
    case "repair.improved":
      return [RED, `is better after ${repair}, but still red`];
    case "repair.probation":
      return ["⏳", `was changed by ${repair}, not yet proven`];
    case "repair.rolled_back":
      return [RED, `was not fixed: ${repair} was rolled back`];
    case "repair.needs_decision":
      return [RED, "was not fixed and needs your decision"];
    case "patrol.digest":
      return ["📋", "digest"];
    case "sink.test":
      return ["👋", "message"];
  }
}

function change({ before, value, limit }: AlertData): string | undefined {
  if (before === undefined || value === undefined || before === value) return undefined;
  const bound = limit === undefined ? "" : ` (limit ${formatNumber(limit)})`;
  return `Before and after: ${formatNumber(before)} → ${formatNumber(value)}${bound}`;
}

function lasted({ timestamp, data }: Alert): string {
  const duration = Date.parse(timestamp) - Date.parse(data.since ?? timestamp);
  return duration < 1000 ? "just begun" : formatDuration(duration);
}

function evidenceLine({ text, path, line, count = 1 }: Evidence): string {
  const file = path?.split(/[/\\]/).at(-1);
  const place = file && (line === undefined ? file : `${file}:${line}`);
  return [count > 1 && `${formatNumber(count)}×`, place, text].filter(Boolean).join(" ");
}

function digestLines(digest: NonNullable<AlertData["digest"]>): string[] {
  return [
    ...digest.needsDecision.map((line) => `Needs decision: ${line}`),
    ...digest.fixed.map((line) => `Fixed: ${line}`),
    ...digest.recovered.map((line) => `Recovered: ${line}`),
    ...(digest.noAnomaly.length > 0 ? [`No anomaly: ${digest.noAnomaly.join(", ")}`] : []),
  ];
}
