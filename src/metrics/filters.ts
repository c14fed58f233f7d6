// Narrows a metric to some projects, tools, hooks or hosts.

import { basename, dirname, isAbsolute } from "node:path";
import type { LabelField } from "../model/fleet.ts";
import type { CountedMetric } from "../model/metric-names.ts";
import { type PathPattern, patternMatcher } from "../model/path-pattern.ts";
import { knownProjects } from "../store/conversations.ts";
import { knownLabels, type Period } from "../store/event-sums.ts";
import { memberLabels } from "../store/fleet-totals.ts";
import type { Store } from "../store/store.ts";
import { COUNTED } from "./counted.ts";
import { hostsNamed, type Spanning } from "./hosts.ts";
import { fits, namesHook } from "./names.ts";

export interface ProjectFilter {
  written: string;
  pattern: PathPattern;
}

export interface Filters {
  project?: ProjectFilter;
  tool?: string;
  hook?: string;
  /** Names, with `*` for any text. Without them, this machine alone. */
  hosts?: string[];
}

export function select(store: Store, metric: CountedMetric, filters: Filters, period: Period): Spanning {
  const { kinds, amount } = COUNTED[metric];
  const { project, tool, hook } = filters;
  const hosts = filters.hosts && hostsNamed(store, filters.hosts);
  const known = (field: LabelField, own: string[]): string[] =>
    hosts ? [...own, ...memberLabels(store, field)] : own;
  return {
    ...{ kinds, amount, hosts, ...period },
    projects: project && known("project", knownProjects(store)).filter(projectMatcher(project)),
    tools:
      tool === undefined ? undefined : known("tool", knownLabels(store)).filter((name) => fits(name, tool)),
    hooks:
      hook === undefined
        ? undefined
        : known("hook", knownLabels(store)).filter((name) => namesHook(name, hook)),
  };
}

/** A folder matches with everything below it, such as its worktrees. A bare name matches wherever it lies. */
export function projectMatcher({ written, pattern }: ProjectFilter): (project: string) => boolean {
  const matches = patternMatcher(pattern);
  const covers = (path: string): boolean =>
    matches(path) || (dirname(path) !== path && covers(dirname(path)));
  return (project) => basename(project) === written || (isAbsolute(project) && covers(project));
}

/** ` for Bash in ~/src/shop`, or nothing. */
export function filterText({ project, tool, hook }: Filters): string {
  const owner = tool ?? hook;
  return `${owner ? ` for ${owner}` : ""}${project ? ` in ${project.written}` : ""}`;
}
