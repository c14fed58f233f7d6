// Gathers what the gates need to know about edits.
import { isUtf8 } from "node:buffer";
import { basename, join, relative, sep } from "node:path";
import { isInside } from "../../model/path-pattern.ts";
import type { Edit } from "../../model/repair.ts";
import type { ProposalOf, Study } from "../changes/change.ts";
import type { Site } from "../context.ts";
import { kept } from "../files/snapshot.ts";
import { compare, type TextChange } from "../stage/diff.ts";
import { scopeOf } from "../stage/scope.ts";
import { contentRuleAgainst } from "./content-rules.ts";
import { refusal, ruleAgainst } from "./dont-touch.ts";
import { maskingIn } from "./masking.ts";
import { scriptsRunBy } from "./scripts.ts";
import { covers, type Territory, territoryOf } from "./territory.ts";

export function studyEdits({ edits, flaws }: ProposalOf<"edits">, site: Site): Study {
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
