import { parseEnv } from "node:util";

/** Node's parser takes an indented comment, or a line with no `=`, for the start of the next name. */
export function parseEnvFile(text: string): Record<string, string> {
  const tidy = text.replace(/\r\n?/g, "\n").replace(/^[ \t]+(?=#|$)/gm, "");
  const entries = Object.entries(parseEnv(`${tidy}\n`));
  return Object.fromEntries(entries.map(([name, value = ""]) => [name.trim().split(/\s/).at(-1), value]));
}
