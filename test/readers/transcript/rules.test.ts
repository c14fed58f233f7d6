import { describe, expect, test } from "vitest";
import { transcriptRules } from "../../../src/readers/transcript/index.ts";
import { ingest, report } from "../../support/read-transcript.ts";
import { memoryStore } from "../../support/scratch.ts";
import {
  FRUSTRATED_WORDS as ANGRY,
  apiError,
  attachment,
  frustrated,
  jsonl,
  prompt,
  queueOperation,
  record,
  reply,
  stopHookFeedback,
  toolCall,
  toolError,
  toolResult,
  toolUse,
} from "../../support/transcripts.ts";

function read(...records) {
  const store = memoryStore();
  ingest(store, jsonl(records));
  return store;
}
const counts = (...records) => report(read(records)).metrics;
const keys = (by, metric, ...records) =>
  Object.fromEntries(report(read(records), { by }).groups.map((group) => [group.key, group.metrics[metric]]));

const REJECTED = "The user doesn't want to proceed with this tool use. It was rejected.";
const slash = (name, args) => `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;
const answered = (answer) => {
  const questions = [{ options: [{ label: "Tabs" }, { label: "Yes, both" }] }];
  return toolResult("toolu_q", "ok", { toolUseResult: { questions, answers: { q: answer } } });
};
const queuedCommand = (words, more = {}, fields = {}) =>
  attachment({ type: "queued_command", prompt: words, ...more }, fields);

describe("what a person typed", () => {
  test.for(
    Object.entries({
      "a prompt": prompt(ANGRY),
      "text blocks": prompt([{ type: "image" }, { type: "text", text: ANGRY }]),
      "a prompt after an injected block": prompt(`<ide_selection>x</ide_selection>\n${ANGRY}`),
      "a note to memory": prompt(`<user-memory-input>${ANGRY}</user-memory-input>`),
      "an SDK prompt marked as human": frustrated({ entrypoint: "sdk-ts", origin: { kind: "human" } }),
      "text beside a tool's result": prompt([{ type: "tool_result" }, { type: "text", text: ANGRY }]),
      "a command's arguments": prompt(slash("fix", ANGRY)),
      "a local command's arguments": record("system", {
        subtype: "local_command",
        content: slash("x", ANGRY),
      }),
      "a reason for a rejection": toolError("Edit", `${REJECTED} Here, the user said:\n${ANGRY}`),
      "an older reason for a rejection": toolError(
        "Edit",
        `${REJECTED} The reason for the rejection: ${ANGRY}`,
      ),
      "feedback in its own field": toolError("Edit", REJECTED, { userFeedback: ANGRY }),
      "a free answer": answered(ANGRY),
      "a message typed mid-turn": queuedCommand([{ type: "text", text: ANGRY }]),
      "words in two places of one record": toolError("Edit", `${REJECTED} the user said:\n${ANGRY}`, {
        toolUseResult: { answers: { q: ANGRY } },
      }),
    }),
  )("counts once: %s", ([, records]) => {
    expect(counts(records)).toMatchObject({ human_messages: 1, frustration: 1, damaged_lines: 0 });
  });

  test.for(
    Object.entries({
      meta: frustrated({ isMeta: true }),
      "a subagent's prompt": frustrated({ isSidechain: true }),
      "a summary": frustrated({ isCompactSummary: true }),
      "a plan": frustrated({ planContent: "steps" }),
      "another origin": frustrated({ origin: { kind: "task-notification" } }),
      "a system prompt": frustrated({ promptSource: "system" }),
      "an SDK prompt": frustrated({ entrypoint: "sdk-cli" }),
      "only a reminder": prompt(`<system-reminder>${ANGRY}</system-reminder>\n`),
      "a bare command": prompt(slash("clear", " ")),
      "picked options": answered("Tabs, Yes, both"),
      "a rejection with only a note": toolError(
        "Edit",
        `${REJECTED} the user said:\n\nNote: The user's next message…`,
      ),
      "a quoted rejection": toolUse("Read", `${REJECTED} the user said:\n${ANGRY}`),
      "a queued notification": queuedCommand(ANGRY, { commandMode: "task-notification" }),
      "a queued message from an agent": queuedCommand(ANGRY, { origin: { kind: "peer" } }),
      "a repeated prompt": { type: "last-prompt", lastPrompt: ANGRY },
    }),
  )("is not %s", ([, records]) => {
    expect(counts(records)).toMatchObject({ human_messages: 0, frustration: 0, damaged_lines: 0 });
  });

  test.for([
    "<local-command-stdout>",
    "<bash-input>",
    "<bash-stderr>",
    "<task-notification>",
    '<teammate-message id="a">',
    "<cross-session-message>",
    "Another Claude session sent a message:",
    "[Request interrupted by user]",
    "Operation stopped by hook:",
    "PostToolUse hook feedback:",
    "Implement the following plan:\n",
  ])("is not text that starts with %j", (start) => {
    expect(counts(prompt(`${start} ${ANGRY}`), queuedCommand(`${start} x`)).human_messages).toBe(0);
  });

  test("a paste is part of a message but none of its words", () => {
    const paste = `<pasted_content id="a">\n<pasted_content id="b">x</pasted_content id="b">\n${ANGRY}\n</pasted_content id="a">`;
    expect(counts(prompt(paste))).toMatchObject({ human_messages: 1, frustration: 0 });
    expect(counts(prompt(`${paste}\n${ANGRY}`)).frustration).toBe(1);
  });
});

