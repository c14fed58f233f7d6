// Which files a command executes, as opposed to those that it only looks at.
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Command } from "../../model/command.ts";

const INTERPRETER =
  /^(?:(?:ba|z|da|k)?sh|source|\.|node|tsx|bun|deno|python[\d.]*|ruby|perl|php|pwsh|powershell)$/i;
/** With one of these the file is parsed and not run, or what follows is no file at all. */
const RUNS_NO_FILE = /^(?:-[a-z]*[nc]|-m|--check|--eval)$/;
const PREFIX = /^(?:\w+=.*|env|exec|time|command|!|if|then|else|do)$/;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn)$/;

/** The position of the script among a command's words: a program given by its path, or an interpreter's file. */
export function scriptIndex(words: string[]): number | undefined {
  const start = words.findIndex((word) => !PREFIX.test(word));
  const program = words[start] ?? "";
  if (!INTERPRETER.test(basename(program, ".exe"))) return /[/\\]/.test(program) ? start : undefined;
  const index = words.findIndex((word, at) => at > start && !word.startsWith("-") && word !== "run");
  return index < 0 || words.slice(start, index).some((word) => RUNS_NO_FILE.test(word)) ? undefined : index;
}

/** Absolute paths. It follows `sh -c`, `cd`, `make` and a package's scripts, but not what a script calls. */
export function scriptsRunBy({ run, cwd }: Command, depth = 3): string[] {
  if (depth === 0) return [];
  let folder = cwd;
  return (typeof run === "string" ? simpleCommands(run) : [run]).flatMap((words) => {
    const [program = "", first = "", second = ""] = words;
    const inner = (line: string): string[] => scriptsRunBy({ run: line, cwd: folder }, depth - 1);
    if (program === "cd") folder = resolve(folder, first);
    if (program === "make") return [resolve(folder, "Makefile")];
    if (PACKAGE_MANAGER.test(program)) return inner(packageScript(folder, first === "run" ? second : first));
    if (/sh$/.test(program) && /^-[a-z]*c$/.test(first)) return inner(second);
    const script = words[scriptIndex(words) ?? -1];
    return script === undefined ? [] : [resolve(folder, script)];
  });
}

function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.matchAll(/(?:"[^"]*"|'[^']*'|[^\s;&|()"'])+|[;&|()\n]/g)) {
    if (/^[;&|()\n]$/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  }
  return commands;
}

function packageScript(folder: string, name: string): string {
  try {
    return String(JSON.parse(readFileSync(resolve(folder, "package.json"), "utf8")).scripts[name] ?? "");
  } catch {
    return "";
  }
}
