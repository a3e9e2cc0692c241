import { createReadStream } from "node:fs";
import { messageOf, YarpError } from "../../domain/errors.ts";
import { fieldsOf } from "../../domain/fields.ts";
import type { Terminal } from "../../ports/terminal.ts";
import type { Transcripts } from "../../ports/transcripts.ts";
import { type Format, type TranscriptEvent } from "./format.ts";
import { Pairing } from "./pairing.ts";

const MAX_LINE_BYTES = 256 * 1024 ** 2;
const NEWLINE = 10;

/** Each line is recognised on its own, so that joined and cut transcripts work. */
export function transcriptReader(formats: readonly Format[], terminal: Terminal): Transcripts {
  return {
    async *read(file) {
      const name = file === "-" ? "standard input" : file;
      const pairing = new Pairing();
      let number = 0;
      for await (const line of linesOf(name, file === "-" ? terminal.stdin() : createReadStream(file))) {
        number += 1;
        try {
          for (const event of eventsOf(line, formats)) pairing.take(event);
        } catch (error) {
          if (!(error instanceof YarpError)) throw error;
          yield { fault: `${name}: line ${number}: ${error.message}` };
        }
        yield* pairing.ready();
      }
      yield* pairing.ready(0);
    },
  };
}

async function* linesOf(name: string, chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let begun: Uint8Array[] = [];
  let begunBytes = 0;
  try {
    for await (const chunk of chunks) {
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        yield decoder.decode(Buffer.concat([...begun, chunk.subarray(start, end)]));
        [begun, begunBytes] = [[], 0];
      }
      begun.push(chunk.subarray(start));
      begunBytes += chunk.length - start;
      if (begunBytes > MAX_LINE_BYTES) throw new YarpError("data", `${name} has a line of over 256 MiB`);
    }
  } catch (error) {
    throw error instanceof YarpError
      ? error
      : new YarpError("io", `cannot read ${name}: ${messageOf(error)}`);
  }
  yield decoder.decode(Buffer.concat(begun));
}

function eventsOf(text: string, formats: readonly Format[]): readonly TranscriptEvent[] {
  if (text.trim() === "") return [];
  const line = fieldsOf(parsed(text));
  for (const format of formats) {
    const events = format(line);
    if (events !== undefined) return events;
  }
  // Hosts keep adding kinds of entry that hold no call.
  if (typeof line.type === "string") return [];
  throw new YarpError(
    "data",
    'expected an object with "tool" and "output", or an entry of a Pi, Claude Code or Codex transcript',
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = /[\0\ufffd]/.test(text)
      ? "not UTF-8 text; is the file compressed, or UTF-16?"
      : `not JSON: ${messageOf(error)}`;
    throw new YarpError("data", cause);
  }
}
