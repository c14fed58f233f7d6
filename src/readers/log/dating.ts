import type { RecordTime } from "./events.ts";
import { findStamp, readStamp } from "./stamps.ts";

/**
 * Dates the lines of one block: by their own stamp, else by the nearest dated line above. Few lines
 * need a date, so it looks upward from those, and never at the same line twice.
 */
export function blockDater(
  text: string,
  above: RecordTime | null,
  mtime: number,
  timezone: string | undefined,
): (lineEnd: number) => RecordTime | null {
  let known = above;
  let lookedTo = 0;
  return (lineEnd) => {
    for (let end = lineEnd; end > lookedTo; ) {
      const start = text.lastIndexOf("\n", end - 1) + 1;
      const stamp = findStamp(text.slice(start, end));
      const time = stamp && readStamp(stamp.text, mtime, timezone);
      if (time) {
        known = time;
        break;
      }
      end = start - 1;
    }
    lookedTo = Math.max(lookedTo, lineEnd);
    return known;
  };
}
