// A conversation is one Claude Code session in one project, with its subagents.
import { isAbsolute } from "node:path";
import { isInside } from "../model/path-pattern.ts";
import { EVENT } from "../readers/transcript/events.ts";
import type { Store } from "./store.ts";

export interface AnsweredConversation {
  session: string;
  /** The time of its first counted record. A scripted prompt is not counted, so this may be its first reply. */
  startedAt: number;
  /** Its first and last reply in the stretch that was asked for. */
  firstReplyAt: number;
  lastReplyAt: number;
}

export function conversationId(
  store: Store,
  { project, session }: { project: string; session: string },
): number {
  const where = "SELECT id FROM conversations WHERE project = ? AND session = ?";
  return (
    store.get<{ id: number }>(where, project, session)?.id ??
    store.run("INSERT INTO conversations (project, session) VALUES (?, ?)", project, session).lastInsertRowid
  );
}

export function widenConversation(store: Store, id: number, first: number, last: number): void {
  store.run(
    `UPDATE conversations SET first_at = min(coalesce(first_at, ?2), ?2), last_at = max(coalesce(last_at, ?3), ?3)
     WHERE id = ?1`,
    ...[id, first, last],
  );
}

export function knownProjects(store: Store): string[] {
  return store
    .all<{ project: string }>("SELECT DISTINCT project FROM conversations")
    .map((row) => row.project);
}

/** The projects with a conversation that overlaps a stretch of time, and when each was last used. */
export function projectsUsed(
  store: Store,
  after: number,
  until: number,
): { project: string; lastAt: number }[] {
  return store.all(
    `SELECT project, max(last_at) AS lastAt FROM conversations WHERE last_at > ? AND first_at <= ?
     GROUP BY project`,
    ...[after, until],
  );
}

/**
 * The conversations in a folder, or below it, that got a reply from `since` to `until`, oldest first.
 * An API error is not a reply.
 */
export function conversationsIn(
  store: Store,
  folder: string,
  since: number,
  until: number,
): AnsweredConversation[] {
  const projects = knownProjects(store).filter((project) => isAbsolute(project) && isInside(project, folder));
  return store.all(
    `SELECT session, first_at AS startedAt, firstReplyAt, lastReplyAt FROM conversations JOIN (
       SELECT conversation, min(at) AS firstReplyAt, max(at) AS lastReplyAt FROM events
       WHERE kind = ${EVENT.reply} AND at BETWEEN ? AND ? AND conversation IN
         (SELECT id FROM conversations WHERE project IN (SELECT value FROM json_each(?)))
       GROUP BY conversation
     ) ON conversation = id ORDER BY firstReplyAt`,
    ...[since, until, JSON.stringify(projects)],
  );
}
