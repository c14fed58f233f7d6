import type { Alert } from "../model/alert.ts";
import { markDue, ROUTE_ALERTS } from "./due.ts";
import type { Store } from "./store.ts";

/** Stores an alert for delivery. Call it in the transaction that makes the change it tells of. */
export function announce(store: Store, alert: Alert): void {
  store.write(() => {
    store.run("INSERT INTO alerts (body) VALUES (?)", JSON.stringify(alert));
    markDue(store, "alert", ROUTE_ALERTS);
  });
}
