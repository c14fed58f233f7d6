// Edits that may well be right, so no gate refuses them, but that a person sees first even under `mode: auto`.
import { basename } from "node:path";
import type { Edit } from "../../model/repair.ts";
import type { Verdict } from "../../model/verdict.ts";
import type { TextChange } from "../stage/diff.ts";
import { PROSE, withoutComments } from "./comments.ts";
import { idleNarrowHandlers } from "./handlers.ts";
import { findAll, surplus } from "./sightings.ts";
import type { Territory } from "./territory.ts";

const FAILS =
  /\b(?:throw|raise|assert)\b|\bexit[ (]{1,4}(?!0)["$\w]|\bexitCode ?= ?(?!0)\w|\breturn 1\b|\breject\(|\|\| {0,4}exit\b/gi;
const REPORTS =
  /^.{0,400}?(?:\b(?:ERROR|FATAL|Write-Error)\b|\b(?:console|log\w{0,4})\.(?:error|exception|critical)\b)/gm;
const SHELL_IN_MARKDOWN = /!`[^`]{0,2000}`|```![^`]{0,2000}```/g;

export function whyAsk(
  edit: Edit,
  change: TextChange,
  verdict: Verdict,
  territory: Territory,
): string | undefined {
  const { name, after } = change;
  if (mayBeExecuted(edit, change, territory)) return `${name} is something that Claude Code may execute`;
  const isAccused =
    !PROSE.test(name) &&
    verdict.evidence.some(({ path, text }) => path === edit.path || text?.includes(basename(edit.path)));
  if (isAccused && !after?.trim()) return `it deletes or empties the broken file ${name}`;
  const doubt = PROSE.test(name) || change.binary || after === null ? undefined : doubtAbout(change);
  return doubt && `${name} ${doubt}, which may hide the fault`;
}

/** Staging lifts Claude Code's own guard on its folder, so this stands in for it. */
function mayBeExecuted({ path, real }: Edit, { before, after }: TextChange, territory: Territory): boolean {
  const names = [path, real];
  if (names.some(territory.isRunByClaude)) return true;
  if (!names.some(territory.isClaudes)) return false;
  const earlier = new Set(before?.match(SHELL_IN_MARKDOWN));
  const addsShell = after?.match(SHELL_IN_MARKDOWN)?.some((command) => !earlier.has(command)) === true;
  return addsShell || names.some((each) => !/\.md$/i.test(each));
}

function doubtAbout({ name, before, after, hunks }: TextChange): string | undefined {
  const code = { before: withoutComments(name, before ?? ""), after: withoutComments(name, after ?? "") };
  const fewer = (pattern: RegExp): boolean =>
    findAll(pattern, code.after).length < findAll(pattern, code.before).length;
  if (fewer(FAILS)) return "has fewer ways to fail than before";
  if (fewer(REPORTS)) return "reports fewer errors than before";
  if (surplus(idleNarrowHandlers, "after", code, hunks)) return "ignores one more kind of error";
  const linesOf = (text: string): Set<string> => new Set(text.split("\n").map((line) => line.trim()));
  const [old, kept, written] = [linesOf(code.before), linesOf(code.after), linesOf(before ?? "")];
  const commentsOut = [...linesOf(after ?? "")].some((line) => {
    const inside = /^(?:#|\/\/)\s*(.*\w.*)/.exec(line)?.[1];
    return inside !== undefined && !written.has(line) && old.has(inside) && !kept.has(inside);
  });
  return commentsOut ? "has code commented out" : undefined;
}