describe("the queue", () => {
  const using = (version) => reply({ version });
  const enqueue = (content, second) => queueOperation("enqueue", content, { at: 1e12 + second * 1000 });
  const remove = queueOperation("remove");

  test("a removed message counts where nothing else carries it, and once in a copy", () => {
    const records = [using("2.1.39"), enqueue(ANGRY, 1), remove];
    expect(counts(records, records)).toMatchObject({ human_messages: 1, frustration: 1 });
  });

  test("notifications and bare commands keep their places in it", () => {
    const waiting = [
      enqueue("<task-notification>x", 1),
      enqueue("/cost", 2),
      enqueue("calm", 3),
      enqueue(ANGRY, 4),
    ];
    const records = [using("2.0.76"), waiting, remove, remove, queueOperation("dequeue"), remove];
    expect(counts(records)).toMatchObject({ human_messages: 1, frustration: 1 });
  });

  test("a message taken back counts for nothing", () => {
    expect(counts(using("2.1.39"), enqueue(ANGRY, 1), queueOperation("popAll"), remove).human_messages).toBe(
      0,
    );
  });

  test.for(["2.1.60", "2.1.98", "2.1.328", "3.0.0"])(
    "a removal and its attachment are one in %s",
    (version) => {
      const records = [using(version), enqueue(ANGRY, 1), remove, queuedCommand(ANGRY, {}, { version })];
      expect(counts(records)).toMatchObject({ human_messages: 1, frustration: 1 });
    },
  );

  test("nothing typed is held in its memory or its events", () => {
    const results = ingest(
      memoryStore(),
      jsonl(enqueue("a private thought", 1), prompt(slash("goal", "a private goal"))),
    );
    expect(results[0].memory.queue).toHaveLength(1);
    expect(JSON.stringify(results)).not.toContain("private");
  });
});

describe("tools", () => {
  test.for([
    [REJECTED, { tool_rejections: 1 }],
    ["The user doesn't want to take this action right now.", { tool_rejections: 1 }],
    ["[Request interrupted by user for tool use]", { interrupts: 1 }],
    ["Exit code 130\n[Request interrupted by user]", { interrupts: 1 }],
    ["Claude requested permissions to write to a.txt", {}],
    ["This command requires approval", {}],
    ["This Bash command contains multiple operations.", {}],
    ["Permission to use Bash with command a\nb has been denied.", {}],
    ["rm in '/etc' was blocked. Stay in the project.", {}],
    ["PreToolUse:Bash hook error: no", {}],
    ["<tool_use_error>Sibling tool call errored</tool_use_error>", {}],
    ["<tool_use_error>Cancelled: parallel tool call failed</tool_use_error>", {}],
    ["Exit code 1\nrm in '/etc' was blocked.", { tool_errors: 1 }],
    ["<tool_use_error>File not found</tool_use_error>", { tool_errors: 1 }],
  ])("a failed result %j counts as %j", ([text, expected]) => {
    const none = { tool_calls: 1, tool_errors: 0, tool_rejections: 0, interrupts: 0 };
    expect(counts(toolError("Bash", text))).toMatchObject({ ...none, ...expected });
    expect(counts(toolError("Bash", [{ type: "text", text }]))).toMatchObject({ ...none, ...expected });
  });

  test("a result marked as denied is no error", () => {
    expect(counts(toolError("Bash", "no", { toolDenialKind: "rule" })).tool_errors).toBe(0);
  });

  test("a message that is only the marker is an interrupt", () => {
    expect(
      counts(prompt("[Request interrupted by user]"), prompt("see [Request interrupted by user]")).interrupts,
    ).toBe(1);
  });

  test("calls and results count once by their own ids, a subagent's too", () => {
    const failing = () => [
      toolCall("Read", { callId: "toolu_1", isSidechain: true }),
      toolResult("toolu_1", "gone", { isError: true, isSidechain: true }),
    ];
    expect(counts(failing(), failing())).toMatchObject({ tool_calls: 1, tool_errors: 1 });
  });

  test("an error belongs to its call's tool, or to an unnamed one", () => {
    const orphan = toolResult("toolu_lost", "boom", { isError: true });
    expect(keys("tool", "tool_errors", toolError("検索"), orphan)).toEqual({ 検索: 1, "(unnamed)": 1 });
  });
});

