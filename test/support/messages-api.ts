import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Tool calls as `[name, input]`, plain text, an HTTP status to fail with, null for no answer, or false to hang up. */
export type Turn = [string, object][] | string | number | null | false;

/**
 * A scripted stand-in for the Messages API, on loopback. The last turn is repeated for as long as it is asked for.
 * `requests` holds all that the model would have seen.
 */
export async function messagesApi(turns: Turn[]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || request.url.split("?")[0] !== "/v1/messages") {
      response.writeHead(404).end();
      return;
    }
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    const turn = turns[Math.min(requests.length, turns.length - 1)];
    requests.push(body);
    if (turn === false) response.destroy();
    if (turn === null || turn === false) return;
    if (typeof turn === "number") {
      const headers = { "content-type": "application/json", "x-should-retry": "false" };
      const error = { type: "api_error", message: `the stand-in says ${turn}` };
      response.writeHead(turn, headers).end(JSON.stringify({ type: "error", error }));
      return;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(turn, body.model, requests.length))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  /** What each tool call came to, in order. */
  const toolResults = () =>
    requests
      .at(-1)
      .messages.flatMap(({ content }) => content)
      .filter(({ type }) => type === "tool_result");
  return { url: `http://127.0.0.1:${server.address().port}`, requests, toolResults };
}

function eventsOf(turn: [string, object][] | string, model: string, number: number) {
  const blocks =
    typeof turn === "string"
      ? [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: turn },
          ],
        ]
      : turn.map(([name, input], index) => [
          { type: "tool_use", id: `toolu_${number}_${index}`, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]);
  const usage = { input_tokens: 10_000, output_tokens: 500 };
  const message = { id: `msg_${number}`, type: "message", role: "assistant", model, content: [], usage };
  return [
    { type: "message_start", message },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: typeof turn === "string" ? "end_turn" : "tool_use" },
      usage,
    },
    { type: "message_stop" },
  ];
}
