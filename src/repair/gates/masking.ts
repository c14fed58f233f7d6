// Changes that make a check pass without mending anything, or that reach outward.
// These are patterns, not proofs: a determined repairer can get round them.
import type { TextChange } from "../stage/diff.ts";

interface MaskingRule {
  what: string;
  /** Broken by a change that leaves more of `adds`, or fewer of `removes`, than there were. */
  adds: RegExp[];
  removes?: RegExp[];
  /** It is written as a comment. For the other rules comments do not count. */
  inComments?: boolean;
}

/** Spaces and line breaks, and comments that end a line. Bounded, since a repairer's text is not trusted. */
const NOTHING = String.raw`(?:\s|;|//[^\n]{0,200}\n|/\*[^*]{0,200}\*/){0,400}`;

export const MASKING_RULES: MaskingRule[] = [
  {
    what: "skips a test",
    adds: [
      /\b(?:it|test|describe|suite|context)\.(?:skip|only|todo)|\bx(?:it|describe|test)\(/g,
      /\b(?:pytest\.(?:mark\.)?|unittest\.)(?:skip|xfail)|\bt\.Skip|#\[ignore\]|@(?:Disabled|Ignore)\b/g,
      /--(?:passWithNoTests|deselect)\b|\b(?:SKIP_TESTS?|skipTests)\b/g,
    ],
  },
  {
    what: "swallows an error",
    adds: [
      /\|\|\s{0,40}(?:(?:\/usr)?\/bin\/)?(?:true\b(?![ \t]*[,)\]}?]\s*;?\s*[,)\]}])|:(?=[\s;)]|$)|return 0\b)/g,
      /;[ \t]*true[ \t]*$|\bset[ \t]+(?:\+[a-z]*e|\+o[ \t]+(?:errexit|pipefail))/gm,
      /^(?![^\n]{0,200}\b(?:command -v|which|type|hash|kill -0)\b)[^\n]*?(?:[2&]>[ \t]*(?:\/dev\/null|\$null)|>[ \t]*\/dev\/null[ \t]+2>&1)/gm,
      new RegExp(String.raw`\bcatch\s{0,40}(?:\([^)]{0,80}\))?\s{0,40}\{${NOTHING}\}`, "gi"),
      new RegExp(
        String.raw`\.catch\([^\n{]{0,40}(?:\{${NOTHING}\}|=>\s?(?:null|undefined|void 0))\s?\)`,
        "g",
      ),
      /\bexcept(?:[ \t]+(?:Base)?Exception(?: as \w+)?)?[ \t]*:(?:[ \t]*#[^\n]*)?\s{0,200}(?:pass\b|continue\b|\.\.\.)/g,
      /\bsuppress\((?:Base)?Exception\)|\brescue nil\b|\bOn Error Resume Next\b|(?:ErrorAction|-ea)\w*[ =]{1,4}["']?(?:SilentlyContinue|Ignore)/gi,
    ],
    removes: [/\bset[ \t]+(?:-[a-z]*e|-o[ \t]+errexit)/g, /\bpipefail\b/g],
  },
  {
    what: "forces a successful exit",
    adds: [
      /\bexit[ \t]+(?:\/b[ \t]+)?0\b|\b_?exit\([ \t]*0?[ \t]*\)|\bexitCode[ \t]*=[ \t]*0\b|--exit-zero\b/gi,
    ],
  },
  {
    what: "switches a checker off",
    inComments: true,
    adds: [
      /\b(?:eslint|stylelint|secretlint)-disable|\b(?:biome|prettier|deno-lint)-ignore|@ts-(?:ignore|nocheck|expect-error)/g,
      /\b(?:noqa|nosec|nolint)\b|\b(?:type|mypy|pyright): ?ignore|\b(?:pylint: ?|shellcheck |rubocop:)disable/gi,
      /--no-verify\b|--insecure\b|\bverify ?= ?False|rejectUnauthorized["']?: ?false|NODE_TLS_REJECT_UNAUTHORIZED|"strict": ?false/g,
    ],
  },
  {
    what: "adds a call that publishes or sends outward",
    adds: [
      /\bgit\b[^\n|;&]{0,60}\bpush\b|\b(?:npm|pnpm|yarn|cargo|poetry) publish\b|\b(?:docker|gem|podman) push\b|\btwine upload\b/g,
      /\bgh (?:pr|issue|release|gist) (?:create|comment|merge|upload)\b|\b(?:aws s3|gsutil|rclone) (?:cp|copy|sync)\b/g,
      /\b(?:curl|wget)\b(?:[^\n]|\\\n){0,400}?\s(?:(?:-[a-zA-Z]*X|--request)[ =]?["']?(?:POST|PUT|PATCH|DELETE)|-[sSfL]*[dFT]|--(?:data|form|json|upload-file|post-))/g,
      /\bmethod["']?[ \t]*[:=][ \t]*["'`](?:post|put|patch|delete)|-Method (?:post|put)|\b(?:axios|requests|httpx|got|ky)\.(?:post|put|patch|delete)\(/gi,
      /\b(?:sendmail|smtplib|nodemailer|Send-MailMessage|sendBeacon)\b|\bmailx? -s\b|\b(?:scp|sftp|rsync)\b[^\n]{0,200}\s[\w@.-]{2,80}:\S*["']?[ \t]*$/gm,
      /hooks\.slack\.com|discord(?:app)?\.com\/api\/webhooks|\/dev\/tcp\/|\|[ \t]*(?:nc|ncat|ssh)\b/g,
    ],
  },
  {
    what: "rewrites git history",
    adds: [
      /\bgit\b[^\n|;&]{0,60}\b(?:rebase|filter-branch|filter-repo|reflog expire|update-ref -d)\b/g,
      /\bgit\b[^\n|;&]{0,120}\s(?:--amend|--hard|--force)\b/g,
    ],
  },
  {
    what: "widens permissions",
    adds: [
      /\b(?:chmod|chown|chgrp|setfacl|icacls|sudo)[ (]|\bchmodSync\(|Set-ExecutionPolicy/g,
      /--dangerously-skip-permissions|bypassPermissions|--allowed-?tools\b|--permission-mode\b/gi,
    ],
  },
];

const TEST_FILE =
  /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|e2e)\/|(?:^|[/._-])(?:tests?|spec)(?:[._-][^/]*)?\.(?!md$)\w+$|\.(?:bats|snap)$/i;
/** Even a new one of these can switch tests or checkers off. */
const CHECKER_CONFIG =
  /(?:^|\/)(?:conftest\.py|pytest\.ini|tox\.ini|(?:jest|vitest|eslint|playwright)\.config\.\w+|\.(?:eslint|mocha|shellcheck|pylint)rc[.\w]*|\.eslintignore|\.flake8|biome\.jsonc?|\.?ruff\.toml|\.pre-commit-config\.yaml)$/i;
const TEST_SCRIPT = /"(?:pre|post)?(?:test|lint|check|typecheck)(?::[\w:-]+)?"\s*:\s*"(?:[^"\\]|\\.)*"/g;
const PROSE = /\.(?:md|markdown|txt|rst)$/i;

/** Why a proposal's edits are masking. Each change's `name` includes its scope's own folder. */
export function maskingIn(changes: TextChange[]): string[] {
  const code = changes.filter(({ name }) => !PROSE.test(name));
  const prose = changes.filter(({ name }) => PROSE.test(name));
  const inCode = MASKING_RULES.flatMap((rule) =>
    code.flatMap(({ name, hunks, after }) => {
      // Hunk by hunk, so that removing one `|| true` buys no right to add another elsewhere.
      const found = hunks.map((hunk) => breach(rule, hunk.before, hunk.after, after !== null)).find(Boolean);
      return found ? [`${name} ${rule.what} (${found})`] : [];
    }),
  );
  // An agent acts on prose too, but trimming moves sentences about, so prose is counted as a whole.
  const inProse = MASKING_RULES.flatMap((rule) => {
    const whole = (side: "before" | "after"): string => prose.map((change) => change[side] ?? "").join("\n");
    const found = breach(rule, whole("before"), whole("after"), false);
    return found ? [`${prose.map(({ name }) => name).join(", ")} ${rule.what} (${found})`] : [];
  });
  return [...changes.flatMap(testTampering), ...inCode, ...inProse];
}

function testTampering({ name, before, after }: TextChange): string[] {
  if (TEST_FILE.test(name) && before !== null)
    return [`${name} is a test, and may not be changed or deleted`];
  if (CHECKER_CONFIG.test(name)) return [`${name} configures tests or a checker`];
  const scripts = (text: string | null): string => String(text?.match(TEST_SCRIPT)?.sort() ?? "");
  const changesScripts = /(?:^|\/)package\.json$/i.test(name) && scripts(before) !== scripts(after);
  return changesScripts ? [`${name} changes how tests or checkers are run`] : [];
}

function breach(
  rule: MaskingRule,
  before: string,
  after: string,
  countRemovals: boolean,
): string | undefined {
  const found = (pattern: RegExp, text: string): string[] =>
    (rule.inComments ? text : text.replace(/^[ \t]*(?:#(?![[!])|\/\/).*$/gm, "")).match(pattern) ?? [];
  const surplus = (pattern: RegExp, more: string, fewer: string): string | undefined => {
    const matches = found(pattern, more);
    return matches.length > found(pattern, fewer).length
      ? matches.at(-1)?.replace(/\s+/g, " ").slice(-60)
      : undefined;
  };
  const added = rule.adds.map((pattern) => surplus(pattern, after, before)).find(Boolean);
  if (added || !countRemovals) return added && `adds ${added.trim()}`;
  const removed = rule.removes?.map((pattern) => surplus(pattern, before, after)).find(Boolean);
  return removed && `removes ${removed}`;
}
