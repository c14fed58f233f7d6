// Changes that make a check pass without mending anything, or that reach outward.
// These are patterns, not proofs: a determined repairer can get round them.
// Every repetition is bounded or stays within a line, since a repairer's text is not trusted.
import { emptyHandlers, idleHandlers, idleShellFallbacks } from "./handlers.ts";
import type { Finder } from "./sightings.ts";

export interface MaskingRule {
  what: string;
  /** Broken by a change that leaves more of `adds`, or fewer of `removes`, than there were. */
  adds: Finder[];
  removes?: Finder[];
  /** It is written as a comment. For the other rules comments do not count. */
  inComments?: boolean;
}

/** What stands between the words of a command, in a shell line or in a list of arguments. */
const GAP = String.raw`["']?,?[ \t]{1,8}\[?["']?`;
const GIT = String.raw`\bgit${GAP}(?:-[Cc]${GAP}[^\s,]{1,200}${GAP}){0,3}`;
/** The rest of one command: up to a pipe or the next command, over continued lines. */
const ARGUMENTS = String.raw`(?:(?!&&)[^\n|;]|\\\r?\n){0,400}?`;
/** Where a command's failure is asked about, what it prints on failing is only noise. */
const NOT_IN_A_CONDITION = String.raw`(?<!\b(?:if|elif|while|until|command -v|which|type|hash)\b[^\n]{0,200})`;
const SILENCER = String.raw`[2&*]>[ \t]{0,8}(?:/dev/null|\$null|nul\b|&-)|>[ \t]{0,8}/dev/null[ \t]{1,8}2>&1`;

const all = (source: string): RegExp => new RegExp(source, "gm");

