// The entries of the don't-touch list that only a file's content gives away.
import { parse } from "yaml";
import type { TextChange } from "../stage/diff.ts";

const GRANT = /^(?:allowed-?tools|disallowed-?tools|tools|hooks|permission-?mode|permissions|mcp-?servers)$/i;
const FRONT_MATTER = /^\ufeff?\s*---[ \t]*\r?\n([\s\S]*?)\r?\n---/;

const CONTENT_RULES: { what: string; matches(change: TextChange): boolean }[] = [
  {
    what: "tool grants and hooks in front matter",
    matches: ({ name, before, after }) =>
      /\.md$/i.test(name) && after !== null && grantsIn(before ?? "") !== grantsIn(after),
  },
  {
    what: "permissions or sharing",
    matches: (change) =>
      /settings[^/]*\.json$/i.test(change.name) &&
      holds(change, /"(?:permissions|hooks|allowedTools|mcpServers)"/),
  },
  { what: "a database", matches: (change) => holds(change, /^SQLite format 3/) },
  {
    what: "a schedule definition",
    matches: (change) =>
      /\.(?:plist|xml)$/i.test(change.name) &&
      holds(change, /ProgramArguments|Start(?:Calendar)?Interval|RunAtLoad|<Triggers>/),
  },
];

export function contentRuleAgainst(change: TextChange): { what: string } | undefined {
  return CONTENT_RULES.find((rule) => rule.matches(change));
}

function holds({ before, after }: TextChange, pattern: RegExp): boolean {
  return [before, after].some((text) => text !== null && pattern.test(text));
}

/** Front matter that does not parse is compared whole, since Claude Code may still make sense of it. */
function grantsIn(text: string): string {
  const matter = FRONT_MATTER.exec(text)?.[1] ?? "";
  try {
    const entries = Object.entries(parse(matter, { merge: true, logLevel: "error" }) ?? {});
    return JSON.stringify(entries.filter(([key]) => GRANT.test(key)).sort());
  } catch {
    return /tools|hooks|permission|mcp/i.test(matter) ? matter : "[]";
  }
}
