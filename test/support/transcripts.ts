// Records as Claude Code writes them. Each builder takes `at` (default now), `session`, `cwd` and any raw field.
import { randomUUID } from "node:crypto";

export const CWD = "/home/dev/shop";
export const SESSION = "session-1";

/** Where a transcript lies on a `machine()`. */
export function transcriptPath(session = SESSION, cwd = CWD) {
  return `home/.claude/projects/${cwd.replace(/[^A-Za-z0-9]/g, "-")}/${session}.jsonl`;
}

/** Takes records, lists of records, and strings that stand as lines of their own. */
export function jsonl(...records) {
  return records
    .flat(Infinity)
    .map((each) => `${typeof each === "string" ? each : JSON.stringify(each)}\n`)
    .join("");
}

export function times(count: number, make: (index: number) => unknown) {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function record(type: string, { at = Date.now(), session = SESSION, ...fields } = {}) {
  return {
    type,
    uuid: randomUUID(),
    timestamp: new Date(at).toISOString(),
    sessionId: session,
    cwd: CWD,
    version: "2.1.200",
    isSidechain: false,
    ...fields,
  };
}

/** `content` is a string or a list of blocks. */
export function prompt(content: unknown = "please add a test", fields = {}) {
  return record("user", { message: { role: "user", content }, ...fields });
}

export const FRUSTRATED_WORDS = "何回も言ってるやろ";

export function frustrated(fields = {}) {
  return prompt(FRUSTRATED_WORDS, fields);
}

export function reply({ id = `msg_${randomUUID()}`, model = "claude-test", content, usage, ...fields } = {}) {
  return record("assistant", {
    requestId: `req_${id}`,
    message: {
      id,
      role: "assistant",
      model,
      content: content ?? [{ type: "text", text: "Done." }],
      usage: usage ?? { input_tokens: 10, output_tokens: 5 },
    },
    ...fields,
  });
}

export function apiError(text = "API Error: 529 overloaded", fields = {}) {
  const content = [{ type: "text", text }];
  return reply({ model: "<synthetic>", content, usage: {}, isApiErrorMessage: true, ...fields });
}

export function toolCall(name = "Bash", { callId = `toolu_${randomUUID()}`, input = {}, ...fields } = {}) {
  return reply({ content: [{ type: "tool_use", id: callId, name, input }], ...fields });
}

export function toolResult(callId: string, content: unknown, { isError = false, ...fields } = {}) {
  return prompt([{ type: "tool_result", tool_use_id: callId, content, is_error: isError }], fields);
}

/** A call and its result: two records. */
export function toolUse(name = "Bash", output: unknown = "ok", { isError = false, input, ...fields } = {}) {
  const callId = `toolu_${randomUUID()}`;
  return [toolCall(name, { callId, input, ...fields }), toolResult(callId, output, { isError, ...fields })];
}

/** A call and its result with `is_error`: two records. */
export function toolError(name = "Bash", output: unknown = "Exit code 1\nno such file", fields = {}) {
  return toolUse(name, output, { isError: true, ...fields });
}

export function stopHookFeedback(command = "~/.claude/hooks/lint.sh", text = "lint failed", fields = {}) {
  return prompt(`Stop hook feedback:\n[${command}]: ${text}\n`, { isMeta: true, ...fields });
}

export function attachment(content: object, fields = {}) {
  return record("attachment", { attachment: content, ...fields });
}

export function queueOperation(
  operation: string,
  content?: unknown,
  { at = Date.now(), session = SESSION } = {},
) {
  return {
    type: "queue-operation",
    operation,
    timestamp: new Date(at).toISOString(),
    sessionId: session,
    content,
  };
}