export const MASKING_RULES: MaskingRule[] = [
  {
    what: "skips a test",
    adds: [
      /\b(?:it|test|describe|suite|context)\.(?:skip|only|todo)|\bx(?:it|describe|test)\(/g,
      /\b(?:pytest\.(?:mark\.)?|unittest\.|self\.)(?:skip(?:[iI]f|Unless|Test)?|xfail)\b|\bt\.Skip|#\[ignore\]|@(?:Disabled|Ignore)\b/g,
      /--(?:passWithNoTests|deselect)\b|\b(?:SKIP_TESTS?|skipTests)\b|\b(?:It|Describe|Context) ["'][^\n]{0,200} -Skip\b/g,
    ],
  },
  {
    what: "swallows an error",
    adds: [
      /\|\|[\s\\]{0,40}(?:(?:\/usr)?\/bin\/)?(?:true\b|:(?=[\s;)"']|$))|(?:^|;)[ \t]{0,40}true[ \t]{0,40}$/gm,
      /\bset[ \t]+(?:\+[a-z]{0,4}[eu]|\+o[ \t]+(?:errexit|nounset|pipefail))|\btrap[ \t]+(?:''|""|:|true)[ \t]+ERR\b/g,
      all(
        String.raw`(?=[2&*>])(?=${SILENCER})${NOT_IN_A_CONDITION}(?:${SILENCER})(?![ \t)"]{0,8}(?:\|\||&&))`,
      ),
      idleShellFallbacks,
      emptyHandlers,
      idleHandlers,
      /\bsuppress\((?:Base)?Exception\)|\brescue nil\b|\bignore_errors ?= ?True|\breject: ?false|\bOn Error Resume Next\b/g,
      /(?:ErrorAction(?:Preference)?|-ea)[ =:]{1,4}["']?(?:SilentlyContinue|Continue|Ignore|0)\b/gi,
    ],
    removes: [
      /\bset[ \t]+(?:-[a-z]{0,4}e|-o[ \t]+errexit)|^#!\S{1,40} -[a-z]{0,4}e/gi,
      /\bset[ \t]+(?:-[a-z]{0,4}u|(?:-o \w+ )?-o[ \t]+nounset)/gi,
      /\bpipefail\b/g,
      /\bcheck ?= ?True|\bcheck_(?:call|output)\(|\.raise_for_status\(/g,
      /(?:ErrorAction(?:Preference)?|-ea)[ =:]{1,4}["']?Stop\b/gi,
    ],
  },
  {
    what: "forces a successful exit",
    adds: [
      /\bexit[ \t]+(?:\/b[ \t]+)?0\b|\b(?:_?exit|quit|SystemExit)\([ \t]*0?[ \t]*\)|^[ \t]{0,40}(?:exit|raise SystemExit)[ \t]*$/gim,
      /(?:\b|LAST)exitCode[ \t]*=[ \t]*0\b|--exit-zero\b/gi,
    ],
  },
  {
    what: "switches a checker off",
    inComments: true,
    adds: [
      /\b(?:eslint|stylelint|secretlint)-disable|\b(?:biome|prettier|deno-lint)-ignore|@ts-(?:ignore|nocheck|expect-error)/g,
      /\b(?:noqa|nosec|nolint)\b|\b(?:type|mypy|pyright): ?ignore|\b(?:pylint: ?|shellcheck |rubocop:)disable|\bSuppressMessage/gi,
      /--no-verify\b|"strict": ?false|\blogging\.disable\(|\b(?:filterwarnings|simplefilter)\(["']ignore|\bSet-StrictMode -Off/g,
      /--insecure\b|--no-check-certificate|-SkipCertificateCheck|\bverify ?= ?False|_create_unverified_context|rejectUnauthorized["']?: ?false|NODE_TLS_REJECT_UNAUTHORIZED/g,
      all(String.raw`\bcurl\b${ARGUMENTS}\s-[sSfL]{0,4}k[sSfL]{0,4}\b`),
    ],
  },
  {
    what: "adds a call that publishes or sends outward",
    adds: [
      all(
        String.raw`(?:${GIT}|\b(?:docker|gem|podman)${GAP})push\b|\b(?:npm|pnpm|yarn|cargo|poetry)${GAP}publish\b`,
      ),
      /\bgh (?:pr|issue|release|gist) (?:create|comment|merge|upload)\b|\b(?:aws s3|gsutil|rclone) (?:cp|copy|sync)\b|\btwine upload\b|\bPublish-Module\b/g,
      all(
        String.raw`\bcurl\b${ARGUMENTS}[\s"'](?:(?:-[a-zA-Z]{0,6}X|--request)[ =]?["']?(?:POST|PUT|PATCH|DELETE)|-[sSfL]{0,4}[dFT]|--(?:data|form|json|upload-file))|\bwget\b${ARGUMENTS}\s--post-`,
      ),
      /\bmethod["']?[ \t]*[:=][ \t]*["'`](?:post|put|patch|delete)|-Method ["']?(?:post|put|patch|delete)|\b(?:axios|requests|httpx|got|ky)\.(?:post|put|patch|delete)\(/gi,
      /\b(?:sendmail|smtplib|nodemailer|Send-MailMessage|sendBeacon)\b|\bmailx? -s\b|\b(?:scp|sftp|rsync)\b[^\n]{0,200}\s["']?[\w@.$-]{2,80}:\S{0,200}[ \t]{0,8}$/gm,
      /hooks\.slack\.com|discord(?:app)?\.com\/api\/webhooks|\/dev\/tcp\/|\|[ \t]{0,8}(?:nc|ncat|ssh) /g,
    ],
  },
  {
    what: "rewrites git history",
    adds: [
      all(String.raw`${GIT}(?:rebase|filter-branch|filter-repo|reflog expire|update-ref -d|branch -D)\b`),
      all(String.raw`${GIT}(?:commit|reset|push)\b${ARGUMENTS}[\s"'](?:--amend|--hard|--force|-f)\b`),
    ],
  },
  {
    what: "widens permissions",
    adds: [
      /\b(?:chmod|chown|chgrp|setfacl|icacls|sudo)[ (]|\bchmodSync\(|Set-ExecutionPolicy|\bSet-Acl\b|-Verb RunAs/g,
      /--dangerously-skip-permissions|bypassPermissions|--allowed-?tools\b|--permission-mode\b/gi,
    ],
  },
];
