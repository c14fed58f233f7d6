// Turns a log's lines into error records.
//
// An error is stored as soon as its first line is read, since nothing says that a trace has ended.
// It stays open in `memory`, and each later read that may add to it withdraws it and gives it again.
import type { LogRules } from "../../model/check.ts";
import { MINUTE } from "../../model/time.ts";
import type { LineBlock, Reader, ReaderStart } from "../reader.ts";
import { blockDecoder, findGarbled, lineOffsets } from "./block-text.ts";
import { blockDater, stampReader } from "./dating.ts";
import { describeError, withException } from "./error-text.ts";
import type { LogActivity, LogError, LogEvents, RecordTime } from "./events.ts";
import { lineRules } from "./line-rules.ts";
import { findStamp, printedText } from "./stamps.ts";
import { beginTrace, continueTrace, type Trace } from "./trace.ts";

export type { LogEvents };

type Memory = {
  /** The file's size and mtime at the last read. What lies past that size was written since. */
  size: number;
  mtime: number;
  /** The time of the last line that had one. */
  dated: RecordTime | null;
  /** The error whose trace may go on. It is null if ignored, and its trace is passed over. */
  open: { trace: Trace; error: LogError | null } | null;
  activity: LogActivity;
};

/** How much of a line is matched. */
const LONGEST_LINE = 1024 * 1024;
const END_OF_RUN = /\b(?:done|finished|completed?|succe\w{2,9}|ok|exit(?:ed|ing)?|ended)\b|完了|終了|成功/i;

export function createLogReader(start: ReaderStart, rules: LogRules): Reader<LogEvents> {
  const { size } = start;
  const mtime = Math.floor(start.mtime);
  const decode = blockDecoder(start.encoding);
  const readStamp = stampReader(mtime, rules.timezone);
  const judge = lineRules(rules);
  const before = start.memory as Memory | null;
  const state: Memory = structuredClone(before) ?? {
    ...{ size, mtime, dated: null, open: null },
    activity: { at: 0, written: 0, finished: false, oversizedLines: 0, garbledLine: null },
  };
  let settled: Memory | undefined;
  const errors = new Map<number, LogError>();
  const withdrawn: number[] = [];
  let hasRead = false;

  function begin(offset: number): void {
    if (hasRead) return;
    hasRead = true;
    // The first line may have been counted while it was unfinished.
    withdrawn.push(offset);
    const error = state.open?.error;
    if (error) {
      withdrawn.push(error.offset);
      errors.set(error.offset, error);
    }
    if (!before || offset < before.size || mtime <= before.mtime) return;
    // These lines are new, so they share neither the date nor the error that the log ended with.
    state.dated = null;
    if (mtime - before.mtime > MINUTE && state.open?.trace.phase !== "frames") state.open = null;
  }

  /** Whether the line belongs to the open error. If not, that error is closed. */
  function extend(line: string): boolean {
    const { open } = state;
    if (!open) return false;
    const stamp = findStamp(line);
    const text = printedText(line, stamp);
    const step = continueTrace(open.trace, text, stamp !== undefined);
    if (!step) {
      state.open = null;
      return false;
    }
    open.trace.phase = step.phase;
    if (step.names && open.error) {
      const { offset } = open.error;
      open.error = judge.isIgnored(line) ? null : { ...open.error, ...withException(open.error, text) };
      if (open.error) errors.set(offset, open.error);
      else errors.delete(offset);
    }
    return true;
  }

  function openError(line: string, locate: () => Omit<LogError, "text" | "signature">): void {
    const stamp = findStamp(line);
    const error = judge.isIgnored(line) ? null : { ...locate(), ...describeError(line, stamp) };
    if (error) errors.set(error.offset, error);
    state.open = { trace: beginTrace(printedText(line, stamp), stamp !== undefined), error };
  }

  /** A progress bar returns the carriage in mid-line, and each part is a message. The last error stands for all. */
  function lastErrorPart(line: string): string | undefined {
    return line
      .split("\r")
      .map((part) => part.slice(0, LONGEST_LINE))
      .findLast((part) => judge.isError(part) && !judge.isIgnored(part));
  }

  function ownTime(part: string): RecordTime | undefined {
    const stamp = findStamp(part);
    return stamp && readStamp(stamp.text);
  }

  function lines(block: LineBlock): number {
    begin(block.offset);
    const text = decode(block);
    const offsetOf = lineOffsets(block, start.encoding);
    const dateAt = blockDater(text, state.dated, readStamp);
    const timeAt = (end: number): RecordTime => dateAt(end) ?? { at: mtime, doubt: null };
    const nextCandidate = judge.candidateFinder(text);
    const garbled = findGarbled(text);
    const hasReturns = text.includes("\r");
    let candidate = -1;
    let index = 0;
    for (let from = 0, end = 0; from < text.length; from = end + 1, index++) {
      end = text.indexOf("\n", from);
      if (end < 0) end = text.length;
      if (garbled >= from && garbled < end) state.activity.garbledLine ??= block.line + index;
      if (candidate < from) candidate = nextCandidate(from);
      if (candidate > end && !state.open) continue;
      const line = text.slice(from, Math.min(end, from + LONGEST_LINE));
      if (extend(line)) continue;
      const redrawn = hasReturns && line.includes("\r");
      const error = redrawn ? lastErrorPart(text.slice(from, end)) : judge.isError(line) ? line : undefined;
      if (error === undefined) continue;
      openError(error, () => ({
        offset: offsetOf(index),
        line: block.line + index,
        written: mtime,
        ...((redrawn && ownTime(error)) || timeAt(end)),
      }));
    }
    const filled = text.trimEnd();
    if (filled !== "") {
      const lastLine = filled.slice(filled.lastIndexOf("\n") + 1);
      const lastEnd = text.indexOf("\n", filled.length);
      const { at } = timeAt(lastEnd < 0 ? text.length : lastEnd);
      Object.assign(state.activity, { at, written: mtime, finished: END_OF_RUN.test(lastLine) });
    }
    state.dated = dateAt(filled.length);
    return index;
  }

  return {
    lines,
    oversized: ({ offset }) => {
      begin(offset);
      state.activity.oversizedLines++;
    },
    unfinished: (block) => {
      begin(block.offset);
      settled = structuredClone(state);
      lines(block);
    },
    finish: () => ({
      events: { withdrawn, errors: [...errors.values()], activity: hasRead ? state.activity : null },
      // Until something has been read, the lines past the old size are still new.
      memory: hasRead ? { ...(settled ?? state), size, mtime } : state,
      recognised: hasRead,
      unrecognised: 0,
    }),
  };
}
