// Narrows a metric to some projects, tools or hooks.
import { basename, dirname, isAbsolute } from "node:path";
import type { CountedMetric } from "../model/metric-names.ts";
import { type PathPattern, patternMatcher } from "../model/path-pattern.ts";
import { knownProjects } from "../store/conversations.ts";
import { knownLabels, type Period, type Selection } from "../store/event-sums.ts";
import type { Store } from "../store/store.ts";
import { COUNTED } from "./counted.ts";

export interface ProjectFilter {
  written: string;
  pattern: PathPattern;
}

export interface Filters {
  project?: ProjectFilter;
  tool?: string;
  hook?: string;
}

export function select(store: Store, metric: CountedMetric, filters: Filters, period: Period): Selection {
  const { kinds, amount } = COUNTED[metric];
  const { project, tool, hook } = filters;
  return {
    ...{ kinds, amount, ...period },
    projects: project && knownProjects(store).filter(projectMatcher(project)),
    tools: tool === undefined ? undefined : knownLabels(store).filter((name) => fits(name, tool)),
    hooks: hook === undefined ? undefined : knownLabels(store).filter((name) => namesHook(name, hook)),
  };
}

/** A folder matches with everything below it, such as its worktrees. A bare name matches wherever it lies. */
export function projectMatcher({ written, pattern }: ProjectFilter): (project: string) => boolean {
  const matches = patternMatcher(pattern);
  const covers = (path: string): boolean =>
    matches(path) || (dirname(path) !== path && covers(dirname(path)));
  return (project) => basename(project) === written || (isAbsolute(project) && covers(project));
}

/** The whole command, one of its words, or the name of a script in it. */
function namesHook(command: string, wanted: string): boolean {
  const words = command.split(/[\s"']+/);
  const scripts = words.map((word) => word.replace(/^.*[/\\]/, ""));
  const bare = scripts.map((script) => script.replace(/\.\w+$/, ""));
  return [command, ...words, ...scripts, ...bare].some((name) => fits(name, wanted));
}

/** In any letter case, with `*` for any text. */
function fits(name: string, wanted: string): boolean {
  const text = name.toLowerCase();
  const [first = "", ...rest] = wanted.toLowerCase().split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let from = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, from);
    if (found < 0) return false;
    from = found + piece.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length >= from;
}

/** ` for Bash in ~/src/shop`, or nothing. */
export function filterText({ project, tool, hook }: Filters): string {
  const owner = tool ?? hook;
  return `${owner ? ` for ${owner}` : ""}${project ? ` in ${project.written}` : ""}`;
}
