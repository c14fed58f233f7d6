// Keeps each log's cursor with its bytes when the log is rotated.
//
// Rotation is either a rename, after which the old inode is found beside the log, or a copy followed by
// a truncation, after which a sibling with a rotated name holds the old content. Either way that sibling
// inherits the cursor and is read to its end, whether or not it matches the pattern.
//
// Limits: a log that is emptied and refilled with the very same bytes between two looks seems unchanged,
// and bytes that were written and compressed or removed between two looks are never seen.
import { readdirSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type Cursor,
  cursorAt,
  cursorsWithInode,
  moveCursor,
  newestStream,
  type Progress,
  retireCursor,
} from "../store/cursors.ts";
import type { Store } from "../store/store.ts";
import type { FoundFile } from "./find-files.ts";
import {
  beginsWith,
  type Fingerprint,
  fingerprint,
  HEAD_BYTES,
  inodeOf,
  mtimeOf,
  withFile,
} from "./identity.ts";

const ROTATED_SUFFIX = /[._-](?:\d[\d_.T-]*|old|bak)$/;
const ROTATED_INFIX = /(?:\.\d{1,3}|[._-]\d{4}-?\d\d-?\d\d[\d_.T-]*)(?=\.[a-z]+$)/i;

/** `app.log` for `app.log.1`, `app.log-20260712`, `app.1.log` and `app-2026-07-12.log`. */
export function unrotatedPath(path: string): string | undefined {
  const form = [ROTATED_SUFFIX, ROTATED_INFIX].find((each) => each.test(path));
  return form && path.replace(form, "");
}

/** A file that cannot be looked at is treated as absent here; reading it reports the cause. */
export function regularFile(path: string): FoundFile | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? { path, stats } : undefined;
  } catch {
    return undefined;
  }
}

export function holds({ path, stats }: FoundFile, seen: Fingerprint): boolean {
  return stats.size >= seen.size && withFile(path, (descriptor) => beginsWith(descriptor, seen));
}

export function isStillAtHome(cursor: Cursor, file: FoundFile | undefined): boolean {
  return file !== undefined && inodeOf(file.stats) === cursor.inode && holds(file, cursor);
}

/** Moves a cursor whose path no longer holds its file, or retires it. Returns the paths that took cursors. */
export function rehome(store: Store, source: string, lost: Cursor): string[] {
  const cursor = retireCursor(store, lost);
  if (cursor.pause === "copy") return [];
  for (const { file, seen } of possibleHomes(cursor)) {
    const occupant = cursorAt(store, source, file.path);
    if (occupant && occupant.pause !== "copy" && isStillAtHome(occupant, file)) continue;
    const others = occupant ? rehome(store, source, occupant) : [];
    if (cursorAt(store, source, file.path)) continue;
    settle(store, source, cursor, file, seen);
    return [file.path, ...others];
  }
  return [];
}

/**
 * Gives a cursor to each rotated sibling that has none and was written since the log was last read:
 * a whole generation came and went unseen, as when the service was down.
 */
export function adoptMissed(store: Store, source: string, log: Cursor): string[] {
  const current = regularFile(log.path);
  const missed = filesBeside(log.path).filter(
    (file) =>
      unrotatedPath(file.path) === log.path &&
      log.mtime > 0 &&
      mtimeOf(file.stats) > log.mtime &&
      !cursorAt(store, source, file.path) &&
      !cursorsWithInode(store, source, inodeOf(file.stats)).some(
        (other) => other.size > 0 && holds(file, other),
      ) &&
      !(current && isCopyOf(file, current)),
  );
  for (const { path, stats } of missed) {
    const unread = {
      ...withFile(path, (descriptor) => fingerprint(descriptor, 0)),
      offset: 0,
      line: 1,
      mtime: 0,
    };
    const progress = { ...log, ...unread, path, inode: inodeOf(stats), pause: null, memory: null };
    moveCursor(store, { source, basis: { newestStream: newestStream(store) }, progress });
  }
  return missed.map(({ path }) => path);
}

/** The time is cleared so that the file is read again, which also counts a last line that was waiting. */
export function settle(
  store: Store,
  source: string,
  cursor: Cursor,
  file: FoundFile,
  seen: Fingerprint = cursor,
): void {
  const progress = { ...cursor, ...seen, path: file.path, inode: inodeOf(file.stats), mtime: 0 };
  moveCursor(store, {
    source,
    basis: { stream: cursor.id, version: cursor.version },
    progress: { ...progress, offset: Math.min(cursor.offset, seen.size) },
  });
}

/** Best first: renamed, then copied, then replaced in place by a longer copy of itself (as rsync does). */
function* possibleHomes(cursor: Cursor): Generator<{ file: FoundFile; seen: Fingerprint }> {
  const siblings = filesBeside(cursor.path);
  const copies = siblings
    .filter(({ path }) => unrotatedPath(path) === cursor.path)
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
  const renamed = siblings.filter(({ stats }) => inodeOf(stats) === cursor.inode);
  const replaced = siblings.filter(({ path }) => path === cursor.path);
  // With nothing seen yet, any file would match.
  for (const file of cursor.size === 0 ? renamed : [...renamed, ...copies, ...replaced]) {
    if (holds(file, cursor)) yield { file, seen: cursor };
  }
  // Lines written between the copy and the truncation were read, but are not in the copy.
  const [newest] = copies;
  if (newest && newest.stats.size >= HEAD_BYTES && newest.stats.size < cursor.size) {
    const seen = withFile(newest.path, (descriptor) => fingerprint(descriptor, newest.stats.size));
    if (seen.head === cursor.head) yield { file: newest, seen };
  }
}

function filesBeside(path: string): FoundFile[] {
  try {
    return readdirSync(dirname(path)).flatMap((name) => regularFile(join(dirname(path), name)) ?? []);
  } catch {
    return [];
  }
}

/** Whether `file` was made after the log it is named for, and holds nothing but that log's first bytes. */
export function isCopyOf(file: FoundFile, original: FoundFile): boolean {
  if (!bornAfter(file.stats, original.stats)) return false;
  return holds(
    original,
    withFile(file.path, (descriptor) => fingerprint(descriptor, file.stats.size)),
  );
}

function bornAfter(file: Stats, other: Stats): boolean {
  // Some file systems keep no birth time.
  return file.birthtimeMs > other.birthtimeMs || other.birthtimeMs === 0;
}

/** Notes how much of a copy has been counted through its original, in case that is emptied unseen. */
export function markCopy(
  store: Store,
  source: string,
  file: FoundFile,
  original: Progress,
  marked: Cursor | undefined,
): void {
  const size = Math.min(file.stats.size, original.offset);
  if (marked?.size === size) return;
  const seen = withFile(file.path, (descriptor) => fingerprint(descriptor, size));
  moveCursor(store, {
    source,
    basis: marked ? { stream: marked.id, version: marked.version } : { newestStream: newestStream(store) },
    progress: {
      ...original,
      ...seen,
      path: file.path,
      inode: inodeOf(file.stats),
      offset: size,
      pause: "copy",
    },
  });
}
