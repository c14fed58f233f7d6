import { Queue, Worker } from "bullmq";
import { SECOND } from "../model/time.ts";
import { QUEUE_NAMES, type QueueName, type Queues } from "./queues.ts";
import { connectRedis, redisTrouble } from "./redis-connection.ts";

const PING_EVERY = 5 * SECOND;

export interface BullOptions {
  address: string;
  /** Keeps this store's jobs apart from other machines' on the same Redis. */
  prefix: string;
  /** Called when Redis starts answering (no problem), and each time that it fails to. */
  onHealth(problem: string | undefined): void;
}

export interface BullQueues extends Queues {
  /** For Bull Board. */
  inspectable: Queue[];
}

export function bullQueues({ address, prefix, onHealth }: BullOptions): BullQueues {
  // Adding must fail fast rather than pile up in memory: the store still knows what is owed.
  const producer = connectRedis(address, {
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    commandTimeout: 10 * SECOND,
  });
  const consumer = connectRedis(address, { lazyConnect: true });
  const queues = Object.fromEntries(
    QUEUE_NAMES.map((name) => {
      const queue = new Queue(name, {
        connection: producer,
        prefix,
        skipVersionCheck: true,
        skipWaitingForReady: true,
        streams: { events: { maxLen: 100 } },
      });
      return [name, queue.on("error", () => {})];
    }),
  ) as Record<QueueName, Queue>;
  const workers: Worker[] = [];
  const running = new Map<string, Promise<void>>();
  let closed = false;
  let problem: string | undefined = "not connected yet";

  const report = (trouble?: Error): void => {
    if (closed || (trouble === undefined && problem === undefined)) return;
    problem = trouble && redisTrouble(trouble);
    onHealth(problem);
  };
  producer.on("ready", () => report());
  producer.on("error", report);
  const pinging = setInterval(() => {
    if (producer.status === "ready") producer.ping().then(() => report(), report);
  }, PING_EVERY);

  return {
    inspectable: Object.values(queues),
    problem: () => problem ?? (producer.status === "ready" ? undefined : "the connection was lost"),
    add: async (name, key, data) => {
      await queues[name].add(key, data ?? {}, {
        // A fixed job id would drop a change that arrives while its job runs.
        deduplication: { id: encodeURIComponent(key), keepLastIfActive: true },
        // A batch of events is large, and of no interest once it is stored.
        removeOnComplete: name === "ingest" ? true : 20,
        removeOnFail: name === "ingest" ? 3 : 50,
      });
    },
    work: (name, concurrency, handler) => {
      const worker = new Worker(
        name,
        async (job) => {
          // A Redis that lost its data no longer knows that this key is running.
          const id = `${name} ${job.name}`;
          while (running.has(id)) await running.get(id)?.catch(() => {});
          if (closed) return;
          const run = handler(job.name, job.data).finally(() => running.delete(id));
          running.set(id, run);
          await run;
        },
        {
          connection: consumer,
          prefix,
          concurrency,
          skipVersionCheck: true,
          lockDuration: 15 * SECOND,
          stalledInterval: 15 * SECOND,
          runRetryDelay: SECOND,
        },
      );
      workers.push(worker.on("error", () => {}));
    },
    count: async (name) => {
      const { waiting = 0, active = 0 } = await queues[name].getJobCounts("waiting", "active");
      return { waiting, active };
    },
    clear: (name) => queues[name].obliterate({ force: true }).then(() => queues[name].resume()),
    close: async () => {
      if (closed) return;
      closed = true;
      clearInterval(pinging);
      await Promise.allSettled(running.values());
      // A polite close waits for Redis, which may be the very thing that is gone.
      const closing = Promise.allSettled([
        ...workers.map((worker) => worker.close(true)),
        ...Object.values(queues).map((queue) => queue.close()),
      ]);
      await Promise.race([closing, new Promise((done) => setTimeout(done, SECOND).unref())]);
      producer.disconnect();
      consumer.disconnect();
    },
  };
}
