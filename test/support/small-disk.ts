import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { onTestFinished } from "vitest";

/**
 * A folder whose disk can be filled. Where mounting is not allowed, the given processes are instead
 * forbidden to write to any file.
 */
export function smallDisk(folder: string) {
  mkdirSync(folder, { recursive: true });
  const mounted = !execaSync("mount", ["-t", "tmpfs", "-o", "size=64m", "tmpfs", folder], { reject: false })
    .failed;
  if (mounted) onTestFinished(() => void execaSync("umount", ["--lazy", folder]));
  const filler = join(folder, "filler");
  const limit = (pids: number[], size: string) => {
    for (const pid of pids) execaSync("prlimit", [`--pid=${pid}`, `--fsize=${size}:`]);
  };
  return {
    fill(pids: number[]) {
      if (!mounted) return limit(pids, "0");
      try {
        writeFileSync(filler, Buffer.alloc(65 * 1024 * 1024));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: (pids: number[]) => (mounted ? rmSync(filler) : limit(pids, "unlimited")),
  };
}
