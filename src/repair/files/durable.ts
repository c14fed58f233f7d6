import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hashOf } from "./path-state.ts";

/** Creates a private file that must not exist yet. Its bytes are on the disk itself on return. */
export function writeNewFile(path: string, bytes: Uint8Array): void {
  const descriptor = openSync(path, "wx", 0o600);
  try {
    writeFileSync(descriptor, bytes);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Makes the renames in a folder survive a power cut. */
export function syncFolder(path: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    fsyncSync(descriptor);
  } catch {
    // Windows and some network file systems cannot; the rename itself has succeeded.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A name in the same folder. It is always the same one, so that recovery finds what a crash left. */
export function besideName(path: string, purpose: "new" | "aside"): string {
  return join(dirname(path), `.tailmend-${hashOf(basename(path)).slice(0, 12)}.${purpose}`);
}
