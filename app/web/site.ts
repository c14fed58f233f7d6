import { Hono } from "hono";
import type { BullQueues } from "../../src/queue/bullmq.ts";
import type { Queues } from "../../src/queue/queues.ts";
import type { Runtime } from "../../workers/runtime.ts";
import { pingRoutes } from "./pings.ts";

/** The running service, as its web site sees it. */
export interface ServiceView {
  runtime: Runtime;
  queues: Queues | BullQueues;
  /** Why the pipeline is not working, if it is not. */
  health(): string | undefined;
}

export function site({ runtime, health }: ServiceView): Hono {
  return new Hono()
    .get("/healthz", (context) => {
      const problem = health();
      return context.text(`${problem ?? "ok"}\n`, problem ? 503 : 200);
    })
    .route("/ping", pingRoutes(runtime));
}
