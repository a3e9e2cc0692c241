import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * A chat-completions server on loopback that plays a script of turns.
 * A turn is a call `{ name, args, id?, label? }`, a list of calls (one parallel batch), or a function,
 * which may be async, from the calls so far to either. A function that gives nothing is skipped.
 * Each call gains `received` (the text the model got), `replayedArgs` and `ms` (until the next request).
 */
export async function scriptedModel(turns) {
  const script = [...turns];
  const calls = [];
  const requests = [];
  let batch = [];
  let sentAt = 0;

  function collect(messages, arrivedAt) {
    const results = messages.slice(messages.findLastIndex((message) => message.tool_calls));
    for (const call of batch) {
      call.ms = arrivedAt - sentAt;
      call.received = results.find((message) => message.tool_call_id === call.id)?.content;
      const replayed = results[0].tool_calls?.find(({ id }) => id === call.id);
      call.replayedArgs = replayed && JSON.parse(replayed.function.arguments);
    }
  }

  async function nextBatch() {
    while (script.length > 0) {
      const turn = script.shift();
      const next = typeof turn === "function" ? await turn(calls) : turn;
      if (next) return [next].flat().map((call, at) => ({ id: `call_${calls.length + at}`, ...call }));
    }
    return [];
  }

  async function answer(request) {
    const arrivedAt = performance.now();
    const body = await json(request);
    // Hosts also ask for titles and the like, with no tools on offer.
    if (!body.tools?.length) return [];
    model.firstRequestAt ??= arrivedAt;
    requests[Math.min(requests.length, 1)] = body;
    collect(body.messages, arrivedAt);
    batch = await nextBatch();
    calls.push(...batch);
    return batch;
  }

  const server = createServer((request, response) => {
    answer(request).then(
      (toolCalls) => {
        response.writeHead(200, { "content-type": "text/event-stream" }).end(events(toolCalls));
        sentAt = performance.now();
      },
      (error) => {
        model.error = error;
        response.writeHead(400).end("the script failed");
      },
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const model = {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    calls,
    /** The bodies of the first request and of the latest one after it. */
    requests,
    firstRequestAt: undefined,
    /** What a function of the script threw. */
    error: undefined,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}

function events(calls) {
  const toolCalls = calls.map(({ id, name, args }, index) => ({
    index,
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const choices = [
    { delta: { role: "assistant", ...(calls.length > 0 ? { tool_calls: toolCalls } : { content: "done" }) } },
    { delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" },
  ];
  const chunks = choices.map((choice) =>
    JSON.stringify({ id: "scripted", choices: [{ index: 0, ...choice }] }),
  );
  return [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}

/** The archive reference in a text that the model received. */
export const refIn = (text) => /\byr_[0-9a-f]{32}\b/.exec(text)?.[0];
