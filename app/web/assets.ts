// The files in assets/, which the build copies beside this one.
import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("assets/", import.meta.url);

function read(name: string): string {
  return readFileSync(new URL(name, FOLDER), "utf8");
}

/** Every .css file, in the order of their names. */
export const STYLESHEET: string = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".css"))
  .sort()
  .map(read)
  .join("\n")
  // A browser turns CRLF into LF before it checks an inline style's hash.
  .replaceAll("\r\n", "\n");

export const SCRIPT: string = read("live.js");
