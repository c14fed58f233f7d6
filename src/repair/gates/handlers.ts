// Error handlers that do nothing about the error: at most they mention it, or put an empty value in its place.
import type { Found } from "./sightings.ts";

interface Handler extends Found {
  body: string;
  /** It names the errors that it catches. */
  narrow: boolean;
}

const BLOCK = String.raw`\{(?<body>(?:[^{}]|\{[^{}]{0,400}\}){0,800})\}`;
const EXPRESSION = String.raw`(?<value>(?:[^()]|\((?:[^()]|\([^()]{0,200}\)){0,400}\)){1,400})\)`;
const PARAMETERS = String.raw`(?:async )?(?:function ?\([^()]{0,80}\)|(?:\([^()]{0,80}\)|\w{1,40}) ?=>) ?`;
const LISTENER = String.raw`\.catch\(|\.on\(["'](?:error|uncaughtException|unhandledRejection)["'],`;

const HANDLERS = [
  // JavaScript and PowerShell
  String.raw`(?<![.\w-])(?:catch|trap)\s{0,40}(?:\([^()]{0,80}\)|\[(?<type>[\w.]{1,80})\])?\s{0,40}${BLOCK}`,
  String.raw`(?:${LISTENER})\s{0,40}(?:${PARAMETERS}(?:${BLOCK}|${EXPRESSION})|(?<name>console\.\w{1,8}|noop)\))`,
  // Python: the rest of the line, and every line that is indented further.
  String.raw`^(?<indent>[ \t]{0,80})except\b(?<type>[^:\n]{0,200}):(?<body>.{0,400}(?:\s{0,400}\n\k<indent>[ \t].{0,400}){0,40})`,
].map((source) => new RegExp(source, "gim"));

const CATCHES_ALL = /^\s*$|\b(?:Base)?Exception\b/;
/** Errors that are often no fault at all. */
const EXPECTED = /^[\s(]*(?:(?:FileNotFound|FileExists|Import|ModuleNotFound)Error|KeyboardInterrupt)\b/;

const EMPTY = String.raw`(?:null|undefined|void 0|None|\$null|\$?true|0|""|\[\]|\{\}|@)`;
const NOTHING = /^(?:|pass|\.\.\.|null|undefined|void \w+|noop)$/;
const IDLE = new RegExp(
  [
    `${NOTHING.source}|^(?:continue|break|return)$|^(?:return |[$\\w.]+ ?= ?)?${EMPTY}$`,
    String.raw`^(?:print|log|(?:self\.|this\.)?(?:console|_?log|_?logger|logging|warnings|traceback)\.\w+|(?:sys|process)\.std(?:err|out)\.write)$`,
    "^Write-(?:Host|Output|Warning|Verbose|Debug|Information)\\b",
  ].join("|"),
  "i",
);

function handlersIn(code: string): Handler[] {
  return HANDLERS.flatMap((pattern) => [...code.matchAll(pattern)]).flatMap((match) => {
    const { body, value, name, type = "" } = match.groups ?? {};
    const narrow = !CATCHES_ALL.test(type);
    if (narrow && EXPECTED.test(type)) return [];
    return [{ index: match.index, text: match[0], body: body ?? value ?? name ?? "", narrow }];
  });
}

/** Without their strings and arguments, so that `console.error("a;b", f(x))` is `console.error`. */
function statementsOf({ body }: Handler): string[] {
  let bare = body.replace(/(["'`])(?:(?!\1)[^\\]|\\.)*\1?/gs, '""');
  for (let depth = 0; depth < 4; depth++) bare = bare.replace(/\([^()]*\)/g, "");
  return bare.split(/[;\n]/).map((statement) => statement.trim());
}

function handlersThat(narrow: boolean, only: RegExp): (code: string) => Found[] {
  return (code) =>
    handlersIn(code).filter(
      (handler) => handler.narrow === narrow && statementsOf(handler).every((each) => only.test(each)),
    );
}

/** These are idle too. They are also counted apart, so that emptying a handler that logged is seen. */
export const emptyHandlers: (code: string) => Found[] = handlersThat(false, NOTHING);
export const idleHandlers: (code: string) => Found[] = handlersThat(false, IDLE);
export const idleNarrowHandlers: (code: string) => Found[] = handlersThat(true, IDLE);

const SAYS = String.raw`(?:echo|printf|log|logger|warn)[ \t]+["'$\w-]`;
const SHELL_FALLBACK = new RegExp(
  [
    String.raw`\|\|[\s\\]{0,40}(?:return 0\b|continue\b|${SAYS}.{0,400}|\{\s{1,40}${SAYS}(?:[^{}]|\{[^{}]{0,80}\}){0,400}\})`,
    String.raw`\bif ! .{1,200}\s{1,40}then(?:\s{1,40}(?:${SAYS}.{0,400}?|:|true)[;\r\n]){1,4}\s{0,40}fi\b`,
  ].join("|"),
  "g",
);
const STILL_FAILS = /[;&\n]\s*(?:exit|return(?! 0)|false|die|\w+=1)\b/;
const ASKS = /\]\]? *$|\)\) *$|\b(?:test|command -v|grep -\w*q\w*) |&& *echo /;

/** `job || echo failed` ends well whatever the job did. `[ -f x ] || continue` only asks a question. */
export function idleShellFallbacks(code: string): Found[] {
  return [...code.matchAll(SHELL_FALLBACK)].flatMap(({ index, 0: text }) => {
    const lead = code.slice(Math.max(0, index - 200), index).split("\n");
    const asked = text.startsWith("if") ? text.split(/[;\n]/)[0] : lead.at(-1);
    return ASKS.test(asked ?? "") || STILL_FAILS.test(text) ? [] : [{ index, text }];
  });
}
