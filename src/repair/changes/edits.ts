import { isUtf8 } from "node:buffer";
import { basename, join, relative, sep } from "node:path";
import { isInside } from "../../model/path-pattern.ts";
import type { Edit, PathState, Step } from "../../model/repair.ts";
import { plural } from "../../model/text.ts";
import type { Site } from "../context.ts";
import {
  ABSENT,
  missingFolders,
  ownPlace,
  realPlace,
  sameState,
  stateOf,
  statsOf,
} from "../files/path-state.ts";
import { capture, kept } from "../files/snapshot.ts";
import { applySteps, restoreSteps } from "../files/transition.ts";
import { contentRuleAgainst } from "../gates/content-rules.ts";
import { refusal, ruleAgainst } from "../gates/dont-touch.ts";
import { maskingIn } from "../gates/masking.ts";
import { scriptsRunBy } from "../gates/scripts.ts";
import { covers, type Territory, territoryOf } from "../gates/territory.ts";
import { compare, type TextChange } from "../stage/diff.ts";
import { scopeOf } from "../stage/scope.ts";
import type { Change, ProposalOf, Study } from "./change.ts";

export const editsChange: Change<ProposalOf<"edits">> = {
  study,
  drift: ({ edits }) => {
    const moved = edits.filter((edit) => !isAsStaged(edit)).map(({ path }) => path);
    return moved.length > 0 ? `${moved.join(", ")} changed after the proposal was made` : undefined;
  },
  snapshot: ({ edits }, snapshot) => {
    const folders = new Set(edits.flatMap(({ real, after }) => (after === null ? [] : missingFolders(real))));
    const made = [...folders].map(
      (path): Step => ({ path, before: ABSENT, after: { type: "folder", mode: 0o755 } }),
    );
    const saved = `a snapshot of ${plural(edits.length, "file")} was written and read back`;
    return { steps: [...made, ...edits.map((edit) => stepOf(edit, snapshot))], saved };
  },
  apply: async (_, steps, { snapshot }) => {
    applySteps(steps, snapshot);
    return { steps };
  },
  restore: (_, steps, snapshot) => restoreSteps(steps, snapshot),
  summary: ({ edits }) => `changed ${edits.map(({ name }) => name).join(", ")}`,
};

function isAsStaged({ path, real, before, mode }: Edit): boolean {
  const staged: PathState = before === null ? ABSENT : { type: "file", hash: before, mode };
  return realPlace(path) === real && sameState(stateOf(real), staged);
}

/** A linked file is replaced at its real place, but deleting it deletes only the link. */
function stepOf({ path, real, after, mode }: Edit, snapshot: string): Step {
  if (after === null)
    return { path: ownPlace(path), before: capture(snapshot, ownPlace(path)), after: ABSENT };
  if ((statsOf(real)?.nlink ?? 1) > 1)
    throw new Error(`${real} has a second hard link, which replacing it would cut`);
  kept(snapshot, after);
  const before = capture(snapshot, real);
  const owner = before.type === "file" ? before.owner : undefined;
  return { path: real, before, after: { type: "file", hash: after, mode, owner } };
}

function study({ edits, flaws }: ProposalOf<"edits">, site: Site): Study {
  const { context, check, snapshot } = site;
  const spec = check.repair;
  const territory = territoryOf(context, check);
  const { entries } = scopeOf("scope" in spec ? spec.scope : undefined, site);
  const commands = [...spec.verify, ...("run" in spec ? [spec.run] : [])];
  const isOwnScript = covers(commands.flatMap((command) => scriptsRunBy(command)).map((root) => ({ root })));
  const read = (hash: string | null): Buffer | null => (hash === null ? null : kept(snapshot, hash));

  const studied = edits.map((edit) => {
    const { name, path, real } = edit;
    const [before, after] = [read(edit.before), read(edit.after)];
    const change = compare(name.replaceAll(sep, "/"), before, after);
    const entry = entries.find((each) => isInside(path, each.path));
    const rule = ruleAgainst([path, real], territory) ?? contentRuleAgainst(change);
    const objections = [
      !entry && `${name} is outside the scope`,
      rule && refusal(name, rule),
      [path, real].some(isOwnScript) && `${name} is run by this repair, as its verify script or its repairer`,
      garbles(before, after) && `${name} is not UTF-8, and the edit garbles it`,
    ].filter((objection) => typeof objection === "string");
    // With the scope's own folder, since `scope: tests` says what its files are.
    const fullName = entry?.name === "" ? join(basename(entry.path), relative(entry.path, path)) : name;
    const forMasking = { ...change, name: fullName.replaceAll(sep, "/") };
    return { change, forMasking, objections, needsApproval: whyAsk(edit, change, site, territory) };
  });
  const changes = studied.map(({ change }) => change);
  return {
    diff: changes.map(({ diff }) => diff).join("\n"),
    size: {
      ...{ verb: "changes", noun: "file", count: edits.length },
      lines: changes.reduce((sum, { lines }) => sum + lines, 0),
      binary: changes.filter(({ binary }) => binary).map(({ name }) => name),
    },
    doubts: [],
    objections: [
      ...flaws,
      ...studied.flatMap(({ objections }) => objections),
      ...maskingIn(studied.map(({ forMasking }) => forMasking)),
    ],
    needsApproval: studied.find(({ needsApproval }) => needsApproval)?.needsApproval,
  };
}

/** An editor that assumes UTF-8 writes U+FFFD for every byte that it could not read. */
function garbles(before: Buffer | null, after: Buffer | null): boolean {
  return (
    before !== null && !isUtf8(before) && !before.includes("\ufffd") && after?.includes("\ufffd") === true
  );
}

/** Staging lifts Claude Code's own guard on its folder, so this stands in for it. */
function whyAsk(
  { name, path, real }: Edit,
  change: TextChange,
  site: Site,
  territory: Territory,
): string | undefined {
  const isClaudes = [path, real].some(
    (each) => territory.isClaudes(each) || /[/\\]\.claude[/\\]/i.test(each),
  );
  const shellLines = (text: string | null): string => String(text?.match(/!`[^`]*`|```![^`]*```/g) ?? "");
  const addsShell = change.after !== null && shellLines(change.before) !== shellLines(change.after);
  const isExecuted = !/\.md$/i.test(path) || /[/\\]hooks[/\\]/i.test(path) || addsShell;
  if (isClaudes && isExecuted) return `${name} is something that Claude Code may execute`;
  const isAccused = site.check.kind === "syntax" && site.verdict.evidence.some((each) => each.path === path);
  return isAccused && !change.after?.trim() ? `it deletes or empties the broken file ${name}` : undefined;
}
