import { join } from "node:path";

/** Everything that tailmend keeps, under one private folder. */
export interface StatePaths {
  dir: string;
  store: string;
  locks: string;
  snapshots: string;
  token: string;
  logs: string;
  redis: string;
  ledger: string;
}

export function statePaths(dir: string): StatePaths {
  return {
    dir,
    store: join(dir, "store.db"),
    locks: join(dir, "locks"),
    snapshots: join(dir, "snapshots"),
    token: join(dir, "token"),
    logs: join(dir, "logs"),
    redis: join(dir, "redis"),
    ledger: join(dir, "ledger.md"),
  };
}
