import { callOperations, textResult } from "../../test/support/archive.ts";

const PAYLOAD_CHARS = 16_384;

/** Words of skewed frequency, which compress about as prose does. */
function prose(chars) {
  let state = 1;
  const below = (limit) => Math.floor(((state = (state * 48_271) % 2_147_483_647) / 2_147_483_647) * limit);
  const letter = () => "etaoinshrdlcumwfgypbvk"[below(1 + below(22))];
  const words = Array.from({ length: 1200 }, () => Array.from({ length: 2 + below(8) }, letter).join(""));
  let text = "";
  while (text.length < chars) text += words[below(1 + below(1 + below(1200)))] + (below(14) ? " " : ".\n");
  return Buffer.from(text).toString();
}

const TEXT = prose(PAYLOAD_CHARS * 2);

const WORKLOADS = {
  /** The request that a tool waits for, with 16 KiB of input. */
  begin: (call, content) => [call.begin({ input: { content } })],
  /** Whole calls, with 16 KiB of result. */
  calls(call, content) {
    const result = textResult(content);
    return [call.begin(), call.resultBefore({ result }), call.stage({ result }), call.update({ result })];
  },
};

/** One client's operations, after a first one that is not timed. */
export function* operationsOf(workload, client, requests) {
  const session = { agent: "bench", account: "dev", sourceSessionId: `s${client}` };
  yield callOperations("warm-up", 1, session).begin();
  for (let call = 0, sent = 0; sent < requests; call++) {
    const from = (client * 977 + call * 131) % PAYLOAD_CHARS;
    // Joined, so that the text is in one piece before the timing starts.
    const content = [`${client}/${call}`, TEXT.slice(from, from + PAYLOAD_CHARS)].join(" ");
    const operations = WORKLOADS[workload](callOperations(`c${call}`, 1, session), content);
    sent += operations.length;
    yield* operations;
  }
}

/** Sends one at a time. `send` resolves to whether the operation was stored. */
export async function timeEach(items, send) {
  const [waits, gateWaits] = [[], []];
  let errors = 0;
  for (const item of items) {
    const sentAt = performance.now();
    if (!(await send(item))) errors += 1;
    waits.push(performance.now() - sentAt);
    if (item.operation === "begin_call") gateWaits.push(waits.at(-1));
  }
  return { waits, gateWaits, errors };
}
