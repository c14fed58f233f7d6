import { EXIT, UserError } from "../model/errors.ts";
import { CORE_TABLES } from "./schema-1/core.ts";
import { EVENT_TABLES } from "./schema-1/events.ts";
import { FLEET_TABLES } from "./schema-1/fleet.ts";
import { JOB_RUN_TABLES } from "./schema-1/job-runs.ts";
import { LOG_TABLES } from "./schema-1/logs.ts";
import { OUTBOX_TABLES } from "./schema-1/outbox.ts";
import { REPAIR_TABLES } from "./schema-1/repairs.ts";
import { type Database, isBusy } from "./sqlite.ts";

/** Entry N takes a store from format N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  [CORE_TABLES, EVENT_TABLES, LOG_TABLES, JOB_RUN_TABLES, OUTBOX_TABLES, REPAIR_TABLES, FLEET_TABLES].join(
    "\n",
  ),
];

export function migrate(database: Database, path: string, migrations = MIGRATIONS): void {
  const pending = (): readonly string[] => {
    const format: number = database.prepare("PRAGMA user_version").get().user_version;
    if (format <= migrations.length) return migrations.slice(format);
    throw new UserError(
      EXIT.failed,
      `the store ${path} was written by a newer tailmend (format ${format}; this one reads up to ${migrations.length})`,
      "Upgrade tailmend, or choose another folder with --state. The store has not been changed.",
    );
  };
  if (pending().length === 0) return;
  useWriteAheadLog(database);
  database.exec("BEGIN IMMEDIATE");
  try {
    // Asked again, because another process may have migrated while this one waited for the lock.
    for (const sql of pending()) database.exec(sql);
    database.exec(`PRAGMA user_version = ${migrations.length}; COMMIT`);
  } finally {
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}

/** SQLite skips its busy timeout when two processes make this switch together. */
function useWriteAheadLog(database: Database): void {
  for (let triesLeft = 500; ; triesLeft--) {
    try {
      database.exec("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      if (!isBusy(error) || triesLeft === 0) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}
