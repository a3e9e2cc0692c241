import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { scriptedModel } from "../support/scripted-model.ts";

/** The scripted model behind Anthropic's Messages API. Each call also gains `isError` and the raw `blocks`. */
export async function messagesModel(turns) {
  const model = await scriptedModel(turns);

  async function answer(request) {
    const { tools, messages, system } = await json(request);
    const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
    for (const result of blocks.filter(({ type }) => type === "tool_result")) {
      const call = model.calls.find(({ id }) => id === result.tool_use_id);
      Object.assign(call ?? {}, { isError: result.is_error === true, blocks: result.content });
    }
    // A subagent's conversation begins with no call in it.
    const chat = [{ role: "user" }, ...messages.flatMap(asChat)];
    const body = JSON.stringify({ tools, system, original: messages, messages: chat });
    const stream = await (await fetch(model.url, { method: "POST", body })).text();
    return JSON.parse(/^data: (.*)/.exec(stream)[1]).choices[0].delta.tool_calls ?? [];
  }

  const server = createServer((request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return void response.writeHead(404).end();
    answer(request).then(
      (calls) => response.writeHead(200, { "content-type": "text/event-stream" }).end(events(calls)),
      (error) => response.writeHead(400).end(String(error)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    script: model,
    close() {
      server.closeAllConnections();
      server.close();
      model.close();
    },
  };
}

function asChat({ role, content }) {
  const of = (kind) => (Array.isArray(content) ? content.filter(({ type }) => type === kind) : []);
  const uses = of("tool_use").map(({ id, input }) => ({
    id,
    function: { arguments: JSON.stringify(input) },
  }));
  if (uses.length > 0) return [{ role, tool_calls: uses }];
  return of("tool_result").map((result) => ({ tool_call_id: result.tool_use_id, content: textOf(result) }));
}

const textOf = ({ content }) =>
  typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");

function events(calls) {
  const blocks = calls.map(({ id, function: { name, arguments: partial_json } }) => [
    { type: "tool_use", id, name, input: {} },
    { type: "input_json_delta", partial_json },
  ]);
  if (blocks.length === 0)
    blocks.push([
      { type: "text", text: "" },
      { type: "text_delta", text: "done" },
    ]);
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `msg_${crypto.randomUUID()}`;
  return [
    { type: "message_start", message: { id, role: "assistant", model: "scripted", content: [], usage } },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");
}