describe("hooks", () => {
  const blocked = prompt("Stop hook feedback:\ntests are red");
  const naming = attachment({
    type: "hook_blocking_error",
    hookEvent: "Stop",
    blockingError: { blockingError: "tests are red", command: "./gate.sh" },
  });
  const hooks = (...records) => keys("hook", "stop_hook_feedback", records);

  test("feedback is counted under its hook's command", () => {
    const subagents = prompt("SubagentStop hook feedback:\n[[ -f x ] || a.sh]: no", { isSidechain: true });
    expect(hooks(stopHookFeedback("b.sh"), stopHookFeedback("b.sh"), subagents)).toEqual({
      "b.sh": 2,
      "[ -f x ] || a.sh": 1,
    });
  });

  test("a JSON block takes its name from the attachment on either side", () => {
    expect(hooks(blocked, naming)).toEqual({ "./gate.sh": 1 });
    expect(hooks(naming, blocked)).toEqual({ "./gate.sh": 1 });
    expect(hooks(blocked, reply(), naming)).toEqual({ "(unnamed)": 1 });
  });

  test("a goal's condition is not taken for a command", () => {
    expect(hooks(prompt(slash("goal", "ship it")), stopHookFeedback("ship it"))).toEqual({ "/goal": 1 });
  });

  test("summaries, quotations and a person's own words are not feedback", () => {
    const records = [
      record("system", { subtype: "stop_hook_summary", hookErrors: ["[a.sh]: no"] }),
      prompt("why Stop hook feedback: again?"),
      toolUse("Read", "Stop hook feedback:\n[a.sh]: no"),
      stopHookFeedback("a.sh", "no", { origin: { kind: "human" } }),
    ];
    expect(counts(records).stop_hook_feedback).toBe(0);
  });

  test("hooks that fail or are cancelled are hook errors", () => {
    const failed = attachment({ type: "hook_non_blocking_error", command: "a.sh", stderr: "boom" });
    const cancelled = attachment({ type: "hook_cancelled", hookName: "PostToolUse:Edit" });
    expect(keys("hook", "hook_errors", failed, cancelled, naming)).toEqual({
      "a.sh": 1,
      "PostToolUse:Edit": 1,
    });
  });
});

describe("replies", () => {
  test("a reply's tokens are the greatest of each field over its records", () => {
    const first = reply({
      id: "m",
      usage: { input_tokens: 9, output_tokens: 1, cache_read_input_tokens: 4 },
    });
    const last = reply({
      id: "m",
      usage: { input_tokens: 2, output_tokens: 7, cache_creation_input_tokens: 3 },
    });
    const expected = { tokens_input: 9, tokens_output: 7, tokens_cache_read: 4, tokens_cache_creation: 3 };
    expect(counts(first, last)).toMatchObject(expected);
    expect(counts(last, reply({ usage: {} }), first)).toMatchObject(expected);
  });

  test("the same message in another request counts again", () => {
    expect(counts(reply({ id: "m" }), reply({ id: "m", requestId: undefined })).tokens_input).toBe(20);
  });

  test("a subagent's reply inside a progress record counts for tokens alone, and once", () => {
    const call = toolCall();
    const progress = record("progress", { data: { message: call } });
    expect(counts(progress)).toMatchObject({ tokens_input: 10, tool_calls: 0 });
    expect(counts(progress, call)).toMatchObject({ tokens_input: 10, tool_calls: 1 });
  });

  test("API errors and compactions count, and retries do not", () => {
    const system = (subtype) => record("system", { subtype });
    expect(counts(apiError(), system("api_error"), system("compact_boundary"))).toMatchObject({
      api_errors: 1,
      compactions: 1,
    });
  });
});

describe("projects", () => {
  test("a conversation stays in its project when it changes folder", () => {
    const records = [prompt("a", { cwd: "/home/dev/shop/api" }), prompt("b", { cwd: "/tmp" })];
    expect(keys("project", "human_messages", records)).toEqual({ "/home/dev/shop": 2 });
  });

  test("a path beyond ASCII is kept as it is", () => {
    const cwd = "/home/dev/店";
    expect(keys("project", "tool_calls", toolUse("Bash", "済", { cwd }), toolCall("Bash", { cwd }))).toEqual({
      [cwd]: 2,
    });
  });

  test("a repairer's own conversation counts for nothing", () => {
    const cwd = "/tmp/tailmend-stage-a1b2c3/files";
    expect(
      report(read(frustrated({ cwd }), toolError("Bash", "x", { cwd })), { by: "project" }).groups,
    ).toEqual([]);
  });
});

test("the rules' hash changes with the phrases and with nothing else", () => {
  const settings = [
    { extraPhrases: [] },
    { extraPhrases: ["a"] },
    { phrases: ["a"], extraPhrases: [] },
    { phrases: [], extraPhrases: [] },
  ];
  expect(new Set([...settings, ...structuredClone(settings)].map(transcriptRules)).size).toBe(
    settings.length,
  );
});
