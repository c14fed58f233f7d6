import { fileURLToPath } from "node:url";

/** A file of tailmend's own package. This module lies two folders deep, both as source and once bundled. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const MAIN_FILE: string = packageFile("dist/app/main.js");
