import type { CommonOptions } from "../options.ts";

export type StartMessage = { type: "start"; check: string; at: number; options: CommonOptions };
export type EndMessage = { type: "end"; at: number; ok: boolean; summary: string; output: Uint8Array };
export type RecorderMessage = StartMessage | EndMessage;

export type RecorderReply = { type: "ready" } | { type: "warning"; text: string };
