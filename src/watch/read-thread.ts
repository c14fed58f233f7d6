import { parentPort } from "node:worker_threads";
import { rememberSecrets } from "../redact/redact.ts";
import { type ReadRequest, readBatch } from "./read-batch.ts";

parentPort?.on("message", ({ requests, secrets }: { requests: ReadRequest[]; secrets: string[] }) => {
  rememberSecrets(secrets);
  parentPort?.postMessage(requests.map(readBatch));
});
