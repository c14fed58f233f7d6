// Writes transcript events. Saving one again changes nothing, unless the copy knows more than the first.
import { counterpart } from "../readers/transcript/event-id.ts";
import { greatestTokens } from "../readers/transcript/event-list.ts";
import {
  EVENT,
  type EventKind,
  type TranscriptEvent,
  type TranscriptEvents,
  unpackEvent,
} from "../readers/transcript/events.ts";
import { conversationId, widenConversation } from "./conversations.ts";
import type { Store } from "./store.ts";

/** The event's id, from its halves in the first two parameters. */
const ID = "((?1 << 32) | (?2 & 0xffffffff))";

const INSERT = `INSERT OR IGNORE INTO events (id, kind, at, conversation, stream, offset, line,
  tool, hook, model, frustrated, input, output, cache_read, cache_creation)
  VALUES (${ID}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

const SELECT = `SELECT kind, at, conversation, stream, offset, line, tool, hook, model, frustrated,
  input, output, cache_read AS cacheRead, cache_creation AS cacheCreation FROM events WHERE id = ${ID}`;

const RESULTS: ReadonlySet<EventKind> = new Set([EVENT.toolError, EVENT.toolRejection, EVENT.interrupt]);

interface Names {
  tool: number | null;
  hook: number | null;
  model: number | null;
}

interface Row extends Names {
  kind: EventKind;
  at: number;
  conversation: number;
  stream: number;
  offset: number;
  line: number;
  frustrated: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheCreation: number;
}

/** Call it inside the transaction that moves the stream's cursor. */
export function saveTranscriptEvents(
  store: Store,
  streamId: number,
  { labels, rows }: TranscriptEvents,
): void {
  const insert = store.prepare(INSERT);
  const label = labelIds(store);
  const spans = new Map<string, { id: number; first: number; last: number }>();
  for (const row of rows) {
    const event = unpackEvent(row, labels);
    const { id, kind, at, offset, line, tokens = [0, 0, 0, 0] } = event;
    const key = `${row[6]} ${row[7]}`;
    const span = spans.get(key) ?? { id: conversationId(store, event), first: Infinity, last: -Infinity };
    spans.set(key, span);
    const call = RESULTS.has(kind) ? store.get<Row>(SELECT, ...counterpart(id)) : undefined;
    const tool = call?.tool ?? label(event.tool);
    const model = call?.model ?? label(event.model);
    const hook = label(event.hook);
    const values = [kind, at, span.id, streamId, offset, line, tool, hook, model, Number(event.frustrated)];
    if (insert.run(id[0], id[1], ...values, ...tokens).changes === 0) {
      mergeCopy(store, streamId, event, { tool, hook, model });
      continue;
    }
    span.first = Math.min(span.first, at);
    span.last = Math.max(span.last, at);
    if (event.text === undefined) continue;
    store.run(`INSERT INTO error_texts (event, at, text) VALUES (${ID}, ?, ?)`, ...id, at, event.text);
  }
  for (const { id, first, last } of spans.values()) {
    if (first <= last) widenConversation(store, id, first, last);
  }
}

/** The events stay, so no total changes. */
export function pruneErrorText(store: Store, before: number): void {
  store.run("DELETE FROM error_texts WHERE at < ?", before);
}

/** Remembered for one transaction only, since a rollback would take new labels with it. */
function labelIds(store: Store): (name: string | undefined) => number | null {
  const ids = new Map<string, number>();
  return (name) => {
    if (name === undefined) return null;
    const id =
      ids.get(name) ??
      store.get<{ id: number }>("SELECT id FROM labels WHERE name = ?", name)?.id ??
      store.run("INSERT INTO labels (name) VALUES (?)", name).lastInsertRowid;
    ids.set(name, id);
    return id;
  };
}

function mergeCopy(store: Store, stream: number, copy: TranscriptEvent, names: Names): void {
  const row = store.get<Row>(SELECT, ...copy.id);
  if (row?.kind !== copy.kind) return;
  const { input, output, cacheRead, cacheCreation } = row;
  const before = [
    row.at,
    row.tool,
    row.hook,
    row.model,
    row.frustrated,
    input,
    output,
    cacheRead,
    cacheCreation,
  ];
  const after = [
    Math.min(row.at, copy.at),
    row.tool ?? names.tool,
    row.hook ?? names.hook,
    row.model ?? names.model,
    Number(copy.frustrated),
    ...greatestTokens([input, output, cacheRead, cacheCreation], copy.tokens),
  ];
  if (after.some((value, index) => value !== before[index])) {
    store.run(
      `UPDATE events SET seq = (SELECT max(seq) + 1 FROM events), at = ?3, tool = ?4, hook = ?5, model = ?6,
         frustrated = ?7, input = ?8, output = ?9, cache_read = ?10, cache_creation = ?11 WHERE id = ${ID}`,
      ...[...copy.id, ...after],
    );
    if (copy.at < row.at) widenConversation(store, row.conversation, copy.at, copy.at);
  }
  const moved =
    row.stream === stream
      ? row.offset !== copy.offset || row.line !== copy.line
      : !isStillElsewhere(store, row.stream, stream);
  if (!moved) return;
  store.run(
    `UPDATE events SET stream = ?3, offset = ?4, line = ?5 WHERE id = ${ID}`,
    ...[...copy.id, stream, copy.offset, copy.line],
  );
}

/** False once the file that first held a record is gone, or has been rewritten as `stream`. */
function isStillElsewhere(store: Store, first: number, stream: number): boolean {
  const sql = `SELECT 1 FROM streams WHERE id = ? AND live = 1
    AND path IS NOT (SELECT path FROM streams WHERE id = ?)`;
  return store.get(sql, first, stream) !== undefined;
}
