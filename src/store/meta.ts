import type { Store } from "./store.ts";

export function readMeta<Value>(store: Store, key: string): Value | undefined {
  const row = store.get<{ value: string }>("SELECT value FROM meta WHERE key = ?", key);
  return row && JSON.parse(row.value);
}

export function writeMeta(store: Store, key: string, value: unknown): void {
  store.run("INSERT OR REPLACE INTO meta (key, value) VALUES (?, ?)", key, JSON.stringify(value));
}

/** Tells this store from every other, wherever they meet on one Redis. */
export function storeId(store: Store): string {
  return readMeta<string>(store, "id") ?? "";
}
