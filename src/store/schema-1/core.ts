export const CORE_TABLES = `
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO meta VALUES ('id', json_quote(lower(hex(randomblob(8)))));

-- Work that is owed. A queue only repeats what stands here.
CREATE TABLE due (
  queue TEXT NOT NULL,
  key TEXT NOT NULL,
  due_at INTEGER,
  version INTEGER NOT NULL,
  failures INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (queue, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE job_failures (
  queue TEXT NOT NULL,
  key TEXT NOT NULL,
  error TEXT NOT NULL,
  attempts INTEGER NOT NULL,
  failed_at INTEGER NOT NULL,
  PRIMARY KEY (queue, key)
) STRICT;

CREATE TABLE sources (
  name TEXT PRIMARY KEY,
  files INTEGER NOT NULL,
  unread_bytes INTEGER NOT NULL,
  behind INTEGER NOT NULL,
  problems TEXT NOT NULL
) STRICT;

-- One row for each run of bytes that is read as one file, whatever it is renamed to.
CREATE TABLE streams (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL,
  path TEXT NOT NULL,
  live INTEGER NOT NULL,
  version INTEGER NOT NULL,
  inode TEXT NOT NULL,
  size INTEGER NOT NULL,
  mtime REAL NOT NULL,
  offset INTEGER NOT NULL,
  line INTEGER NOT NULL,
  head TEXT NOT NULL,
  tail TEXT NOT NULL,
  rules TEXT NOT NULL,
  pause TEXT,
  memory TEXT,
  recognised_at REAL,
  unrecognised INTEGER NOT NULL
) STRICT;
CREATE INDEX streams_by_path ON streams (path);
CREATE INDEX streams_by_inode ON streams (inode);
CREATE INDEX streams_by_recognition ON streams (source, recognised_at);
CREATE INDEX streams_unrecognised ON streams (source, mtime) WHERE unrecognised > 0;

CREATE TABLE checks (
  name TEXT PRIMARY KEY,
  origin TEXT,
  position INTEGER NOT NULL,
  definition TEXT NOT NULL,
  watched_since INTEGER NOT NULL,
  verdict TEXT,
  state_since INTEGER
) STRICT;

CREATE TABLE samples (check_name TEXT NOT NULL, at INTEGER NOT NULL, state TEXT NOT NULL, value REAL) STRICT;
CREATE INDEX samples_by_check ON samples (check_name, at);

CREATE TABLE incidents (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  check_name TEXT NOT NULL,
  state TEXT NOT NULL,
  severity TEXT NOT NULL,
  reason TEXT NOT NULL,
  first_value REAL,
  since INTEGER NOT NULL,
  opened_at INTEGER NOT NULL,
  announced INTEGER NOT NULL,
  held INTEGER NOT NULL DEFAULT 0,
  escalated_at INTEGER,
  resolved_at INTEGER
) STRICT;
CREATE UNIQUE INDEX one_open_incident ON incidents (check_name) WHERE resolved_at IS NULL;
CREATE INDEX incidents_by_check ON incidents (check_name, opened_at);

CREATE TABLE silences (check_name TEXT PRIMARY KEY, until INTEGER NOT NULL) STRICT;

CREATE TABLE sleeps (began INTEGER PRIMARY KEY, ended INTEGER NOT NULL) STRICT;

CREATE TABLE ledger (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at INTEGER NOT NULL,
  section TEXT NOT NULL,
  check_name TEXT,
  text TEXT NOT NULL,
  repair TEXT,
  cost_usd REAL,
  written INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX ledger_by_time ON ledger (at);
CREATE INDEX ledger_unwritten ON ledger (id) WHERE written = 0;
`;
