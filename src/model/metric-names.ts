/** Counted from transcripts, over a window. */
export const COUNTED_METRICS = [
  "human_messages",
  "frustration",
  "stop_hook_feedback",
  "tool_calls",
  "tool_errors",
  "tool_rejections",
  "interrupts",
  "hook_errors",
  "api_errors",
  "compactions",
  "damaged_lines",
  "tokens_input",
  "tokens_output",
  "tokens_cache_read",
  "tokens_cache_creation",
] as const;

/** Measured from the files that Claude Code loads at start, as they are now. */
export const LOADED_METRICS = ["inject_bytes", "agents_loaded"] as const;

export const METRICS = [...LOADED_METRICS, ...COUNTED_METRICS] as const;

export type CountedMetric = (typeof COUNTED_METRICS)[number];
export type LoadedMetric = (typeof LOADED_METRICS)[number];
export type MetricName = (typeof METRICS)[number];
