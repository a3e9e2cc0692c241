import assert from "node:assert/strict";
import { test } from "node:test";
import { wholeCall } from "../support/archive.ts";
import { sandbox } from "../support/sandbox.ts";
import { assertVerifies, bridgeIn, count, LONG_MS, writerIn } from "./support.ts";

test("the library and the bridge write through one broker", async (t) => {
  const box = sandbox(t);
  const writer = writerIn(box);
  for (const ack of await Promise.all(wholeCall("a").map((operation) => writer.send(operation, LONG_MS)))) {
    assert.equal(ack.ok, true, ack.error);
  }
  await writer.close();
  const bridge = bridgeIn(box);
  for (const operation of wholeCall("b")) assert.equal((await bridge.send(operation)).ok, true);
  assert.equal(await bridge.close(), 0);
  assert.equal(count(box.archive, "tool_calls"), 2);
  assertVerifies(box);
});
