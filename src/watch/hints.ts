// File events, which are only hints: the sweep finds whatever they miss.
import { existsSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { messageOf } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import {
  isInside,
  type PathPattern,
  patternDepth,
  patternMatcher,
  patternText,
} from "../model/path-pattern.ts";
import { type Clock, DAY, SECOND } from "../model/time.ts";

export interface Interest {
  /** Names the listener. An interest with the same key and pattern keeps its watch. */
  key: string;
  pattern: PathPattern;
  /** For large trees. A long-idle file costs no memory until it changes, and a long-idle inner folder is left to the sweep. */
  skipsIdle?: boolean;
  onChange(path: string): void;
}

export interface Hints {
  /** Resolves once new watches are in place. Call it again from time to time: it renews those whose folder came or went. */
  watch(interests: Interest[]): Promise<void>;
  close(): Promise<void>;
}

const IDLE_AFTER = 2 * DAY;
const NEVER_WATCHED = /(?:^|[/\\])(?:\.git|node_modules)(?:[/\\]|$)/;

export function fileHints(clock: Clock, log: Logger): Hints {
  const watchers = new Map<string, FSWatcher>();

  function start({ pattern, skipsIdle, onChange }: Interest, anchor: string): FSWatcher {
    const { root } = pattern;
    const matches = patternMatcher(pattern);
    const ignored = (path: string, stats?: Stats): boolean => {
      if (isInside(root, path)) return false;
      if (!isInside(path, root) || NEVER_WATCHED.test(path.slice(root.length))) return true;
      if (!stats || stats.isSymbolicLink()) return false;
      const idle = skipsIdle === true && clock.now() - stats.mtimeMs > IDLE_AFTER;
      if (stats.isDirectory()) return idle && dirname(path) !== root;
      return idle || (pattern.glob !== undefined && !matches(path));
    };
    const missingLevels = root.slice(anchor.length).split(/[/\\]/).filter(Boolean).length;
    return watch(anchor, {
      ignored,
      depth: patternDepth(pattern) + missingLevels,
      ignoreInitial: true,
      atomic: false,
      ignorePermissionErrors: true,
    })
      .on("all", (_event, path) => {
        // A lock may be a folder, whose content then matters too.
        if (pattern.glob === undefined ? isInside(path, root) : matches(path))
          onChange(pattern.glob === undefined ? root : path);
      })
      .on("error", (error) =>
        log.warn({ path: root, error: messageOf(error) }, "no file events; the sweep covers this path"),
      );
  }

  return {
    watch: async (interests) => {
      const wanted = new Set<string>();
      const readiness: Promise<unknown>[] = [];
      for (const interest of interests) {
        const { root, glob } = interest.pattern;
        const anchor = nearestExisting(glob === undefined ? dirname(root) : root);
        const id = [interest.key, patternText(interest.pattern), anchor].join("\0");
        wanted.add(id);
        if (watchers.has(id)) continue;
        const watcher = start(interest, anchor);
        watchers.set(id, watcher);
        readiness.push(
          new Promise((ready) => {
            watcher.once("ready", () => ready(undefined));
            setTimeout(ready, 10 * SECOND).unref();
          }),
        );
      }
      await Promise.all(readiness);
      for (const [id, watcher] of watchers) {
        if (wanted.has(id)) continue;
        watchers.delete(id);
        await watcher.close();
      }
    },
    close: async () => {
      await Promise.all([...watchers.values()].map((watcher) => watcher.close()));
    },
  };
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}
