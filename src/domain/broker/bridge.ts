import type { Acknowledgement } from "../../ports/archive-writer.ts";
import type { Output } from "../../ports/terminal.ts";
import type { BrokerClient } from "./client.ts";
import { readFrames } from "./frames.ts";
import { MAX_FRAME_BYTES } from "./limits.ts";
import { decodeRequest } from "./requests.ts";
import type { ArchiveOperation } from "../archive/operations.ts";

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
  for await (const frame of readFrames(input, MAX_FRAME_BYTES)) {
    const withheld = parts.optOut && withhold(frame, parts.optOut);
    if (withheld !== undefined) {
      output.write(withheld);
      continue;
    }
    const { acknowledgement, requestId } = await parts.client.forward(frame, DEADLINE_MS);
    output.write(line(requestId ?? decodeRequest(frame, "ingest").requestId, fieldsOf(acknowledgement)));
  }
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
