// Parses a backlog on threads, which are let go once it has been read.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import PQueue from "p-queue";
import { SECOND } from "../model/time.ts";
import type { ReadRequest, ReadResult } from "./read-batch.ts";

const LINGER = 2 * SECOND;

/** The old generation must hold the longest allowed line a few times over. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 1024 };

export interface ReadPool {
  read(requests: ReadRequest[]): Promise<ReadResult[]>;
  close(): Promise<void>;
}

function startThread(): Worker {
  // Each thread compiles the reader for itself. Inlining doubles the cost of that, and gains nothing here.
  setFlagsFromString("--no-turbo-inlining");
  return new Worker(new URL("./read-thread.js", import.meta.url), { resourceLimits: RESOURCE_LIMITS });
}

/** `secrets` gives the configuration's secret values, which a thread must mask too. */
export function readPool(secrets: () => string[]): ReadPool {
  const turns = new PQueue({ concurrency: Math.min(availableParallelism(), 3) });
  const resting: Worker[] = [];
  let lingering: NodeJS.Timeout | undefined;

  async function dismiss(): Promise<void> {
    await Promise.all(resting.splice(0).map((thread) => thread.terminate()));
  }

  async function onThread(requests: ReadRequest[]): Promise<ReadResult[]> {
    const thread = resting.pop() ?? startThread();
    thread.postMessage({ requests, secrets: secrets() });
    const [results] = await once(thread, "message");
    resting.push(thread);
    clearTimeout(lingering);
    lingering = setTimeout(dismiss, LINGER);
    return results;
  }

  return {
    read: (requests) => turns.add(() => onThread(requests)),
    close: async () => {
      await turns.onIdle();
      clearTimeout(lingering);
      await dismiss();
    },
  };
}
