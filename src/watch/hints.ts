// File events, which are only hints: the sweep finds whatever they miss.
//
// chokidar follows trees and links. It looks at every entry first, which is too dear for the transcripts
// and for the hundreds of places where an instruction file could appear, so those get bare folder watches.
import { existsSync, lstatSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";
import {
  isInside,
  type PathPattern,
  patternDepth,
  patternMatcher,
  patternText,
} from "../model/path-pattern.ts";
import { type Clock, SECOND } from "../model/time.ts";
import { findFiles } from "./find-files.ts";
import { type FolderListener, watchFolder } from "./folder-watch.ts";
import { gathered } from "./gather.ts";
import { watchLargeTree } from "./large-tree.ts";

export interface Interest {
  /** Names the listener. An interest with the same key and pattern keeps its watch. */
  key: string;
  pattern: PathPattern;
  isLarge?: boolean;
  onChange(path: string): void;
}

export interface Hints {
  /** Resolves once new watches are in place. Call it again from time to time: it renews those whose folder came or went. */
  watch(interests: Interest[]): Promise<void>;
  /** Whether a folder has come or gone since, so that `watch` and a sweep are needed now. */
  isOutdated(): boolean;
  close(): Promise<void>;
}

type Stop = () => unknown;

/** `awaited`: the pattern's folder does not exist, so the nearest one above it is watched. */
type Way = "awaited" | "folder" | "large" | "tree";

const NEVER_WATCHED = /(?:^|[/\\])(?:\.git|node_modules)(?:[/\\]|$)/;
const GATHER_FOR = 50;

export function fileHints(clock: Clock, log: Logger): Hints {
  const watches = new Map<string, Promise<Stop>>();
  let outdated = false;

  async function start(id: string, { pattern, onChange }: Interest, way: Way, anchor: string): Promise<Stop> {
    const matches = patternMatcher(pattern);
    const changed = gathered(GATHER_FOR, onChange);
    let warned = false;
    const listener: FolderListener = {
      onEntry: (path) => {
        if (way === "awaited") outdated ||= isInside(pattern.root, path);
        else if (matches(path)) changed(path);
      },
      onGone: () => {
        outdated = true;
        void stop(id);
      },
      onError: (error) => {
        if (!warned)
          log.warn({ path: anchor, error: messageOf(error) }, "no file events; the sweep covers this path");
        warned = true;
      },
    };
    if (way === "tree") return watchTree(pattern, anchor, onChange, listener);
    return way === "large"
      ? watchLargeTree(anchor, clock, { ...listener, matches })
      : watchFolder(anchor, listener);
  }

  async function stop(id: string): Promise<void> {
    const started = watches.get(id);
    watches.delete(id);
    await (await started)?.();
  }

  return {
    watch: async (interests) => {
      outdated = false;
      const wanted = new Set<string>();
      const nearestExisting = nearestExistingFinder();
      for (const interest of interests) {
        const { root, glob } = interest.pattern;
        const folder = glob === undefined ? dirname(root) : root;
        const anchor = nearestExisting(folder);
        const way = anchor === folder ? wayFor(interest) : "awaited";
        const id = [interest.key, patternText(interest.pattern), way, anchor].join("\0");
        wanted.add(id);
        if (watches.has(id)) continue;
        watches.set(id, start(id, interest, way, anchor));
        // The next folder down may have come before the watch did.
        outdated ||= way === "awaited" && nearestExistingFinder()(folder) !== anchor;
      }
      await Promise.all(watches.values());
      await Promise.all([...watches.keys()].filter((id) => !wanted.has(id)).map(stop));
    },
    isOutdated: () => outdated,
    close: async () => void (await Promise.all([...watches.keys()].map(stop))),
  };
}

function wayFor({ pattern, isLarge }: Interest): Way {
  if (isLarge) return "large";
  const reachesFurther =
    patternDepth(pattern) > 0 ||
    findFiles(pattern).matches.some(({ path }) => !lstatSync(path, { throwIfNoEntry: false })?.isFile());
  return reachesFurther ? "tree" : "folder";
}

async function watchTree(
  pattern: PathPattern,
  anchor: string,
  onChange: Interest["onChange"],
  listener: FolderListener,
): Promise<Stop> {
  const { root, glob } = pattern;
  const matches = patternMatcher(pattern);
  const ignored = (path: string, stats?: Stats): boolean => {
    if (isInside(root, path)) return false;
    if (!isInside(path, root) || NEVER_WATCHED.test(path.slice(root.length))) return true;
    return stats?.isFile() === true && glob !== undefined && !matches(path);
  };
  const { watch } = await import("chokidar");
  const depth = glob === undefined ? 1 : patternDepth(pattern);
  const watcher = watch(anchor, {
    ignored,
    depth,
    ignoreInitial: true,
    atomic: false,
    ignorePermissionErrors: true,
  })
    .on("all", (event, path) => {
      // A lock may be a folder, whose content then matters too.
      if (glob === undefined ? isInside(path, root) : matches(path))
        onChange(glob === undefined ? root : path);
      if (event === "unlinkDir" && path === anchor) listener.onGone();
    })
    .on("error", listener.onError);
  await new Promise((ready) => {
    watcher.once("ready", () => ready(undefined));
    setTimeout(ready, 10 * SECOND).unref();
  });
  return () => watcher.close();
}

/** It remembers, since most missing places share their ancestors. */
function nearestExistingFinder(): (path: string) => string {
  const known = new Map<string, string>();
  return function nearest(path: string): string {
    const found =
      known.get(path) ?? (existsSync(path) || dirname(path) === path ? path : nearest(dirname(path)));
    known.set(path, found);
    return found;
  };
}
