import { DAY, earliest } from "../model/time.ts";
import { projectsUsed } from "../store/conversations.ts";
import type { Store } from "../store/store.ts";
import { windowAt } from "./window.ts";

export const RECENT = 7 * DAY;

/** The projects whose instructions and agents are measured, and when the first of them stops being recent. */
export function recentProjects(store: Store, now: number): { projects: string[]; changesAt?: number } {
  const { after, until } = windowAt(now, RECENT);
  const used = projectsUsed(store, after, until);
  return {
    projects: used.map(({ project }) => project),
    changesAt: earliest(...used.map(({ lastAt }) => lastAt + RECENT)),
  };
}
