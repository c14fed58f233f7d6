import { messageOf, UserError } from "../../../src/model/errors.ts";
import { redact } from "../../../src/redact/redact.ts";

/** `warn` may be as the user meant it. `fail` keeps something from working. */
export type Diagnosis = { subject: string; detail: string } & (
  | { state: "ok" }
  | { state: "warn" | "fail"; remedy: string }
);

/** `remedy` is for an error that brings none of its own. */
export function failure(subject: string, error: unknown, remedy: string): Diagnosis {
  const hint = error instanceof UserError ? error.hint : undefined;
  return { subject, state: "fail", detail: redact(messageOf(error)), remedy: hint ?? remedy };
}
