// `max: ${LIMIT}` and `max: "5"` give text. It is converted only where the schema asks, so that a key of digits stays text.
import type { z } from "zod";
import { describeIssue, type KeyPath } from "./problems.ts";

interface Parsed<Output> {
  data: Output | undefined;
  issues: { path: KeyPath; message: string }[];
}

type Holder = Record<PropertyKey, unknown>;

export function parseLeniently<Output>(schema: z.ZodType<Output>, value: unknown): Parsed<Output> {
  const first = parse(schema, value);
  if (first.issues.length === 0) return first;
  const converted = structuredClone(value);
  for (const { path, message } of first.issues) {
    const holder = path.slice(0, -1).reduce((outer: unknown, step) => (outer as Holder)?.[step], converted);
    const key = path.at(-1) ?? "";
    const meant = convert((holder as Holder)?.[key], message);
    if (meant !== undefined) (holder as Holder)[key] = meant;
  }
  return parse(schema, converted);
}

function parse<Output>(schema: z.ZodType<Output>, value: unknown): Parsed<Output> {
  const { data, error } = schema.safeParse(value);
  return { data, issues: error?.issues.flatMap((issue) => describeIssue(issue, [])) ?? [] };
}

function convert(written: unknown, complaint: string): number | boolean | undefined {
  if (typeof written !== "string") return undefined;
  const text = written.trim().toLowerCase();
  if (/^expected (?:a |a whole )?number/.test(complaint) && /^-?\d+(?:\.\d+)?$/.test(text))
    return Number(text);
  if (complaint.startsWith("expected boolean") && /^(?:true|false)$/.test(text)) return text === "true";
  return undefined;
}
