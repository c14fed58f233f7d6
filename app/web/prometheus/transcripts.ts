import { countsIn } from "../../../src/metrics/report.ts";
import { END_OF_TIME } from "../../../src/metrics/window.ts";
import type { Runtime } from "../../../workers/runtime.ts";
import { type Family, family } from "./family.ts";

/** Summing a long history is slow, so a sum is reused until this many times its cost has passed. */
const REST_FACTOR = 100;

export function transcriptFamilies(runtime: Runtime): () => Family[] {
  let last = { families: [] as Family[], goodUntil: 0 };
  return () => {
    const started = performance.now();
    if (!runtime.config.claude) return [];
    if (started < last.goodUntil) return last.families;
    const counts = Object.entries(countsIn(runtime.store, { after: 0, until: END_OF_TIME }));
    const points = (tokens: boolean, label: string): Family["points"] =>
      counts
        .filter(([name]) => name.startsWith("tokens_") === tokens)
        .map(([name, value]) => ({ labels: { [label]: name.replace("tokens_", "") }, value }));
    const families = [
      family("claude_events_total", "Events in all the transcripts ever read.", points(false, "metric")),
      family("claude_tokens_total", "Tokens in all the transcripts ever read.", points(true, "type")),
    ];
    last = { families, goodUntil: started + REST_FACTOR * (performance.now() - started) };
    return families;
  };
}
