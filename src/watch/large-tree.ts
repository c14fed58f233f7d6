// Watches a tree of many thousands of files, such as the transcripts, without keeping a list of them.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Clock, DAY } from "../model/time.ts";
import { type FolderListener, type StopWatching, watchFolder } from "./folder-watch.ts";

/** Linux has a limited number of watches for all of a user's programs. The sweep covers the rest. */
const MOST_FOLDERS = 2000;
const IDLE_AFTER = 2 * DAY;

export interface TreeListener extends FolderListener {
  /** Says whether a path is a wanted file, which saves a look at it. */
  matches(path: string): boolean;
}

export function watchLargeTree(root: string, clock: Clock, listener: TreeListener): StopWatching {
  const { matches, onEntry, onError } = listener;
  if (process.platform !== "linux") return watchFolder(root, listener, true);
  const watched = new Map<string, StopWatching>();

  function add(folder: string): void {
    const onGone = (): void => {
      watched.delete(folder);
      // It may be back already.
      if (folder === root) listener.onGone();
      else if (watched.has(root)) addNew(folder);
    };
    watched.get(folder)?.();
    watched.set(folder, watchFolder(folder, { onEntry: addNew, onGone, onError }));
  }

  /** A new folder may have been filled before its watch was in place. */
  function addNew(path: string): void {
    if (matches(path)) onEntry(path);
    else if (!watched.has(path) && folderTime(path) !== undefined) {
      add(path);
      entriesOf(path).forEach(addNew);
    }
  }

  // Level by level and newest first. A folder just below the root is never idle: appending does not change its time.
  for (let level = [root]; level.length > 0; ) {
    level.forEach(add);
    const idleBefore = level[0] === root ? Number.NEGATIVE_INFINITY : clock.now() - IDLE_AFTER;
    level = (watched.size < MOST_FOLDERS ? level : [])
      .flatMap((folder) => entriesOf(folder, true))
      .map((path) => ({ path, time: folderTime(path) ?? Number.NEGATIVE_INFINITY }))
      .filter(({ time }) => time > idleBefore)
      .sort((a, b) => b.time - a.time)
      .slice(0, MOST_FOLDERS - watched.size)
      .map(({ path }) => path);
  }
  return () => {
    for (const stop of watched.values()) stop();
    watched.clear();
  };
}

/** What cannot be listed is reported by the sweep. */
function entriesOf(folder: string, skipsFiles = false): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      (skipsFiles ? entry.isFile() : entry.isSymbolicLink()) ? [] : join(folder, entry.name),
    );
  } catch {
    return [];
  }
}

function folderTime(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isDirectory() ? stats.mtimeMs : undefined;
  } catch {
    return undefined;
  }
}
