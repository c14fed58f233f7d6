import type { Secret } from "../model/secret.ts";
import { call, replyText } from "./http.ts";

/** Tells an outside monitor that tailmend is working. Never throws; `detail` holds no secret. */
export async function pingHeartbeat(
  url: Secret,
  signal: AbortSignal,
): Promise<{ ok: boolean; detail: string }> {
  const reply = await call({ url: new URL(url.reveal()), signal });
  return { ok: reply.status !== null && reply.status < 300, detail: replyText(reply) };
}
