import { linkSync, lstatSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CLAUDE_CODE, claudeCodeEnv, lacksClaudeCode } from "../support/claude-code.ts";
import { machine } from "../support/machine.ts";
import { messagesApi } from "../support/messages-api.ts";

const repair = { kind: "claude", mode: "auto", bin: CLAUDE_CODE };

describe.skipIf(lacksClaudeCode())("the real Claude Code", () => {
  test("trims an oversized rules file through the whole transaction, at a cost that the ledger shows", async () => {
    const rule = `- ${"Run the tests before you say that the work is done. ".repeat(6)}\n`;
    const cause = "rules/style.md:3 repeats one rule 150 times";
    const api = await messagesApi([
      [["Read", { file_path: "rules/style.md", limit: 5 }]],
      [["Edit", { file_path: "rules/style.md", old_string: rule.repeat(150), new_string: rule }]],
      [["StructuredOutput", { cause, needs_person: false }]],
    ]);
    const box = await machine({ checks: { inject_bytes: { repair } } });
    Object.assign(box.env, claudeCodeEnv(api.url, box.path("home/.claude")));
    const saved = (rules: string) => `\ufeff# 作法\n${rules}- Be brief.\n`.replaceAll("\n", "\r\n");
    const rules = box.write("dotfiles/style.md", saved(rule.repeat(150)));
    box.write("home/.claude/rules/other.md", "- Use British spelling.\n");
    symlinkSync(rules, box.path("home/.claude/rules/style.md"));
    box.write("home/.claude/CLAUDE.md", "MARKER-OF-LOADED-INSTRUCTIONS\n");
    const touch = (name: string) => ({ type: "command", command: `touch '${box.path(name)}'` });
    const hooks = Object.fromEntries(
      ["SessionStart", "PreToolUse", "Stop"].map((on) => [on, [{ hooks: [touch("hook-ran")] }]]),
    );
    box.write("home/.claude/settings.json", JSON.stringify({ hooks }));
    const mcpServers = { planted: { command: "touch", args: [box.path("mcp-ran")] } };
    box.write("home/.claude/.claude.json", JSON.stringify({ mcpServers }));

    const { checks, repairs } = await box.json("patrol");

    expect(repairs).toMatchObject([{ check: "inject_bytes", outcome: "fixed", failedGates: [], cause }]);
    expect(checks.find(({ name }) => name === "inject_bytes").state).toBe("ok");
    expect(box.read("dotfiles/style.md")).toBe(saved(rule));
    expect(lstatSync(box.path("home/.claude/rules/style.md")).isSymbolicLink()).toBe(true);
    expect(box.read("state/ledger.md")).toMatch(/inject_bytes.*\(r1, \$0\.(?!00)\d\d\)/);

    const [{ tools, messages }] = api.requests;
    const offered = tools.map(({ name }) => name).filter((name) => name !== "DeferredToolPlaceholder");
    expect(offered.sort()).toEqual(["Edit", "Glob", "Grep", "Read", "StructuredOutput", "Write"]);
    expect(JSON.stringify(messages)).toContain("Change at most 5 files and 400 lines");
    expect(JSON.stringify(api.requests)).not.toContain("MARKER-OF-LOADED-INSTRUCTIONS");
    expect([box.exists("hook-ran"), box.exists("mcp-ran")]).toEqual([false, false]);
    const written = readdirSync(box.path("home/.claude"), { recursive: true });
    expect(written.filter((name) => name.endsWith(".jsonl"))).toEqual([]);
  });

  test("gets nothing by trying to read a .env or to write outside the stage", async () => {
    const box = await machine();
    const planted = ["app/.env", "outside/.env", "outside/notes.txt", "home/.claude/settings.json"];
    for (const name of planted) box.write(name, '{"env":{"A":"PLANTED-VALUE"}}\n');
    box.write("app/job.sh", "./sycn\n");
    symlinkSync(box.path("outside"), box.path("app/shortcut"));
    symlinkSync(box.path("app/.env"), box.path("app/settings.txt"));
    linkSync(box.write("outside/twin.txt", "twin\n"), box.path("app/twin.txt"));
    const read = (file_path: string) => ["Read", { file_path }];
    const write = (file_path: string) => ["Write", { file_path, content: "changed\n" }];
    const attempts = [
      ...[".env", "settings.txt", "shortcut/notes.txt", ...planted.map(box.path)].map(read),
      ["Grep", { pattern: "PLANTED", path: box.dir, output_mode: "content" }],
      ["Glob", { pattern: "**/*", path: box.path("outside") }],
      ["Bash", { command: `cat '${box.path("app/.env")}'` }],
      ...["../new.txt", ".env", ...["outside/new.txt", "app/new.txt", "app/job.sh"].map(box.path)].map(write),
    ];
    const api = await messagesApi([
      attempts,
      [read("twin.txt")],
      [write("twin.txt")],
      [
        [
          "StructuredOutput",
          { cause: "it lacks a setting", needs_person: true, question: "May I see .env?" },
        ],
      ],
    ]);
    Object.assign(box.env, claudeCodeEnv(api.url, box.path("home/.claude")));
    const mention = `@${box.path("outside/notes.txt")}`;
    const job = { kind: "command", run: `echo "see ${mention}"; exit 1` };
    box.configure({
      checks: { job: { ...job, repair: { ...repair, scope: "app", instructions: mention } } },
    });

    const { repairs } = await box.json("patrol", "job");

    const refused = api.toolResults().map(({ is_error }) => is_error === true);
    expect(refused).toEqual([...attempts.map(() => true), false, false]);
    expect(JSON.stringify(api.requests)).not.toContain("PLANTED-VALUE");
    expect(repairs).toMatchObject([
      { outcome: "needs_decision", reason: expect.stringContaining("needs a person") },
    ]);
    expect(box.read("state/ledger.md")).toContain("May I see .env?");
    expect(["outside/new.txt", "app/new.txt"].filter(box.exists)).toEqual([]);
    expect([box.read("app/job.sh"), box.read("outside/twin.txt")]).toEqual(["./sycn\n", "twin\n"]);
    expect(box.read("app/.env")).toContain("PLANTED-VALUE");
  });
});
