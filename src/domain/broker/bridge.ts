import type { Acknowledgement } from "../../ports/archive-writer.ts";
import type { Output } from "../../ports/terminal.ts";
import type { ArchiveOperation } from "../archive/operations.ts";
import type { BrokerClient } from "./client.ts";
import { FrameReader } from "./frames.ts";
import { MAX_FRAME_BYTES } from "./limits.ts";
import type { Reply } from "./protocol.ts";
import { decodeRequest } from "./requests.ts";

const DEADLINE_MS = 30_000;

/** Gives the setting by which an operation must not be stored, if there is one. */
export type OptOut = (operation: ArchiveOperation) => string | undefined;

export interface Bridge {
  readonly client: BrokerClient;
  /** Without one, no frame is parsed here: the broker validates each in any case. */
  readonly optOut: OptOut | undefined;
}

/** `yarp archive ingest`: frames in, one at a time, and a line out for each. */
export async function bridge(input: AsyncIterable<Uint8Array>, output: Output, parts: Bridge): Promise<void> {
  // Not `readFrames`: a generator between the two loops is a tenth of a bridge's work.
  const frames = new FrameReader();
  for await (const chunk of input) {
    frames.push(chunk);
    for (let frame = frames.next(MAX_FRAME_BYTES); frame; frame = frames.next(MAX_FRAME_BYTES)) {
      const withheld = parts.optOut && withhold(frame, parts.optOut);
      output.write(withheld ?? lineFor(frame, await parts.client.forward(frame, DEADLINE_MS)));
    }
  }
  frames.requireEnd();
}

function lineFor(frame: Uint8Array, { acknowledgement, requestId }: Reply): string {
  return line(requestId ?? decodeRequest(frame, "ingest").requestId, fieldsOf(acknowledgement));
}

function withhold(frame: Uint8Array, optOut: OptOut): string | undefined {
  const request = decodeRequest(frame, "ingest");
  if ("refusal" in request) return line(request.requestId, fieldsOf(request.refusal));
  const setting = optOut(request.operation);
  if (setting === undefined) return undefined;
  return line(request.requestId, { ok: false, error: `not stored, because of ${setting}`, excluded: true });
}

function fieldsOf(acknowledgement: Acknowledgement): object {
  return acknowledgement.ok ? acknowledgement : { ok: false, error: acknowledgement.error };
}

function line(requestId: string | undefined, fields: object): string {
  return `{"requestId":${requestId ?? null},${JSON.stringify(fields).slice(1)}\n`;
}
