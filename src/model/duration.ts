import parseDuration from "parse-duration";

const DURATION_FORM =
  /^(?:\d+(?:\.\d+)?\s*(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)\s*)+$/i;

/** `90s`, `1h 30m`, `7d`. A bare number other than 0 is refused, since its unit would be a guess. */
export function readDuration(value: string): number | undefined {
  const written = value.trim();
  if (written === "0") return 0;
  return DURATION_FORM.test(written) ? (parseDuration(written.toLowerCase()) ?? undefined) : undefined;
}
